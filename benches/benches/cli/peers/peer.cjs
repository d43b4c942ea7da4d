// `peer.cjs decode|encode FILE`, with @aws-sdk/util-dynamodb.

const { readFileSync, writeFileSync } = require("node:fs");
const { marshall, unmarshall } = require("@aws-sdk/util-dynamodb");

const convert = { decode: (line) => unmarshall(line.Item), encode: marshall }[process.argv[2]];
let output = "";
for (const line of readFileSync(process.argv[3], "utf8").split("\n")) {
  if (line) output += JSON.stringify(convert(JSON.parse(line))) + "\n";
  if (output.length > 1 << 16) {
    writeFileSync(1, output);
    output = "";
  }
}
writeFileSync(1, output);
