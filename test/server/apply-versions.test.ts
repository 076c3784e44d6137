import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createConverter } from "../../src/conversion/converter.js";
import { steps, take } from "./apply-cases.js";
import { conflicts, owners, startGadgets } from "./apply-harness.js";

describe("a map that is stored as an atomic list", () => {
  test("has an owner for each entry", async () => {
    const { v1, v1alpha1 } = await startGadgets();
    await v1alpha1.apply("a", { users: { ann: { quota: 2 } } });
    expect(owners(await v1alpha1.apply("b", { users: { bob: {} } }))).toEqual({
      "a Apply v1alpha1": ["spec.users.ann", "spec.users.ann.quota"],
      "b Apply v1alpha1": ["spec.users.bob"],
    });
    expect(conflicts(await v1alpha1.apply("b", { users: { ann: { quota: 3 } } }))).toEqual([".spec.users.ann.quota"]);
    await v1alpha1.apply("a", {});
    expect((await v1.get()).spec.users).toEqual([{ name: "bob", quota: 1 }]);
  });

  test("loses no entry to a whole list without a conflict", async () => {
    const { v1, v1alpha1 } = await startGadgets();
    await v1alpha1.apply("a", { users: { ann: {} } });
    const spec = { size: 5, users: [{ name: "bob" }] };
    expect((await v1.apply("b", spec)).message).toBe('Apply failed with 1 conflict: conflict with "a": .spec.users');
    expect(owners(await v1.apply("b&force=true", spec))).toEqual({ "b Apply v1": ["spec.size", "spec.users"] });
    expect(conflicts(await v1alpha1.apply("a", { colour: "red", users: { ann: {} } }))).toEqual([".spec.users.ann"]);
  });
});

describe("one setting under two names", () => {
  test("conflicts under the caller's", async () => {
    const { v1, v1alpha1 } = await startGadgets();
    await v1alpha1.apply("a", { max_speed: 1, ports: { web: { number: 1 } } });
    const spec = { size: 2, tuning: { maxSpeed: 2, mode: "wild" }, ports: [{ name: "web", number: 2, note: "n" }] };
    expect(conflicts(await v1.apply("b", spec))).toEqual(['.spec.ports[name="web"].number', ".spec.tuning.maxSpeed"]);
    expect(owners(await v1.apply("b&force=true", spec))["a Apply v1alpha1"]).toEqual(["spec.ports.web"]);
    expect(conflicts(await v1alpha1.apply("a", { colour: "red", max_speed: 1 }))).toEqual([".spec.max_speed"]);
  });

  test("stays until its last owner drops it", async () => {
    const { v1, v1alpha1 } = await startGadgets();
    await v1alpha1.apply("a", { max_speed: 1, colour: "red", ports: { web: { number: 8 } } }, { labels: { l: "" } });
    await v1.apply("b", { tuning: { maxSpeed: 1 }, ports: [{ name: "web" }] }, { labels: { l: "" } });
    const shared = await v1alpha1.apply("a", {});
    expect(shared.spec).toEqual({ size: 1, users: {}, max_speed: 1, ports: { web: { number: 80 } } });
    expect(shared.metadata.labels).toEqual({ l: "" });
    expect((await v1.apply("b", {})).spec).toEqual({ size: 1, users: [] });
  });

  test("is taken by an update in either version", async () => {
    const { v1, v1alpha1 } = await startGadgets();
    await v1alpha1.apply("a", { max_speed: 1, size: 2 });
    expect(owners(await v1.patch("editor", { spec: { tuning: { maxSpeed: 2 } } }))).toEqual({
      "a Apply v1alpha1": ["spec.size"],
      "editor Update v1": ["spec.tuning.maxSpeed"],
    });
  });
});

