import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openPackage } from "../src/definitions/package.js";
import { copyWithRules } from "../test/conformance/with-rules.js";
import { conformancePath } from "../test/support/files.js";
import { everydayValues } from "./inputs.js";
import type { Row } from "./report.js";

const INPUTS = 2000;
const SECONDS = "2";

function buildPeer(folder: string) {
  const program = join(folder, "go-template");
  // /usr/share/gocode is where Debian installs Go libraries.
  const env = { ...process.env, GO111MODULE: "off", CGO_ENABLED: "0", GOFLAGS: "", GOPATH: "/usr/share/gocode" };
  try {
    execFileSync("go", ["build", "-o", program, join(import.meta.dirname, "peers/go-template/main.go")], { env });
  } catch (cause) {
    const needs = "go on PATH, and Debian's golang-github-masterminds-sprig-dev and golang-k8s-sigs-yaml-dev";
    throw new Error(`the Go peer needs ${needs}`, { cause });
  }
  return program;
}

const rateOf = (program: string, args: string[]) =>
  JSON.parse(execFileSync(program, args, { encoding: "utf8" })).opsPerSecond;

export async function conversionRows() {
  const folder = mkdtempSync(join(tmpdir(), "cozyschema-bench-"));
  const [input, template] = [join(folder, "input.jsonl"), join(folder, "template")];
  const rows: Row[] = [];
  try {
    const peer = buildPeer(folder);
    for (const name of readdirSync(conformancePath("migrations"))) {
      const dir = conformancePath("migrations", name);
      const { converter } = await openPackage(dir);
      for (const [direction, from, to] of [
        ["to", "v1alpha1", "v1"],
        ["from", "v1", "v1alpha1"],
      ]) {
        // The peer applies no defaults, so both sides get values that have them.
        const { schema, compiled } = converter.version(from);
        const inputs = everydayValues(schema, INPUTS)
          .map(compiled.normalize)
          .filter((values) => converts(converter, values, { from, to }));
        writeFileSync(input, inputs.map((values) => JSON.stringify(values)).join("\n"));
        writeFileSync(template, converter.version("v1alpha1").conversion[direction]);
        const peerRate = rateOf(peer, ["-template", template, "-input", input, "-seconds", SECONDS]);
        const forms = [{ form: "templates", dir, atLeast: name === "postgres" ? 4 : 1 }];
        if (name === "postgres") forms.push({ form: "rules", dir: copyWithRules(name, join(folder, to)), atLeast: 8 });
        for (const { form, dir: ours, atLeast } of forms) {
          const loop = [join(import.meta.dirname, "convert-loop.js"), ours, input, from, to, SECONDS];
          const work = `${name} as ${form}, ${from} to ${to}`;
          rows.push({ work, unit: "/s", ours: rateOf(process.execPath, loop), peer: peerRate, atLeast });
        }
      }
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
  return rows;
}

/** A random list may hold a name twice. */
function converts(converter, values, route) {
  try {
    return Boolean(converter.convert(values, route));
  } catch {
    return false;
  }
}
