import fc from "fast-check";
import { expect, test } from "vitest";
import { parseJson, stringifyJson } from "../../src/values/json.js";
import { getOwn } from "../../src/values/value.js";
import { buildPackage, packagePlans, VERSIONS } from "./generated-packages.js";

const version = fc.constantFrom(...VERSIONS);
const steps = fc.array(fc.record({ through: version, storeAs: version, field: fc.nat(), seed: fc.nat() }), {
  minLength: 1,
  maxLength: 8,
});

/** A field's named items, whether the version has them as a map or as a list. */
function itemsOf(value) {
  return new Map(Array.isArray(value) ? value.map((item) => [item.name, item]) : Object.entries(value));
}

test("the five laws hold for generated packages and edits through alternating versions", () => {
  const property = fc.property(packagePlans, steps, (plan, edits) => {
    const { converter, keys, valuesOf } = buildPackage(plan);
    const readAll = (stored) => Object.fromEntries(VERSIONS.map((name) => [name, converter.read(stored, name)]));
    const throughJson = (stored) => parseJson(stringifyJson(stored));
    let stored = { values: { _version: "v1alpha1", _cluster: "kept", stray: "kept" } };

    for (const { through, storeAs, field, seed } of edits) {
      const key = keys[field % keys.length];
      const values = valuesOf(key, through);
      if (values === undefined) continue;
      const before = readAll(stored);
      const spec = { ...before[through], [key]: fc.sample(values, { seed, numRuns: 1 })[0] };
      if (seed % 7 === 0) delete spec[key];
      const home = stored.values._version;
      stored = throughJson(converter.write({ spec, version: through, previous: stored, storeAs: home }).stored);
      const after = readAll(stored);

      // 1. You read what you wrote.
      expect(after[through]).toStrictEqual(converter.version(through).compiled.normalize(spec));

      for (const other of VERSIONS) {
        // 2. Writing back what you read changes nothing.
        expect(
          converter.write({ spec: after[other], version: other, previous: stored, storeAs: home }).stored,
        ).toStrictEqual(stored);

        // 3. An edit touches only what it edits: other fields stay, and so do the hidden fields of items that stay.
        expect({ ...after[other], [key]: null }).toStrictEqual({ ...before[other], [key]: null });
        if (!/^(mapToList|listToMap)/.test(key)) continue;
        const [was, written] = [itemsOf(before[other][key]), itemsOf(after[through][key])];
        expect([...itemsOf(after[other][key]).keys()].sort()).toStrictEqual([...written.keys()].sort());
        for (const [name, item] of itemsOf(after[other][key])) {
          // 4. Old data never returns: a shared field is as last written, and a new item has nothing hidden.
          expect(item.size).toBe(written.get(name).size);
          if (Array.isArray(after[other][key]) === Array.isArray(after[through][key])) continue;
          for (const hidden of ["gone", "extra"])
            expect(getOwn(item, hidden)).toBe(getOwn(was.get(name) ?? {}, hidden));
        }
      }

      // 4, again: what is in storage is what the client's spec means, and nothing that is kept aside masks it.
      const meant = converter.project(converter.project(after[through], { from: through, to: home }), {
        from: home,
        to: through,
      });
      const inForce = converter.project(stored.values, { from: home, to: through });
      if (/^(same|nested|widened)/.test(key)) expect(inForce[key]).toStrictEqual(meant[key]);

      // 5. Migration is a write like any other.
      stored = throughJson(converter.migrate(stored, storeAs).stored);
      expect(readAll(stored)).toStrictEqual(after);
      expect(stored.values).toMatchObject({ _version: storeAs, _cluster: "kept", stray: "kept" });
    }
  });
  fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 300) });
});