describe("a manager that switches versions", () => {
  test("keeps what it still applies, and removes the rest", async () => {
    const { v1, v1alpha1 } = await startGadgets();
    await v1alpha1.apply(
      "a",
      { max_speed: 1, colour: "red", ports: { web: { number: 8 }, ssh: {} } },
      { labels: { l: "" } },
    );
    await v1alpha1.apply("b", { ports: { dns: {} } });
    const switched = await v1.apply("a", { tuning: { maxSpeed: 2 }, ports: [{ name: "web" }] });
    const ports = ["dns", "web"].map((name) => ({ name, number: 80 }));
    expect(switched.spec).toEqual({ size: 1, users: [], tuning: { maxSpeed: 2, mode: "calm" }, ports });
    expect(switched.metadata.labels).toBeUndefined();
    expect(Object.keys(owners(switched)).sort()).toEqual(["a Apply v1", "b Apply v1alpha1"]);
  });

  test("still owns what the new one cannot express", async () => {
    const { v1, v1alpha1 } = await startGadgets();
    await v1.apply("a", { finish: "matt", colour: "red", ports: [{ name: "web", note: "n" }] });
    const switched = await v1alpha1.apply("a", { ports: { web: {} } });
    expect(Object.entries(owners(switched))).toEqual([
      ["a Apply v1alpha1", ["spec.ports.web"]],
      ["a Apply v1", ["spec.finish", "spec.ports.web.note"]],
    ]);
    expect(await v1alpha1.apply("a", { ports: { web: {} } })).toEqual(switched);
    expect(conflicts(await v1.apply("b", { finish: "gloss" }))).toEqual([".spec.finish"]);
    expect((await v1.apply("a", {})).spec).toEqual({ size: 1, users: [] });
  });

  test("may have thousands of fields", async () => {
    const { v1, v1alpha1 } = await startGadgets();
    const ports = Array.from({ length: 2000 }, (_, number) => ({ name: `p${number}`, number }));
    await v1alpha1.apply("a", { ports: Object.fromEntries(ports.map(({ name, number }) => [name, { number }])) });
    const switched = await v1.apply("a", { ports: ports.slice(100) });
    expect(switched.spec.ports).toEqual(ports.slice(100));
    expect(Object.keys(owners(switched))).toEqual(["a Apply v1"]);
  });
});

test("fields that the caller's version lacks keep their values and their owners", async () => {
  const { v1, v1alpha1 } = await startGadgets();
  await v1alpha1.apply("a", { ports: { web: { number: 8 } }, max_speed: 1 });
  const before = await v1.apply("b", { finish: "matt", tuning: { mode: "wild" }, ports: [{ name: "web", note: "n" }] });
  await v1alpha1.apply("a", {});
  const after = await v1.get();
  const ports = [{ name: "web", note: "n", number: 80 }];
  expect(after.spec).toEqual({ size: 1, users: [], finish: "matt", tuning: { mode: "wild" }, ports });
  expect(owners(after)["b Apply v1"]).toEqual(owners(before)["b Apply v1"]);
});

test("dropping more shared fields than can be tried is refused, and not done by halves", async () => {
  const { v1, v1alpha1 } = await startGadgets();
  const names = Array.from({ length: 40 }, (_, i) => `p${i}`);
  await v1alpha1.apply("a", { ports: Object.fromEntries(names.map((name) => [name, {}])) });
  const before = await v1.apply("b", { ports: names.map((name) => ({ name })) });
  await v1alpha1.apply("c", { colour: "x".repeat(500_000) });
  expect((await v1alpha1.apply("a", {})).code).toBe(413);
  expect(owners(await v1.get())).toMatchObject(owners(before));
});

test("the last item goes, though someone has changed a field in it through another version", async () => {
  const { v1, v1alpha1 } = await startGadgets();
  await v1.apply("a", { ports: [{ name: "web" }] });
  await v1alpha1.patch("editor", { spec: { ports: { web: { number: 8 } } } });
  expect((await v1.apply("a", {})).spec).toEqual({ size: 1, users: [] });
});

test("an entry of a retired version keeps its metadata, and stands in nobody's way", async () => {
  const { v1, v1alpha1, catalog, definition } = await startGadgets();
  await v1alpha1.apply("a", { max_speed: 1 }, { labels: { l: "" } });
  catalog.replace([{ ...definition, converter: createConverter([definition.converter.version("v1")]) }]);
  const before = await v1.get();
  expect(await v1.patch("editor", {})).toEqual(before);
  expect(owners(await v1.apply("b", { tuning: { maxSpeed: 2 } }))).toEqual({
    "a Apply v1": ["metadata.labels.l"],
    "b Apply v1": ["spec.tuning.maxSpeed"],
  });
});

