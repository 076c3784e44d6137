// Measures each piece of work beside its peer, and prints the ratios. docs/benchmarks.md has the method.
import { parseArgs } from "node:util";
import { checkRows } from "./check.js";
import { conversionRows } from "./conversion.js";
import { fleetRows, memoryRows } from "./fleet/index.js";
import { forwardingRows } from "./forwarding.js";
import { printRows } from "./report.js";
import { requestRows } from "./requests/index.js";
import { startUpRows } from "./start-up.js";
import { uiRows } from "./ui.js";
import { webhookRows } from "./webhook/index.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { fleet: { type: "string", default: "10000" } },
});
const parts = {
  conversion: conversionRows,
  check: checkRows,
  "start-up": startUpRows,
  ui: uiRows,
  webhook: webhookRows,
  forwarding: forwardingRows,
  requests: requestRows,
  fleet: () => fleetRows(Number(values.fleet)),
  memory: () => memoryRows(5 * Number(values.fleet)),
};

const unknown = positionals.find((name) => !Object.hasOwn(parts, name));
if (unknown !== undefined || !(Number(values.fleet) >= 10)) {
  console.error(`usage: npm run bench -- [${Object.keys(parts).join(" | ")}]... [--fleet N]`);
  process.exit(2);
}
for (const name of positionals.length > 0 ? positionals : Object.keys(parts)) printRows(name, await parts[name]());
