import { defineConfig } from "@playwright/test";

import { getLaunchOptions } from "./support/command.js";

export default defineConfig({
  globalSetup: "./support/build.js",
  outputDir: "../../target/browser-tests",
  reporter: "list",
  forbidOnly: true,
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 60_000 },
  use: {
    launchOptions: getLaunchOptions(),
    viewport: { width: 1440, height: 900 },
    permissions: ["clipboard-read", "clipboard-write"],
  },
});
