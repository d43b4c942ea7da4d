import { buildBinary } from "./command.js";

/** Builds the binary once for all tests, unless `DYNOJSON` names one. */
export default function build() {
  process.env.DYNOJSON ??= buildBinary();
}
