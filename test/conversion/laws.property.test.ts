import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson, stringifyJson } from "../../src/values/json.js";
import { valueAt } from "../../src/values/path.js";
import { clone, getOwn, isEqual, isMap } from "../../src/values/value.js";
import { unlessItemsAreUnclear } from "./build.js";
import { buildPackage, packagePlans, VERSIONS } from "./generated-packages.js";

const version = fc.constantFrom(...VERSIONS);
const action = fc.constantFrom("replace", "replace", "clear", "nudge", "nudge", "bypass");
const steps = fc.array(fc.record({ action, through: version, storeAs: version, field: fc.nat(), seed: fc.nat() }), {
  minLength: 2,
  maxLength: 10,
  size: "max",
});

/** As it comes back from a cluster, and frozen, so that changing an argument throws. */
function kept(value) {
  const freeze = (part) => (
    typeof part === "object" && part && Object.values(part).forEach(freeze),
    Object.freeze(part)
  );
  return freeze(parseJson(stringifyJson(value)));
}

/** A field's items by their keys, whether the version has them as a map or as a list. */
function itemsOf(value, id: string) {
  return new Map(Array.isArray(value) ? value.map((item) => [item[id], item]) : Object.entries(value));
}

function leavesOf(value, path) {
  if (isMap(value) || Array.isArray(value)) {
    return Object.entries(value).flatMap(([key, part]) => leavesOf(part, [...path, isMap(value) ? key : Number(key)]));
  }
  return value === undefined || ["name", "id"].includes(path.at(-1)) ? [] : [path];
}

/** The spec with one scalar inside a field changed, if it has any. Items keep their keys. */
function nudged(spec, key: string, seed: number) {
  const leaves = leavesOf(spec[key], [key]);
  const path = leaves[seed % leaves.length];
  const result = clone(spec);
  if (path === undefined) return result;
  const old = valueAt(spec, ...path);
  const others = { boolean: !old, number: 3, bigint: 3, object: "new", string: old === "Off" ? "On" : "Off" };
  valueAt(result, ...path.slice(0, -1))[path.at(-1)] = others[typeof old];
  return result;
}

/** One application, with the checks that hold after any change to it. */
function application(converter) {
  const readAll = (stored) => Object.fromEntries(VERSIONS.map((name) => [name, kept(converter.read(stored, name))]));
  const write = (spec, through: string, previous) =>
    kept(converter.write({ spec: kept(spec), version: through, previous, storeAs: previous.values._version }).stored);
  return { readAll, write, project: (values, from: string, to: string) => converter.project(values, { from, to }) };
}

function expectOnlyFieldTouched({ key, id, sides }, through: string, before, after) {
  for (const [index, other] of VERSIONS.entries()) {
    // 3. Other fields stay, and so do the hidden fields of items that stay.
    expect({ ...after[other], [key]: null }).toStrictEqual({ ...before[other], [key]: null });
    if (id === undefined) continue;
    const [was, written, now] = [before[other], after[through], after[other]].map((spec) => itemsOf(spec[key], id));
    expect([...now.keys()].sort()).toStrictEqual([...written.keys()].sort());
    for (const [name, item] of now) {
      // 4. A shared field is as last written, and a new item has nothing hidden.
      expect(item.size).toBe(written.get(name).size);
      if (sides[index] === sides[VERSIONS.indexOf(through)]) continue;
      for (const hidden of ["gone", "extra"]) expect(getOwn(item, hidden)).toBe(getOwn(was.get(name) ?? {}, hidden));
    }
  }
}

test("the five laws hold for generated packages and edits through alternating versions", () => {
  const property = fc.property(packagePlans, steps, (plan, edits) => {
    const { converter, fields, valuesOf } = buildPackage(plan);
    const { readAll, write, project } = application(converter);
    let stored = kept({ values: { _version: "v1alpha1", _cluster: "kept", stray: "kept" } });

    for (const step of edits) {
      const home = stored.values._version;
      const field = fields[step.field % fields.length];
      const [key, through] = [field.key, step.action === "bypass" ? home : step.through];
      const values = valuesOf(key, through);
      if (values === undefined) continue;
      const before = readAll(stored);
      const fresh = fc.sample(values, { seed: step.seed, numRuns: 1 })[0];
      const spec =
        step.action === "nudge" ? nudged(before[through], key, step.seed) : { ...before[through], [key]: fresh };
      if (step.action === "clear") delete spec[key];

      // Someone who writes the release without us leaves the preserved data as it is.
      if (step.action === "bypass") stored = kept({ ...stored, values: { ...stored.values, [key]: fresh } });
      else {
        const written = unlessItemsAreUnclear(() => write(spec, through, stored));
        expect(written !== undefined || (key.startsWith("unnamedItems") && step.action === "replace")).toBe(true);
        if (written === undefined) continue;
        stored = written;
      }
      const after = readAll(stored);

      // 1. You read what you wrote.
      expect(after[through]).toStrictEqual(converter.version(through).compiled.normalize(spec));
      expectOnlyFieldTouched(field, through, before, after);

      // 3. So undoing a small edit brings back all that there was.
      if (step.action === "nudge" && !field.isLossy) {
        const undone = readAll(write(before[through], through, stored));
        const unlike = VERSIONS.filter((_, i) => field.sides[i] !== field.sides[VERSIONS.indexOf(through)]);
        for (const other of [through, ...unlike]) expect(undone[other]).toStrictEqual(before[other]);
      }

      // 2. Writing back what you read changes nothing. After another's write it may first tidy up, once.
      if (step.action === "bypass") stored = write(after[home], home, stored);
      expect(readAll(stored)).toStrictEqual(after);
      for (const other of VERSIONS) expect(write(after[other], other, stored)).toStrictEqual(stored);

      // 4. What each version shows means what is stored: nothing that is kept aside masks it.
      for (const other of /^(same|nested|widened|split|units|inherited|nullable|freeForm)/.test(key) ? VERSIONS : []) {
        const inForce = project(stored.values, home, other);
        const meant = (shown) => project(project(shown, other, home), home, other)[key];
        expect([inForce[key], meant(inForce)]).toContainEqual(meant(after[other]));
      }

      // Nothing is kept aside unless some read needs it.
      const isPlain = VERSIONS.every((other) => isEqual(after[other], project(stored.values, home, other)));
      expect(stored.preserved === undefined).toBe(isPlain);

      // 5. Migration is a write like any other.
      stored = kept(converter.migrate(stored, step.storeAs).stored);
      expect(readAll(stored)).toStrictEqual(after);
      expect(stored.values).toMatchObject({ _version: step.storeAs, _cluster: "kept", stray: "kept" });
    }
  });
  fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 600) });
});
