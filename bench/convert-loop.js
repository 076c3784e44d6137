// Our side of the conversion benchmark: the built library, JSON text to JSON text, in a process of its own.
import { readFileSync } from "node:fs";
import { loadPackage } from "../dist/index.js";
import { parseJson, stringifyJson } from "../dist/values/json.js";

const [dir, input, from, to, seconds] = process.argv.slice(2);
const pkg = await loadPackage(dir);
const lines = readFileSync(input, "utf8").trim().split("\n");

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

function rate(duration) {
  const start = cpuSeconds();
  let done = 0;
  while (cpuSeconds() - start < duration) {
    for (let i = 0; i < 512; i++) stringifyJson(pkg.convert(parseJson(lines[done++ % lines.length]), { from, to }));
  }
  return done / (cpuSeconds() - start);
}

rate(Number(seconds));
console.log(JSON.stringify({ opsPerSecond: rate(Number(seconds)) }));
