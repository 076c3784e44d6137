import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { locateOffset } from "../../../values/errors.js";
import { stringAt } from "../../../values/path.js";
import type { Values } from "../../../values/value.js";
import type { Guard } from "../../build/guard.js";
import type { Chart } from "../../chart.js";
import { ancestorsOf, cozystackRoot } from "../../../definitions/definition-file.js";
import { listFolder } from "../../files/list-folder.js";
import type { CheckFinding } from "../finding.js";

/**
 * Finds the HelmReleases of this chart that other charts create with values that its guard would stop. It reads their
 * templates as text, since rendering them would take values that only their own authors know.
 */
export async function checkOtherCharts(chart: Chart, guard: Guard, definition: Values): Promise<CheckFinding[]> {
  const names = {
    chart: [chart.name, basename(resolve(chart.dir))],
    source: stringAt(definition, "spec", "release", "chartRef", "name"),
    kind: stringAt(definition, "spec", "application", "kind"),
  };
  const findings: CheckFinding[] = [];
  for (const dir of await chartsNear(chart.dir)) {
    if (resolve(dir) === resolve(chart.dir)) continue;
    const templates = await listFolder(join(dir, "templates")).catch(() => []);
    for (const name of templates.filter((path) => /\.(ya?ml|tpl)$/.test(path))) {
      const file = join(dir, "templates", name);
      const text = await readFile(file, "utf8").catch(() => "");
      for (const { document, offset } of helmReleasesIn(text)) {
        const isOurs =
          valuesOf(document, "name").some((value) => value === names.source) ||
          valuesOf(document, "chart").some((value) => names.chart.includes(basename(value))) ||
          valuesOf(document, "apps.cozystack.io/application.kind").some((value) => value === names.kind);
        const [stamp] = valuesOf(document, "_version");
        const passes = stamp === undefined ? guard.acceptsUnset : stamp === guard.version || stamp.includes("{{");
        if (!isOurs || passes) continue;
        const message =
          `this HelmRelease of ${chart.name} has ${stamp === undefined ? "no _version" : `_version ${stamp}`}, so the ` +
          `guard would stop it; write its values as ${guard.version} and set _version: ${guard.version}`;
        findings.push({
          severity: "error",
          rule: "other-chart",
          location: { file, ...locateOffset(text, offset) },
          message,
        });
      }
    }
  }
  return findings;
}

function* helmReleasesIn(text: string): Generator<{ document: string; offset: number }> {
  let start = 0;
  for (const document of text.split(/^(?=---)/m)) {
    const offset = document.search(/^kind: *["']?HelmRelease\b/m);
    if (offset >= 0) yield { document, offset: start + offset };
    start += document.length;
  }
}

/** What follows a key, wherever it is written outside a comment, in block or flow style. */
function valuesOf(document: string, key: string): string[] {
  const pattern = new RegExp(`(?:^|[\\s{,])["']?${key.replaceAll(".", "\\.")}["']?: +["']?(\\{\\{|[^\\s"',{}]+)`, "g");
  return [...document.replace(/(^|\s)#.*/g, "").matchAll(pattern)].map(([, value = ""]) => value);
}

/** The charts of the checkout, or, outside any checkout, those beside this one. */
async function chartsNear(dir: string): Promise<string[]> {
  const root = [dir, ...ancestorsOf(dir)].find((folder) => existsSync(join(folder, ".git"))) ?? cozystackRoot(dir);
  return root === undefined ? chartsUnder(join(dir, ".."), 1) : chartsUnder(root, Infinity);
}

async function chartsUnder(folder: string, depth: number): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const charts = entries.some(({ name }) => name === "Chart.yaml") ? [folder] : [];
  for (const entry of depth > 0 ? entries : []) {
    const isSkipped = entry.name.startsWith(".") || ["node_modules", "templates"].includes(entry.name);
    if (entry.isDirectory() && !isSkipped) charts.push(...(await chartsUnder(join(folder, entry.name), depth - 1)));
  }
  return charts;
}
