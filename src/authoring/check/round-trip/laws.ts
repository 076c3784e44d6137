import { completeSpec } from "../../../conversion/chart/defaults.js";
import type { Converter, Stored, Version } from "../../../conversion/types.js";
import { differences } from "../../../values/differences.js";
import { unlessRefused } from "../../../errors/errors.js";
import { formatPattern, isWithin, type PathPattern, patternOf } from "../../../values/path-pattern.js";
import { type Path, valueAt } from "../../../values/path.js";
import { clone, isMap, setOwn, type Value, type Values } from "../../../values/value.js";
import { upToList } from "../../convert/paths.js";
import { fieldOf } from "../../fields.js";
import { show } from "../../show.js";
import type { CheckFinding } from "../finding.js";
import { ValueGenerator } from "../generate/generator.js";
import { Random } from "../generate/random.js";
import { shrink } from "./shrink.js";
import type { TripRoute } from "./route.js";
import { hintsOf } from "./trip.js";

const EDITS_IN_A_SEQUENCE = 4;
/** A sequence converts about as often as this many round trips do. */
const TRIPS_PER_SEQUENCE = 25;
const MAX_FINDINGS = 3;

const LAWS = {
  1: "you read what you wrote",
  2: "writing back what you read changes nothing",
  3: "an edit touches only what it edits",
  5: "migration changes no read",
};

/** A client reads an object in one version, sets or removes one part of it, and writes it back. */
interface ClientEdit {
  version: Version;
  path: Path;
  value: Value | undefined;
}

interface Violation {
  law: keyof typeof LAWS;
  /** The version in which it shows. */
  version: Version;
  path: Path;
  expected: Value | undefined;
  found: Value | undefined;
}

/**
 * Creates objects and edits each through the two versions of a route in turn, as the server would, with what it
 * preserves. It holds every step to the laws of docs/conversions.md. A write that is refused breaks none.
 */
export function proveLaws(
  converter: Converter,
  route: TripRoute,
  options: { count: number; seed: number },
): CheckFinding[] {
  const random = new Random(options.seed);
  const hints = { ...hintsOf(route), lengths: [], sizes: [] };
  const starts = new ValueGenerator(route.start.compiled, hints, random);
  const vias = new ValueGenerator(route.via.compiled, hints, random);
  const findings = new Map<string, CheckFinding>();
  for (let left = options.count / TRIPS_PER_SEQUENCE; left > 0 && findings.size < MAX_FINDINGS; left--) {
    const created = starts.next();
    if (created === undefined) break;
    const object = new EditedObject(converter, route, created);
    const edits: ClientEdit[] = [];
    for (let step = 0; step < EDITS_IN_A_SEQUENCE && object.isHealthy; step++) {
      const [version, generator] = step % 2 === 0 ? [route.via, vias] : [route.start, starts];
      const edit = { version, ...chooseEdit(object.read(version), generator.next() ?? {}, random) };
      if (object.edit(edit)) edits.push(edit);
    }
    const { violation } = object;
    if (violation === undefined || findings.has(violationKey(violation))) continue;

    const replay = (values: Values): Violation | undefined => {
      const again = new EditedObject(converter, route, values);
      for (const edit of edits) if (again.isHealthy) again.edit(edit);
      return again.violation && violationKey(again.violation) === violationKey(violation) ? again.violation : undefined;
    };
    const scalarsOf = starts.scalarsOf.bind(starts);
    const input = shrink(created, {
      root: route.start.compiled.root,
      scalarsOf,
      stillFails: (values) => !!replay(values),
    });
    findings.set(violationKey(violation), findingOf(replay(input) ?? violation, { route, input, edits }));
  }
  return [...findings.values()];
}

function violationKey({ law, version, path }: Violation): string {
  return `${law} ${version.name} ${fieldOf(version.compiled.root, path)}`;
}

function findingOf(
  violation: Violation,
  { route, input, edits }: { route: TripRoute; input: Values; edits: ClientEdit[] },
): CheckFinding {
  const { law, version, path, expected, found } = violation;
  const field = fieldOf(version.compiled.root, path);
  const steps = edits.map((edit) => {
    const action = edit.value === undefined ? "is removed" : `is set to ${show(edit.value)}`;
    return `then, through ${edit.version.name}, ${formatPattern(edit.path)} ${action}`;
  });
  return {
    // Law 1 outranks law 3, so a conversion may have to touch more than was edited.
    severity: law === 3 ? "warning" : "error",
    rule: "laws",
    location: route.owner.locate(["conversion"]),
    message: `${field} of ${version.name} breaks law ${law}, "${LAWS[law]}", in an object that is created as ${route.start.name}`,
    field,
    input,
    details: [...steps, `${formatPattern(path)} is ${show(found)}, and should be ${show(expected)}`],
  };
}

