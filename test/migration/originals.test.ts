import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { applyMove } from "../../src/migration/move.js";
import { applyOriginalsPatch, makeOriginalsPatch } from "../../src/migration/record/patch.js";
import { assess } from "../../src/migration/state.js";
import { standingOf } from "../../src/migration/summary.js";
import { withEditRecorded } from "../../src/migration/tenant/edit.js";
import { storedOf, withStored } from "../../src/releases/stored.js";
import { withAnnotation } from "../../src/apimachinery/annotations.js";
import { brokerDefinition, brokerRelease } from "../support/broker.js";
import { rolesDefinition, rolesRelease } from "./roles.js";
import { createHistory } from "./world.js";

const ROLES = { roles: { admin: ["ann"], readonly: ["rob"] } };
const RIGHT = { admins: ["ann"], readers: ["rob"] };

/** One release, and the forms of its definition. */
function follow(first) {
  const compile = createHistory();
  const one = {
    release: { ...first, metadata: { ...first.metadata, uid: "u", generation: 1 } },
    definition: undefined,
    values: () => one.release.spec.values,
    state: (options = {}) => assess({ ...one, chart: { kind: "no-source" }, ...options }),
    migrate(options = {}) {
      const state = one.state(options);
      if (state.kind === "pending") one.release = applyMove(one.definition, one.release, state.move);
      return one;
    },
    /** Puts a form into service, and lets the controller act. */
    define(form) {
      one.definition = compile(typeof form === "string" ? rolesDefinition(form) : form);
      return one.migrate();
    },
    /** As the API server would store it. */
    edit(version: string, change: object, { isCreate = false } = {}) {
      const { definition, release } = one;
      const previous = isCreate ? undefined : storedOf(release);
      const spec = { ...(previous && definition.converter.read(previous, version)), ...change };
      const after = withStored(release, definition.converter.write({ spec, version, previous }).stored);
      one.release = withEditRecorded({ definition, version, before: previous && release, after });
      return one;
    },
  };
  return one;
}

