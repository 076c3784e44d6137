import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { ancestorsOf, cozystackRoot } from "../../../definitions/definition-file.js";
import { type Location, locateOffset, unlessRefused } from "../../../errors/errors.js";
import { listAt, stringAt } from "../../../values/path.js";
import type { Values } from "../../../values/value.js";
import { parseYamlDocuments } from "../../../values/yaml/index.js";
import type { Guard } from "../../build/guard.js";
import type { LocalChart } from "../../chart.js";
import { listFolder } from "../../files/list-folder.js";
import type { CheckFinding } from "../finding.js";

/** A HelmRelease in a chart's template. */
interface ReleaseTemplate {
  chartDir: string;
  location: Location;
  text: string;
}

/**
 * The charts around the packages of one run, each read once. Their templates are read as text, since rendering them
 * would take values that only their own authors know.
 */
export class OtherCharts {
  readonly #byRoot = new Map<string, Promise<ReleaseTemplate[]>>();

  /** Finds the HelmReleases of a chart that other charts create with values that its guard would stop. */
  async check(chart: LocalChart, guard: Guard, definition: Values): Promise<CheckFinding[]> {
    const names = {
      chart: [chart.name, basename(resolve(chart.dir))],
      artifacts: [stringAt(definition, "spec", "release", "chartRef", "name"), ...(await artifactNamesOf(chart.dir))],
      kind: stringAt(definition, "spec", "application", "kind"),
    };
    return (await this.#releasesNear(chart.dir)).flatMap(({ chartDir, location, text }): CheckFinding[] => {
      const isOurs =
        textsAfterKey(text, "name").some((value) => names.artifacts.includes(value)) ||
        textsAfterKey(text, "chart").some((value) => names.chart.includes(basename(value))) ||
        textsAfterKey(text, "apps.cozystack.io/application.kind").some((value) => value === names.kind);
      const [stamp] = textsAfterKey(text, "_version");
      const passes = stamp === undefined ? guard.acceptsUnset : stamp === guard.version || stamp.includes("{{");
      if (!isOurs || passes || resolve(chartDir) === resolve(chart.dir)) return [];
      const message =
        `this HelmRelease of ${chart.name} has ${stamp === undefined ? "no _version" : `_version ${stamp}`}, so the ` +
        `guard would stop it; write its values as ${guard.version} and set _version: ${guard.version}`;
      return [{ severity: "error", rule: "other-chart", location, message }];
    });
  }

  /** Those in the charts of the checkout, or, outside any checkout, in the charts beside this one. */
  #releasesNear(dir: string): Promise<ReleaseTemplate[]> {
    const checkout =
      [dir, ...ancestorsOf(dir)].find((folder) => existsSync(join(folder, ".git"))) ?? cozystackRoot(dir);
    const root = checkout ?? join(dir, "..");
    const releases = this.#byRoot.get(root) ?? releasesUnder(root, checkout === undefined ? 1 : Infinity);
    this.#byRoot.set(root, releases);
    return releases;
  }
}

/**
 * The names under which Cozystack publishes a chart: one for each variant of each PackageSource that has it as a
 * component. See `artifactName` in
 * https://github.com/cozystack/cozystack/blob/main/internal/operator/packagesource_reconciler.go.
 */
async function artifactNamesOf(dir: string): Promise<string[]> {
  const root = cozystackRoot(dir);
  if (root === undefined) return [];
  const folder = join(root, "packages/core/platform/sources");
  const names: string[] = [];
  for (const file of (await listFolder(folder)).filter((name) => /\.ya?ml$/.test(name))) {
    const text = await readFile(join(folder, file), "utf8").catch(() => "");
    if (!text.includes(basename(resolve(dir)))) continue;
    for (const source of unlessRefused(() => parseYamlDocuments(text)) ?? []) {
      for (const variant of listAt(source, "spec", "variants")) {
        for (const component of listAt(variant, "components")) {
          if (resolve(join(root, "packages", stringAt(component, "path") ?? "")) !== resolve(dir)) continue;
          const parts = [stringAt(source, "metadata", "name"), stringAt(variant, "name"), stringAt(component, "name")];
          names.push(parts.join("-").replaceAll(".", "-"));
        }
      }
    }
  }
  return names;
}

async function releasesUnder(root: string, depth: number): Promise<ReleaseTemplate[]> {
  const releases: ReleaseTemplate[] = [];
  for (const chartDir of await chartsUnder(root, depth)) {
    const templates = await listFolder(join(chartDir, "templates")).catch(() => []);
    for (const name of templates.filter((path) => /\.(ya?ml|tpl)$/.test(path))) {
      const file = join(chartDir, "templates", name);
      const whole = await readFile(file, "utf8").catch(() => "");
      for (const { text, offset } of helmReleasesIn(whole)) {
        releases.push({ chartDir, text, location: { file, ...locateOffset(whole, offset) } });
      }
    }
  }
  return releases;
}

function* helmReleasesIn(whole: string): Generator<{ text: string; offset: number }> {
  let start = 0;
  for (const text of whole.split(/^(?=---)/m)) {
    const offset = text.search(/^kind: *["']?HelmRelease\b/m);
    if (offset >= 0) yield { text, offset: start + offset };
    start += text.length;
  }
}

/** What follows a key, wherever it is written outside a comment, in block or flow style. */
function textsAfterKey(document: string, key: string): string[] {
  const pattern = new RegExp(`(?:^|[\\s{,])["']?${key.replaceAll(".", "\\.")}["']?: +["']?(\\{\\{|[^\\s"',{}]+)`, "g");
  return [...document.replace(/(^|\s)#.*/g, "").matchAll(pattern)].map(([, value = ""]) => value);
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
