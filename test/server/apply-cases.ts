import fc from "fast-check";
import type { Gadget } from "./apply-session.js";

const owner = (uid: string, name = "owner") => ({ apiVersion: "v1", kind: "ConfigMap", name, uid });
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

/** Each runs against a real CRD and against us, and the transcripts must be equal. */
export const cases: Record<string, (gadget: Gadget) => Promise<unknown>> = {
  async "creates, changes nothing, updates and goes back to defaults"({ apply }) {
    await apply("a&dryRun=All", { size: 2 });
    await apply("a", { size: 2, colour: "red", tuning: { maxSpeed: 5 } });
    await apply("a", { size: 2, colour: "red", tuning: { maxSpeed: 5 } });
    await apply("a&dryRun=All", { size: 4 });
    await apply("a", { size: 3, tuning: {} });
    await apply("a", { colour: "blue" });
    await apply("a", {});
  },

  async "conflicts, sharing and force"({ apply, patch }) {
    await apply("a", { size: 2, colour: "red", routes: [{ port: 1, to: "x" }], zones: ["z"], selector: { a: "1" } });
    await apply("b", { size: 3 });
    await apply("b", { size: 2 });
    await patch("editor", { spec: { finish: "matt" } });
    await apply("c", { size: 9, colour: "", finish: "", routes: [{ port: 1, to: "y" }], selector: { b: "1" } });
    await apply("a", { colour: "red" });
    await apply("c&force=true", { size: 9, finish: "" });
    await apply("d&force=false", { size: 1 });
  },

  async "the order of merged lists"({ apply }) {
    await apply("a", { zones: ["a", "b", "c", "d"] });
    await apply("b", { zones: ["x", "c", "y"] });
    await apply("c", { zones: ["d", "n", "a"] });
    await apply("a", { zones: ["c", "b"] });
  },

  async metadata({ apply }) {
    const first = { labels: { a: "1" }, annotations: { n: "" }, finalizers: ["x.io/a"], ownerReferences: [owner("1")] };
    await apply("a", {}, first);
    await apply("b", undefined, { labels: { b: "1" }, finalizers: ["x.io/b"], ownerReferences: [owner("2")] });
    await apply("c", undefined, { labels: { a: "2" }, ownerReferences: [owner("1", "other")] });
    await apply("a", {}, { creationTimestamp: null });
    await apply("b");
  },

  async "odd keys and free-form values"({ apply, applyBody, object }) {
    const extra = '{"__proto__":{"x":1},"a.b":[1],"big":9007199254740993,"empty":{},"deep":{"er":{"x":1}}}';
    await applyBody("fieldManager=a", JSON.stringify(object({ extra: 0 })).replace('"extra":0', `"extra":${extra}`));
    await apply("b", { extra: { "a.b": [2], deep: { other: 1 } } });
    await apply("b", { extra: { deep: { other: 1 } }, ports: [{ name: 'é "q"' }] });
    await apply("c", { ports: [{ name: 'é "q"', number: 1 }] });
    await apply("b", { ports: [{ name: 'é "q"', number: 2 }] });
  },

  async YAML({ applyBody, object }) {
    const { apiVersion, metadata } = object();
    await applyBody(
      "fieldManager=a",
      `apiVersion: ${apiVersion}\nkind: Gadget\nmetadata:\n  name: ${metadata.name}\nspec:\n  size: 0x10\nstatus: {}\n`,
    );
  },

  async "options and preconditions"({ apply, applyBody, object, send }) {
    await applyBody("", object({}));
    await send("PATCH", "force=true", {});
    await apply("a", {}, { uid: "unknown" });
    await apply("a", {}, { name: "other" });
    await apply("a", {}, { managedFields: [{ manager: "a" }] });
    const { metadata } = await apply("a", {});
    await apply("a", { size: 2 }, { uid: metadata.uid, resourceVersion: metadata.resourceVersion });
    await apply("a", { size: 3 }, { resourceVersion: metadata.resourceVersion });
    await apply("a", { size: 3 }, { uid: "unknown" });
    await apply("a", { size: 3 }, { name: "other" });
    await apply("a", { size: -1 });
  },

  async "a resourceVersion for an object that is not there"({ apply }) {
    await apply("a", {}, { resourceVersion: "1" });
  },

  async "create, update and patches are recorded"({ apply, create, get, patch, send }) {
    await create("maker", { colour: "red", volumes: { v: {} } }, { labels: { a: "1" } });
    await apply("a", { size: 2 });
    await send("PATCH", "", { spec: { size: 5, colour: null } }, { "user-agent": "tool/1.0 (linux)" });
    const { apiVersion, kind, metadata, spec } = await get();
    const live = { apiVersion, kind, metadata, spec };
    await send("PUT", "fieldManager=putter", live);
    delete live.metadata.managedFields;
    await send("PUT", "fieldManager=putter", { ...live, spec: { ...live.spec, zones: ["a"] } });
    await patch("maker", { spec: { finish: "matt" } });
  },

  async "clients reset and rewrite the record"({ apply, patch }) {
    const { metadata } = await apply("a", { size: 2, colour: "red" });
    const [entry] = metadata.managedFields;
    const rewrite = (managedFields: unknown) => patch("editor", { metadata: { managedFields } });
    await rewrite([]);
    await rewrite(null);
    await rewrite([{ ...entry, operation: "Nonsense" }]);
    await rewrite([{ ...entry, fieldsType: "FieldsV2" }]);
    await rewrite([{ ...entry, fieldsV1: { "k:{": {} } }]);
    await rewrite([{ ...entry, manager: "renamed" }]);
    await apply("a", { size: 3 });
    await rewrite([{}]);
    await patch("editor", { spec: { size: 4 } });
    await apply("a", { size: 3 });
    await apply("a", { size: 4 });
  },

  async "old updates are gathered under one name"({ create, patch }) {
    await create("m10", {});
    for (let i = 11; i < 23; i++) await patch(`m${i}`, { metadata: { labels: { [`l${i}`]: "" } } });
  },

  async "kubectl takes over what it applied on the client side"({ apply, create, object, patch }) {
    const spec = { size: 2, colour: "red" };
    await create("kubectl-client-side-apply", spec, { annotations: { [LAST_APPLIED]: JSON.stringify(object(spec)) } });
    await patch("editor", { spec: { colour: "blue" } });
    await apply("other", { size: 3 });
    await apply("kubectl", { size: 3, colour: "green" });
    await apply("kubectl", { size: 3 });
  },

  async nulls({ apply }) {
    await apply("a", { size: 2, colour: "red", zones: ["a"] });
    await apply("b", { zones: null });
    await apply("b", { size: null });
    await apply("a", { size: null, zones: ["a"], extra: { a: null } });
  },
};