test("a version whose template fails stops nobody in another", async () => {
  const { v1, v1alpha1, migrate, rewrite } = await startGadgets();
  await v1.apply("a", { size: 2 });
  await migrate("v1alpha1");
  await rewrite((release) => ({
    ...release,
    spec: { ...release.spec, values: { ...release.spec.values, colour: "cursed" } },
  }));
  expect((await v1.apply("a", { size: 3 })).code).toBe(500);
  expect((await v1alpha1.apply("b&force=true", { colour: "red" })).code).toBe(200);
  expect(owners(await v1.get())["a Apply v1"]).toEqual(["spec.size"]);
});

describe("random sequences in both versions", () => {
  const numRuns = Number(process.env.APPLY_RUNS ?? 6);
  const sequences = fc.sample(steps(fc.constantFrom("v1", "v1alpha1")), { seed: 6, numRuns }).map((each) => [each]);

  test.each(sequences)("%#: what is applied is there, and applying it again writes nothing", async (sequence) => {
    const gadgets = await startGadgets();
    for (const step of sequence) {
      const gadget = gadgets[step.version];
      const before = await gadget.get();
      const answer = await take(gadget, step);
      const context = JSON.stringify({ before, step, answer });
      if (answer.code === 404) continue;
      if (answer.code === 409 && step.verb === "apply") {
        expect(await gadget.get(), context).toEqual(before);
        for (const path of conflicts(answer))
          expect(Object.keys({ ...step.spec, labels: 0 }), context).toContain(path.split(/[.[]/)[2]);
        continue;
      }
      const listed = step.version === "v1" ? ["ports", "zones"].filter((key) => key in step.spec) : [];
      const amongOthers = listed.map((key) => [
        key,
        expect.arrayContaining(step.spec[key].map((item) => (key === "ports" ? expect.objectContaining(item) : item))),
      ]);
      expect(answer.spec, context).toMatchObject({ ...step.spec, ...Object.fromEntries(amongOthers) });
      if (step.verb !== "patch") expect(await take(gadget, step), context).toEqual({ ...answer, code: 200 });
    }
  });

  test.each(sequences)("%#: migrations in between change no answer", async (sequence) => {
    const { open } = await startGadgets();
    const [still, moved] = [open("still"), open("moved")];
    const outcome = (answer) => [answer.code, answer.spec, conflicts(answer)?.sort(), owners(answer)];
    for (const step of sequence) {
      const expected = await take(still[step.version], step);
      expect(outcome(await take(moved[step.version], step)), JSON.stringify(step)).toEqual(outcome(expected));
      if (expected.code < 300) await moved.migrate("v1alpha1");
    }
  });

  /** `users` is left out, because one version owns it whole. */
  const inV1 = ({ max_speed: maxSpeed, ports, ...rest }) => ({
    ...rest,
    ...(maxSpeed && { tuning: { maxSpeed } }),
    ...(ports && { ports: Object.entries(ports).map(([name, port]) => ({ name, ...port })) }),
  });
  const applies = fc.tuple(steps(fc.constant("v1alpha1")), fc.infiniteStream(fc.boolean()));
  test.each(fc.sample(applies, { seed: 6, numRuns }))(
    "%#: the versions that managers use make no difference",
    async (sequence, choices) => {
      const { open } = await startGadgets();
      const [plain, mixed] = [open("plain"), open("mixed")];
      const seen = async ({ v1alpha1 }) => ({ ports: {}, ...(await v1alpha1.get()).spec });
      for (const step of sequence) {
        const { spec } = step;
        delete spec.users;
        // A merge patch replaces a list and merges a map, so one with ports is another edit in v1.
        const isV1 = choices.next().value && !(step.verb === "patch" && spec.ports);
        const context = JSON.stringify({ before: await mixed.v1.get(), step, isV1 });
        const expected = await take(plain.v1alpha1, step);
        const answer = await (isV1 ? take(mixed.v1, { ...step, spec: inV1(spec) }) : take(mixed.v1alpha1, step));
        expect([answer.code, conflicts(answer)?.length], context).toEqual([expected.code, conflicts(expected)?.length]);
        expect(await seen(mixed), context).toEqual(await seen(plain));
      }
    },
  );
});
