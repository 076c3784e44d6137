import type { Version } from "../../conversion/types.js";
import { definitionOf } from "../../definitions/definition-file.js";
import { type OpenPackage, openPackage } from "../../definitions/package.js";
import { formatLocation } from "../../errors/errors.js";
import { valuesFromCaller } from "../../values/from-caller.js";
import { listAt, mapAt } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import type { ViewSpec } from "../../view/spec.js";
import { editSpecs } from "../files/edit-specs.js";
import { formatYaml } from "../files/format-yaml.js";
import { editedFile, type GeneratedFile, isStale } from "../files/generated-file.js";
import { areNeighbours, PathMover } from "./move-paths.js";
import { draftView } from "./draft-view.js";
import { readViews, viewPath } from "./read-views.js";
import { readViewFile, VIEW_HEADER, type ViewFile } from "./view-file.js";

interface ViewPlan {
  files: GeneratedFile[];
  /** What was moved or removed. */
  notes: string[];
  /** What is still wrong, and needs the author. */
  problems: string[];
}

/**
 * Works out the views of some versions, by default of all that are served or have one. A view that is there has its
 * paths moved. A missing one starts as a neighbour's if there is any, and else as a draft. It writes nothing.
 */
export async function planViews(dir: string, names: readonly string[]): Promise<ViewPlan> {
  const pkg = await openPackage(dir);
  const { converter } = pkg;
  const views = await readViews(pkg);
  const viewOf = (version: Version): ViewFile | undefined => views.find((view) => view.version === version);
  const versions =
    names.length > 0
      ? [...new Set(names)].map((name) => converter.version(name))
      : converter.versions.filter((version) => version.served || viewOf(version));

  const plan: ViewPlan = { files: [], notes: [], problems: [] };
  for (const version of versions) {
    const path = viewOf(version)?.file ?? viewPath(dir, version.name);
    const neighbour = views.findLast(({ version: other }) => areNeighbours(version, other));
    const source = viewOf(version) ?? neighbour;
    const mover = new PathMover(converter, version);
    const text = source ? movedText(source, { mover, version, path }) : await draftText(pkg, version);
    plan.files.push(await editedFile(path, () => text));
    plan.notes.push(...[...mover.notes].map((note) => `${path}: ${note}`));
    const { problems } = readViewFile(text, path, pkg);
    plan.problems.push(...problems.map(({ location, message }) => `${formatLocation(location)}: ${message}`));
  }
  return { ...plan, files: plan.files.filter(isStale) };
}

function movedText(source: ViewFile, to: { mover: PathMover; version: Version; path: string }): string {
  // `written` passed as a ViewSpec, and unlike `spec` it still has any mistyped keys, which are not ours to remove.
  const moved = to.mover.move(source.written as unknown as ViewSpec);
  return editSpecs(source.text, to.path, (spec) => ({
    ...spec,
    ...valuesFromCaller(moved, "view"),
    version: to.version.name,
  }));
}

async function draftText(pkg: OpenPackage, version: Version): Promise<string> {
  const { groups, fields, ...spec } = draftView(version, await keysOrderOf(pkg));
  const head = formatYaml({ ...VIEW_HEADER, metadata: { name: pkg.name }, spec });
  // One line for each group and field is easier to rearrange than blocks are.
  const oneLine = (value: Value): string => formatYaml(value, { flow: true }).trimEnd();
  const groupLines = listAt(groups).map((group) => `    - ${oneLine(group)}\n`);
  const fieldLines = Object.entries(mapAt(fields) ?? {}).map(
    ([path, field]) => `    ${oneLine(path)}: ${oneLine(field)}\n`,
  );
  const section = (key: string, lines: string[]): string => (lines.length === 0 ? "" : `  ${key}:\n${lines.join("")}`);
  return head + section("groups", groupLines) + section("fields", fieldLines);
}

async function keysOrderOf(pkg: OpenPackage): Promise<Value[]> {
  const hasDefinition = pkg.crdFile === undefined && pkg.mode !== "standalone";
  return hasDefinition ? listAt((await definitionOf(pkg)).object, "spec", "dashboard", "keysOrder") : [];
}