/** Goes down to some part of the values, and removes it, reverses it, or takes that part of other values. */
function chooseEdit(values: Values, other: Values, random: Random): Pick<ClientEdit, "path" | "value"> {
  const stepsAt = (value: Value | undefined): Path =>
    Array.isArray(value) ? [...value.keys()] : isMap(value) ? Object.keys(value) : [];
  let path: Path = [];
  do {
    const here = valueAt(values, ...path);
    const step = random.pick([...stepsAt(here), ...(isMap(here) ? stepsAt(valueAt(other, ...path)) : [])]);
    if (step === undefined) break;
    path = [...path, step];
  } while (random.chance(0.8));
  const present = valueAt(values, ...path);
  if (Array.isArray(present) && random.chance(0.3)) return { path, value: present.toReversed() };
  return { path, value: random.chance(0.2) ? undefined : valueAt(other, ...path) };
}

/** One object, and the first law that its edits broke. */
class EditedObject {
  violation: Violation | undefined;
  #stored: Stored | undefined;

  constructor(
    private readonly converter: Converter,
    private readonly route: TripRoute,
    created: Values,
  ) {
    this.#write(route.start, created);
  }

  get isHealthy(): boolean {
    return this.#stored !== undefined && this.violation === undefined;
  }

  read(version: Version, stored = this.#stored): Values {
    return (stored && unlessRefused(() => this.converter.read(stored, version.name))) ?? {};
  }

  /** Says whether the edit was made. */
  edit({ version, path, value }: ClientEdit): boolean {
    const spec = clone(this.read(version));
    const parent = valueAt(spec, ...path.slice(0, -1));
    const step = path.at(-1);
    if (Array.isArray(parent) && typeof step === "number") {
      if (value === undefined) parent.splice(step, 1);
      else parent.splice(step, 1, value);
    } else if (isMap(parent) && typeof step === "string") {
      if (value === undefined) delete parent[step];
      else setOwn(parent, step, value);
    } else {
      return false;
    }
    return this.#write(version, spec);
  }

  #write(version: Version, spec: Values): boolean {
    const { converter, route } = this;
    const previous = this.#stored;
    const written = unlessRefused(() => converter.write({ spec, version: version.name, previous }).stored);
    const other = version === route.start ? route.via : route.start;
    // What an older version cannot show at all is for the round trips to report.
    const [own, others] = [version, other].map(
      (each) => written && unlessRefused(() => converter.read(written, each.name)),
    );
    if (written === undefined || own === undefined || others === undefined) return false;
    this.#stored = written;

    const expected = completeSpec(version, spec, previous && this.read(version, previous));
    this.#expect(1, version, { expected, found: own });

    const rewritten = unlessRefused(
      () => converter.write({ spec: others, version: other.name, previous: written }).stored,
    );
    if (rewritten) this.#expect(2, version, { expected: own, found: this.read(version, rewritten) });

    const elsewhere = converter.storedVersion(written) === version.name ? other : version;
    const migrated = unlessRefused(() => converter.migrate(written, elsewhere.name).stored);
    if (migrated) this.#expect(5, version, { expected: own, found: this.read(version, migrated) });

    if (previous) {
      const isEdited = this.#editedTest({ version, other }, { before: this.read(version, previous), after: own });
      this.#expect(3, other, { expected: this.read(other, previous), found: others }, isEdited);
    }
    return true;
  }

  /** Makes the test of whether an edit in `version` may change a path of `other`. */
  #editedTest(
    { version, other }: { version: Version; other: Version },
    { before, after }: { before: Values; after: Values },
  ): (path: Path) => boolean {
    const { converter } = this;
    const there = { from: version.name, to: other.name };
    const back = { from: other.name, to: version.name };
    const project = (values: Values): Values => converter.project(values, there);
    const edited = unlessRefused(() => differences(project(before), project(after))) ?? [[]];
    // Two versions may have the items of a list in different orders, so positions cannot be compared.
    const isChanged = (path: Path): boolean => edited.some((each) => overlap(upToList(each), upToList(path)));
    // An edit may change a field and not its converted form: where a conversion makes two values alike, or where the
    // other version has two ways to say a thing and the object uses the older one.
    const isCounterpart = (path: Path): boolean => {
      const fields = differences(before, after).map((each) => patternOf(version.compiled.root, each));
      const mapping = converter.mapping(there);
      const sources = converter.mapping(back).fields(patternOf(other.compiled.root, path));
      return fields.some(
        (field) =>
          mapping.fields(field).some((each) => overlap(each, path)) || sources.some((each) => overlap(each, field)),
      );
    };
    return (path) => isChanged(path) || isCounterpart(path);
  }

  #expect(
    law: Violation["law"],
    version: Version,
    values: Record<"expected" | "found", Value>,
    isExcused?: (path: Path) => boolean,
  ): void {
    const path = differences(values.expected, values.found).find((each) => !isExcused?.(each));
    if (path === undefined) return;
    const expected = valueAt(values.expected, ...path);
    const found = valueAt(values.found, ...path);
    this.violation ??= { law, version, path, expected, found };
  }
}

function overlap(left: PathPattern, right: PathPattern): boolean {
  return isWithin(left, right) || isWithin(right, left);
}
