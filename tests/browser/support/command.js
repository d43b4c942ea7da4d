// Builds and starts the command, and finds the browser. The benchmark uses this file too.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

/** Returns the path of the binary. `cargoArguments` can select a profile. */
export function buildBinary(...cargoArguments) {
  const command = [
    "build",
    "--locked",
    "--package=dynojson",
    "--features=cli",
    "--message-format=json-render-diagnostics",
  ];
  const output = execFileSync("cargo", [...command, ...cargoArguments], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
    maxBuffer: Infinity,
  });
  const messages = output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return messages.findLast((message) => message.executable).executable;
}

/** Starts `dynojson inspect`, and returns its process and the URL that it prints. */
export async function startServer(binaryPath, commandArguments, directory) {
  const child = spawn(binaryPath, ["inspect", "--no-open", ...commandArguments], { cwd: directory });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const { value: url } = await lines.next();
  if (!url) throw new Error(`dynojson inspect printed no URL: ${(await child.stderr.toArray()).join("")}`);
  const exit = once(child, "exit");
  const stop = () => {
    child.kill();
    return exit;
  };
  return { url, stdin: child.stdin, stop };
}

/** Selects the browser in `CHROMIUM`, or else `chromium` on the path. */
export function getLaunchOptions() {
  return {
    // Without a GPU, Chromium would emulate one, which is slower than drawing on the CPU.
    args: ["--disable-gpu"],
    executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  };
}
