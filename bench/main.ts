// Measures each piece of work beside its peer, and prints the ratios. docs/benchmarks.md has the method.
import { parseArgs } from "node:util";
import { conversionRows } from "./conversion.js";
import { fleetRows } from "./fleet/index.js";
import { printRows } from "./report.js";
import { startUpRows } from "./start-up.js";
import { webhookRows } from "./webhook.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { fleet: { type: "string", default: "10000" } },
});
const parts = {
  conversion: conversionRows,
  "start-up": startUpRows,
  webhook: webhookRows,
  fleet: () => fleetRows(Number(values.fleet)),
};

const unknown = positionals.find((name) => !Object.hasOwn(parts, name));
if (unknown !== undefined || !(Number(values.fleet) >= 10)) {
  console.error(`usage: npm run bench -- [${Object.keys(parts).join(" | ")}]... [--fleet N]`);
  process.exit(2);
}
for (const name of positionals.length > 0 ? positionals : Object.keys(parts)) printRows(name, await parts[name]());
