import { checkPairing, checkVersion } from "../../authoring/check/declarations.js";
import { type CheckFinding, isError } from "../../authoring/check/finding.js";
import { DeclaredLosses } from "../../authoring/check/round-trip/declared-losses.js";
import { proveLaws } from "../../authoring/check/round-trip/laws.js";
import { proveRoute } from "../../authoring/check/round-trip/prove.js";
import { routesOf } from "../../authoring/check/round-trip/route.js";
import { type Sample, tripSample } from "../../authoring/check/round-trip/trip-sample.js";
import { checkTemplateReads } from "../../authoring/check/template-reads.js";
import { checkViews } from "../../authoring/views/check-views.js";
import { isViewFile } from "../../authoring/views/view-file.js";
import { type OpenPackage, schemaOptionsOf } from "../../definitions/package-source.js";
import { unlessRefused } from "../../errors/errors.js";
import { sampleVersionOf } from "../files.js";
import { readInput } from "./input.js";
import { openTexts } from "./open.js";
import { yamlOf } from "./texts.js";
import type { SearchFinding, Files, SearchAnswer } from "./types.js";

/** Fewer values than `check` takes, so that the answer comes while the author is still looking. */
const SEARCH = { count: 200, seed: 1 };

/** Runs the quick parts of `check`: schemas, template reads, round trips, the laws, samples and views. */
export function search({ files }: { files: Files }): SearchAnswer {
  const pkg = openTexts(files);
  const { converter } = pkg;
  const declarations = converter.versions.flatMap((version) => [
    ...checkVersion(version, schemaOptionsOf(pkg)),
    ...checkPairing(version),
    ...checkTemplateReads(converter, version),
  ]);
  const found = declarations.map((finding) => searchFindingOf(finding));

  const routes = routesOf(converter);
  const losses = new DeclaredLosses();
  const proofs = routes.map((route) => ({ route, ...proveRoute(converter, route, { ...SEARCH, losses }) }));
  for (const { route, findings } of proofs) {
    const ends = { from: route.start.name, to: route.via.name };
    found.push(...findings.map((finding) => searchFindingOf(finding, ends)));
    // Where a round trip fails, what the laws would show follows from that.
    const isSound = !proofs.some((proof) => proof.route.owner === route.owner && proof.findings.some(isError));
    if (isSound && route.start === route.owner) {
      found.push(...proveLaws(converter, route, SEARCH).map((finding) => searchFindingOf(finding, ends)));
    }
  }

  // A generated input is the smaller, so a sample is named only for a field that none of them broke.
  const knownFields = new Set(proofs.flatMap(({ findings }) => findings.map(({ field }) => field)));
  for (const sample of validSamples(files, pkg)) {
    const findings = tripSample(sample, { converter, routes, losses }).filter(({ field }) => !knownFields.has(field));
    const to = routes.find(({ start }) => start.name === sample.version)?.via.name ?? sample.version;
    const example = { from: sample.version, to, text: files.get(sample.file) ?? "" };
    found.push(...findings.map((finding) => ({ ...searchFindingOf(finding), example })));
  }

  const views = new Map([...files].filter(([path]) => isViewFile(path)));
  for (const finding of [...losses.unused(routes), ...checkViews(pkg, views, SEARCH)]) {
    found.push(searchFindingOf(finding));
  }
  // "error" sorts before "warning".
  const errorsFirst = found.toSorted((left, right) => left.severity.localeCompare(right.severity));
  const tried = proofs.reduce((sum, { summary }) => sum + summary.values, 0);
  return { findings: errorsFirst, tried };
}

/** The mistakes in the other samples show when one is chosen as the input. */
function validSamples(files: Files, pkg: OpenPackage): Sample[] {
  return [...files].flatMap(([file, text]) => {
    const version = pkg.converter.versions.find(({ name }) => name === sampleVersionOf(file));
    const input = version && unlessRefused(() => readInput(text, file, pkg));
    if (version === undefined || input === undefined || version.compiled.admit(input.spec).errors.length > 0) return [];
    return [{ file, version: version.name, values: input.values, locate: input.locate }];
  });
}

function searchFindingOf(finding: CheckFinding, route?: { from: string; to: string }): SearchFinding {
  const { severity, message, location, input, details = [] } = finding;
  const located = { severity, message, ...location, details };
  if (input === undefined) return located;
  if (route === undefined) return { ...located, details: [...details, yamlOf(input)] };
  return { ...located, example: { ...route, text: yamlOf(input) } };
}