const some = (fields: Record<string, fc.Arbitrary<unknown>>) => fc.record(fields, { requiredKeys: [] });
const text = fc.constantFrom("x", "y");
const count = fc.integer({ min: 1, max: 2 });
const key = fc.constantFrom("a", "b", "c");
const mapOf = (value: fc.Arbitrary<unknown>) => fc.dictionary(key, value, { minKeys: 1, maxKeys: 2 });
const listOf = (fields: Record<string, fc.Arbitrary<unknown>>) =>
  fc.uniqueArray(fc.record({ name: key, ...fields }, { requiredKeys: ["name"] }), {
    selector: ({ name }) => name,
    minLength: 1,
  });

export const specs = {
  v1: some({
    size: count,
    colour: text,
    finish: text,
    tuning: some({ maxSpeed: count, mode: text }),
    users: listOf({ quota: count }),
    ports: listOf({ number: count, note: text }),
    zones: fc.uniqueArray(key, { minLength: 1 }),
    selector: mapOf(text),
    volumes: mapOf(some({ size: count, class: text })),
    extra: mapOf(fc.oneof(text, mapOf(text))),
  }),
  v1alpha1: some({
    size: count,
    colour: text,
    max_speed: count,
    users: mapOf(some({ quota: count })),
    ports: mapOf(some({ number: count })),
  }),
};

/** Applies, forced applies and patches by three managers. Each spec has a few fields, so that not all conflict. */
export function steps(version: fc.Arbitrary<keyof typeof specs>) {
  const step = version.chain((name) =>
    fc.record({
      version: fc.constant(name),
      manager: fc.constantFrom("a", "b", "c"),
      verb: fc.constantFrom("apply", "apply", "force", "patch"),
      spec: specs[name].chain((spec) => fc.subarray(Object.entries(spec)).map(Object.fromEntries)),
      metadata: fc.oneof(fc.constant({}), fc.record({ labels: mapOf(text) })),
    }),
  );
  return fc.array(step, { minLength: 12, maxLength: 12 });
}

export function take(gadget: Gadget, { manager, verb, spec, metadata }) {
  if (verb === "patch") return gadget.patch(manager, { spec, metadata });
  return gadget.apply(verb === "force" ? `${manager}&force=true` : manager, spec, metadata);
}