describe("going back", () => {
  it.each([
    ["no values at all", undefined],
    ["nulls and keys that no version has", { roles: { admin: null }, password: null, stray: { a: [1] }, _cluster: {} }],
    ["values that the old version refuses", { connections: 300 }],
    ["a stamp", { ...ROLES, _version: "v1alpha1" }],
  ])("gives a release with %s exactly what it had", (_, values) => {
    const one = follow(rolesRelease("a", values)).define("right");
    expect(one.values()._version).toBe("v1");
    expect(one.define("old").release.spec).toStrictEqual(rolesRelease("a", values).spec);
    expect(one.state()).toEqual({ kind: "current" });
  });

  it("undoes one migration after another, and stops between two that were one write", () => {
    const values = { replicas: 2, users: { ann: {} } };
    const forms = [["v1alpha1"], ["v1alpha1", "v1"], ["v1alpha1", "v1", "v2"]].map((names) => brokerDefinition(names));
    const stepwise = follow(brokerRelease("a", values)).define(forms[1]);
    const inV1 = stepwise.values();
    expect(stepwise.define(forms[2]).define(forms[1]).values()).toEqual(inV1);
    expect(stepwise.define(forms[2]).define(forms[0]).values()).toEqual(values);

    const atOnce = follow(brokerRelease("a", values)).define(forms[2]);
    expect(atOnce.define(forms[1]).values()).toEqual(inV1);
    expect(atOnce.define(forms[0]).values()).toEqual(values);
  });

  it("keeps an edit, after which nothing is left of the earlier values", () => {
    const one = follow(rolesRelease("a", { roles: { admin: ["hunter2"] } })).define("right");
    expect(JSON.stringify(one.release.metadata)).toContain("hunter2");
    expect(JSON.stringify(one.edit("v1", { admins: ["rotated"] }).release)).not.toContain("hunter2");
    expect(one.define("old").values()).toMatchObject({ roles: { admin: ["rotated"] } });
  });

  it("converts a release whose originals did not fit, and says so before", () => {
    const admin = Array.from({ length: 3000 }, (_, index) => `${index}`.padStart(100, "u"));
    const one = follow(rolesRelease("a", { roles: { admin } })).define("right");
    expect(standingOf(one.definition, one.release, one.state())).toMatchObject({ version: "v1", lacksOriginals: true });
    expect(one.define("old").values()).toMatchObject({ _version: "v1alpha1", roles: { admin } });
  });

  it.each(["{", '{"format":2}', '{"format":1,"conversion":{"originals":{"patch":3}}}'])(
    "converts a release whose record is %s",
    (text) => {
      const one = follow(rolesRelease("a", ROLES)).define("right");
      one.release.metadata.annotations["cozystack.io/migration"] = text;
      expect(one.define("old").values()).toMatchObject({ _version: "v1alpha1", ...ROLES });
    },
  );

  it("has a patch between any two sets of values", () => {
    const key = fc.constantFrom("a", "b", "__proto__");
    const { map } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(null, 1, "x"),
        fc.array(tie("value"), { maxLength: 2 }),
        tie("map"),
      ),
      map: fc.array(fc.tuple(key, tie("value")), { maxLength: 3 }).map(Object.fromEntries),
    }));
    const property = fc.property(map, map, (from, to) => {
      expect(applyOriginalsPatch(from, JSON.parse(JSON.stringify(makeOriginalsPatch(from, to))))).toEqual(to);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe.each(["swapped", "half-swapped"])("after a conversion that was %s is mended", (fault) => {
  const shipped = () => follow(rolesRelease("a", ROLES)).define(fault);
  const created = () =>
    Object.assign(shipped(), { release: follow(rolesRelease("a")).release }).edit("v1alpha1", ROLES, {
      isCreate: true,
    });

  it("an unedited release is outdated until it is redone", () => {
    const one = shipped().define("right");
    expect(one.values()).not.toMatchObject(RIGHT);
    expect(one.state()).toMatchObject({ kind: "outdated", reason: expect.stringContaining("migrate --redo") });
    expect(one.migrate({ redo: true }).values()).toMatchObject(RIGHT);
    expect(one.state()).toEqual({ kind: "current" });
    expect(one.define("old").values()).toEqual(ROLES);
  });

  it("a release that the fault did not touch is current", () => {
    const one = follow(rolesRelease("a", { replicas: 2 })).define(fault);
    expect(one.define("right").state()).toEqual({ kind: "current" });
    expect(one.edit("v1", { replicas: 3 }).state()).toEqual({ kind: "current" });
  });

  it.each([
    ["edited since", () => shipped().edit("v1", { replicas: 3 })],
    ["edited since", () => shipped().edit("v1alpha1", { replicas: 3 })],
    ["edited since", () => shipped().define("right").edit("v1alpha1", { replicas: 3 })],
    ["written through", created],
  ])("a release that was %s is listed and left, and the fault does not go back with it", (why, prepare) => {
    const one = prepare();
    const before = one.define("right").values();
    expect(one.state({ redo: true })).toMatchObject({ kind: "outdated", reason: expect.stringContaining(why) });
    expect(one.migrate({ redo: true }).values()).toEqual(before);
    expect(one.define("old").values()).toMatchObject(ROLES);
    expect(one.define("right").values()).toMatchObject(RIGHT);
  });

  it("the fault does not go back with an edited release in which it left a field at its default", () => {
    const one = follow(rolesRelease("a", { roles: { admin: ["ann"] } })).define(fault);
    expect(one.edit("v1", { replicas: 3 }).define("right").state().kind).toBe("outdated");
    expect(one.define("old").values()).toMatchObject({ roles: { admin: ["ann"] } });
  });

  it("a rollback and a roll-forward bring no wrong value back", () => {
    for (const one of [shipped(), shipped().define("right")]) {
      expect(one.define("old").values()).toEqual(ROLES);
      expect(one.define("right").values()).toMatchObject(RIGHT);
      expect(one.state()).toEqual({ kind: "current" });
    }
  });

  it("values that were put right by hand stay right on the way back", () => {
    const one = shipped().define("right").edit("v1", RIGHT);
    expect(one.define("old").values()).toMatchObject(ROLES);
  });
});

describe("a release with a valuesFrom of its own", () => {
  const spec = { valuesFrom: [{ kind: "ConfigMap", name: "more" }] };
  const waiting = (version: string) => ({
    kind: "waiting",
    cause: "values-from",
    reason: expect.stringContaining(`cozystack.io/values-from-checked=${version}`),
  });

  it("waits for the operator to check it, on the way forward and on the way back", () => {
    const one = follow(rolesRelease("a", ROLES, { spec }));
    const check = (version: string) => {
      one.release = withAnnotation(one.release, "cozystack.io/values-from-checked", version);
      return one.migrate();
    };
    expect(one.define("right").state()).toEqual(waiting("v1"));
    expect(one.edit("v1alpha1", { replicas: 2 }).values()).toMatchObject({ ...ROLES, replicas: 2 });
    const before = one.values();
    expect(check("v1").values()).toMatchObject(RIGHT);
    expect(one.define("old").state()).toEqual(waiting("v1alpha1"));
    expect(check("v1alpha1").values()).toEqual(before);
  });

  it("does not wait for the platform's", () => {
    const valuesFrom = [{ kind: "Secret", name: "cozystack-values" }];
    expect(
      follow(rolesRelease("a", ROLES, { spec: { valuesFrom } }))
        .define("right")
        .values(),
    ).toMatchObject(RIGHT);
  });
});

it.each([
  ["values that are no map", ["hunter2"], "not a map"],
  ["a character that makes Flux drop all values", { password: "hunter2\u007f" }, "spec.password"],
  ["another shape deep under its stamp", { _version: "v1", admins: [{ name: "hunter2" }] }, "admins[] is a map"],
])("a release with %s is blocked", (_, values, reason) => {
  const one = follow(rolesRelease("a", values)).define("right");
  expect(one.state()).toEqual({ kind: "blocked", reason: expect.stringContaining(reason) });
  expect(one.state().reason).not.toContain("hunter2");
  expect(one.values()).toEqual(values);
});

it("a default that a later revision changes is no mended conversion", () => {
  const changed = structuredClone(rolesDefinition("right"));
  changed.spec.application.versions[1].schema.properties.replicas = { type: "integer", default: 5 };
  changed.spec.application.versions[1].schema.properties.tier = { type: "string", default: "gold" };
  const one = follow(rolesRelease("a", ROLES)).define("right");
  expect(one.define(changed).state()).toEqual({ kind: "current" });
  expect(one.edit("v1", { password: "new" }).state()).toEqual({ kind: "current" });
});
