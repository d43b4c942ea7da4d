import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

const MARKUP_PROPERTIES = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe"];

export default defineConfig([
  globalIgnores(["**/target"]),
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error" } },
  {
    files: ["dynojson/src/cli/inspect/page/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": [
        "error",
        ...MARKUP_PROPERTIES.map((property) => ({ property, message: "Data must stay text. Use dom.js." })),
      ],
    },
  },
  // These scripts run in Node.js, and pass some of their functions to the browser.
  {
    files: ["tests/**/*.js", "benches/**/*.{js,cjs}"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
]);
