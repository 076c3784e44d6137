import { waitFor } from "../support/process.js";
import type { Session } from "./differential-session.js";

const reworded = { isReworded: true };
const as = (kind: string) => `application/json;as=${kind};g=meta.k8s.io;v=v1,application/json`;
const owner = { apiVersion: "v1", kind: "ConfigMap", name: "owner", uid: "1234" };
const full = { size: 3, colour: "red", tags: ["a", "b"], parts: { no: { weight: 2 }, "a: b": {} } };

/** A watch that lasts a second shows only what the cache has by then. */
const untilCached = (peek: Session["peek"], names: string) =>
  waitFor("the cache", async () => {
    const { items } = (await peek("?resourceVersion=0")).body;
    return items.map(({ metadata }) => metadata.name).join() === names;
  });

/** Each case runs in a namespace of its own, against a real CRD and against us, and the transcripts must be equal. */
export const cases: Record<string, (session: Session) => Promise<unknown>> = {
  async "create fills in defaults, and get returns the same"({ create, get }) {
    await create("a");
    await create("b", full, { labels: { tier: "gold", "example.org/team": "" }, annotations: { note: "é\n" } });
    await get("/b");
    await get("/missing");
    await create("a");
  },

  async "free-form values keep their integers and odd keys"({ send, object, get }) {
    const extra = '{"big":9007199254740993,"__proto__":{"x":1},"constructor":"c","nothing":null}';
    await send("POST", "", {
      body: JSON.stringify(object("a", { extra: 0 })).replace('"extra":0', `"extra":${extra}`),
    });
    await get("/a");
  },

  async "the server owns part of the metadata, and all of the status"({ send, object }) {
    const metadata = { uid: "mine", generation: 7, creationTimestamp: "2001-01-01T00:00:00Z", labels: null };
    await send("POST", "", { body: { ...object("a", {}, metadata), status: { version: "mine" } } });
  },

  async generateName({ send, object }) {
    await send("POST", "", { body: object("", {}, { generateName: "generated-" }) });
    await send("POST", "", { body: object("") });
  },

  async "an invalid spec"({ create, merge, get }) {
    await create("a", { size: -1 });
    await create("a", { size: "big" });
    await create("a", { parts: { x: { weight: true } } });
    await create("a", "text");
    await create("b", { serial: "one" });
    await merge("/b", { spec: { serial: "two" } });
    await get("");
  },

  async "invalid metadata"({ send, object }) {
    for (const metadata of [
      { name: "UPPER" },
      { labels: { "bad key": "x" } },
      { labels: { key: "bad value" } },
      { labels: { key: 1 } },
      { annotations: { "a/b/c": "" } },
      { finalizers: ["not valid"] },
      { ownerReferences: [{ ...owner, uid: "" }] },
      {
        ownerReferences: [
          { ...owner, controller: true },
          { ...owner, uid: "5", controller: true },
        ],
      },
    ]) {
      await send("POST", "", { body: object("a", { serial: "s" }, metadata), ...reworded });
    }
  },

  async "a body that is not this kind"({ send, object }) {
    await send("POST", "", { body: { ...object("a"), apiVersion: "other.example.org/v1" } });
    await send("POST", "", { body: { ...object("a"), kind: "Gadget" }, ...reworded });
    await send("POST", "", { body: object("a", {}, { namespace: "elsewhere" }) });
    for (const body of ["{", "[]", "{}", ""]) await send("POST", "", { body, ...reworded });
    await send("POST", "", { body: object("a"), headers: { "content-type": "text/plain" }, ...reworded });
    await send("POST", "", { body: object("a", { extra: { text: "x".repeat(3_200_000) } }) });
  },

  async "YAML in and out"({ send, object, peek, note }) {
    const body = `apiVersion: ${object("").apiVersion}\nkind: Widget\nmetadata: {name: a}\nspec: {size: 4}\n`;
    await send("POST", "", { body, headers: { "content-type": "application/yaml" } });
    for (const path of ["/a", ""]) {
      const { headers, text } = await peek(path, { headers: { accept: "application/yaml" } });
      note([headers["content-type"], /^ +size: 4$/m.test(text)]);
    }
    note((await peek("/a", { headers: { accept: "text/csv" } })).code);
  },

  async fieldValidation({ send, object, merge }) {
    const body = (name: string) => ({
      ...object(name, { sise: 1, parts: { x: { wait: 1 } } }, { lables: {} }),
      other: 1,
    });
    await send("POST", "", { body: body("a") });
    await send("POST", "?fieldValidation=Ignore", { body: body("b") });
    await send("POST", "?fieldValidation=Strict", { body: body("c") });
    await send("POST", "?fieldValidation=Loose", { body: body("d") });
    const twice = JSON.stringify(object("e", { size: 1 })).replace('"size":1', '"size":1,"size":2');
    await send("POST", "?fieldValidation=Strict", { body: twice });
    await send("POST", "", { body: twice });
    await merge("/a", { spec: { sise: 2 } });
    await merge("/a?fieldValidation=Strict", { spec: { sise: 2 } }, reworded);
  },

  async dryRun({ send, object, create, merge, get }) {
    await send("POST", "?dryRun=All", { body: object("dry") });
    const made = await create("a");
    await send("POST", "?dryRun=All", { body: object("a") });
    await send("PUT", "/a?dryRun=All", { body: { ...made, spec: { size: 2 } } });
    await merge("/a?dryRun=All", { spec: { size: 3 } });
    await send("DELETE", "/a?dryRun=All");
    await send("DELETE", "/a", { body: { dryRun: ["All"] } });
    await send("DELETE", "?dryRun=All");
    await merge("/a?dryRun=Some", { spec: { size: 4 } });
    await merge("/a?dryRun=", { spec: { size: 4 } });
    await get("");
  },

  async update({ send, create, object }) {
    const first = await create("a", full, { labels: { one: "1" } });
    await send("PUT", "/a", { body: first });
    const second = await send("PUT", "/a", { body: { ...first, spec: { size: 9 } } });
    await send("PUT", "/a", { body: { ...first, spec: { size: 8 } } });
    await send("PUT", "/b", { body: second });
    await send("PUT", "/b", { body: object("b", {}, { resourceVersion: "1" }) });
    await send("PUT", "/a", { body: { ...second, metadata: { ...second.metadata, uid: "other" } }, ...reworded });
    await send("PUT", "/a", { body: { ...second, metadata: { ...second.metadata, labels: { two: "2" } } } });
  },

  async "merge patch"({ create, merge, send }) {
    const made = await create("a", full, { labels: { one: "1" } });
    await merge("/a", {});
    await merge("/a", { spec: { size: null, tags: ["c"], parts: { no: null, yes: { weight: 5 } } } });
    await merge("/a", { metadata: { labels: { one: null }, annotations: { two: "2" } }, status: { version: "x" } });
    await merge("/a", { metadata: { resourceVersion: made.metadata.resourceVersion }, spec: { size: 5 } });
    await merge("/a", { metadata: { name: "b" } });
    await merge("/a", { metadata: { namespace: "b" } });
    await merge("/a", { metadata: { uid: "other" } }, reworded);
    await merge("/a", { metadata: { labels: 5 } }, reworded);
    await merge("/a?force=true", {});
    await merge("/a", "{", reworded);
    await merge("/missing", {});
    await send("PATCH", "/a", {
      body: {},
      headers: { "content-type": "application/json" },
      ...reworded,
    });
  },

  async "JSON patch"({ create, jsonPatch }) {
    await create("a", { ...full, extra: { "a/b": { "~": 1 } } });
    await jsonPatch("/a", [
      { op: "test", path: "/spec/size", value: 3 },
      { op: "add", path: "/spec/tags/-", value: "end" },
      { op: "add", path: "/spec/tags/0", value: "start" },
      { op: "replace", path: "/spec/extra/a~1b/~0", value: 2 },
      { op: "copy", from: "/spec/parts/no", path: "/spec/parts/copy" },
      { op: "move", from: "/spec/tags/1", path: "/spec/colour" },
      { op: "remove", path: "/spec/parts/no" },
    ]);
    await jsonPatch("/a", [{ op: "replace", path: "/spec/extra/new", value: 1 }]);
    await jsonPatch("/a", [{ op: "remove", path: "/spec/tags/-1" }]);
    await jsonPatch("/a", [{ op: "test", path: "/spec/serial", value: null }]);
    for (const operation of [
      { op: "test", path: "/spec/size", value: 4 },
      { op: "remove", path: "/spec/serial" },
      { op: "add", path: "/spec/none/deeper", value: 1 },
      { op: "add", path: "/spec/tags/9", value: "x" },
      { op: "copy", from: "/spec/none/deeper", path: "/spec/colour" },
      { op: "frobnicate", path: "/spec" },
    ]) {
      await jsonPatch("/a", [{ op: "replace", path: "/spec/colour", value: "lost" }, operation], reworded);
    }
    await jsonPatch("/a", { op: "remove" }, reworded);
    await jsonPatch("/a", Array(10_001).fill({ op: "test", path: "/spec/size", value: 3 }));
    await jsonPatch("/a", []);
  },

  async "delete and its preconditions"({ create, send, get }) {
    const { metadata } = await create("a");
    await send("DELETE", "/a", { body: { preconditions: { uid: "other" } }, ...reworded });
    await send("DELETE", "/a", { body: { preconditions: { resourceVersion: "1" } }, ...reworded });
    await send("DELETE", "/a", { body: { propagationPolicy: "Sideways" } });
    await send("DELETE", "/a", {
      body: { preconditions: { uid: metadata.uid, resourceVersion: metadata.resourceVersion } },
    });
    await send("DELETE", "/a");
    await get("/a");
  },

  async "finalizers and owners"({ create, send, merge, get }) {
    await create("a", {}, { finalizers: ["example.org/one", "example.org/two"], ownerReferences: [owner] });
    await send("DELETE", "/a");
    await send("DELETE", "/a");
    await merge("/a", { metadata: { finalizers: ["example.org/three"] } }, reworded);
    await merge("/a", { metadata: { finalizers: ["example.org/two"], ownerReferences: null } });
    await merge("/a", { metadata: { finalizers: null } });
    await get("/a");
  },

  async deletecollection({ create, send, get, root }) {
    await create("a", {}, { labels: { doomed: "yes" } });
    await create("b");
    await create("c");
    await send("DELETE", "?labelSelector=doomed");
    await send("DELETE", "?fieldSelector=metadata.name%3Db");
    await send("DELETE", `${root}/widgets`, reworded);
    await get("");
    await send("DELETE", "");
    await get("");
  },

  async selectors({ create, get, send, root, namespace }) {
    await create("a", {}, { labels: { tier: "gold", "example.org/n": "5" } });
    await create("b", {}, { labels: { tier: "tin" } });
    await create("c");
    const labels = [
      "tier=gold",
      "tier!=gold",
      "tier in (gold,tin),!example.org/n",
      "example.org/n>4",
      `!${"k".repeat(63)}`,
    ];
    labels.push("apps.cozystack.io/application.kind", "apps.cozystack.io/application.kind!=Widget");
    for (const selector of labels) await get(`?labelSelector=${encodeURIComponent(selector)}`);
    for (const selector of [
      "metadata.name=b",
      "metadata.name!=b",
      "metadata.name=",
      "metadata.namespace=x",
      "spec.size=1",
    ]) {
      await get(`?fieldSelector=${encodeURIComponent(selector)}`);
    }
    await get(`${root}/widgets?fieldSelector=metadata.namespace%3D${namespace}`);
    await send("GET", "?labelSelector=a%3D%3D%3Db", reworded);
  },

  async "pages and resourceVersions"({ create, get, send, peek }) {
    for (const name of ["c", "a", "b"]) await create(name);
    const first = await get("?limit=2");
    await create("d");
    await get(`?limit=2&continue=${first.metadata.continue}`);
    await get(`?resourceVersion=${first.metadata.resourceVersion}&resourceVersionMatch=Exact`);
    await send("GET", "?limit=2&continue=nonsense", reworded);
    await send("GET", "?limit=many", reworded);
    await get("?resourceVersionMatch=Exact");
    await waitFor("the cache", async () => (await peek("?resourceVersion=0")).body.items.length === 4);
    await get("?resourceVersion=0&limit=1");
  },

  async "reads that may be stale"({ create, get, send, peek }) {
    const until = (check) => waitFor("the cache", async () => check(await peek("/a?resourceVersion=0")));
    await create("a", full, { labels: { one: "1" } });
    await until(({ code }) => code === 200);
    await get("/a?resourceVersion=0");
    await send("PATCH", "/a", { body: { metadata: { labels: { one: "2" } } } });
    await until(({ body }) => body.metadata.labels.one === "2");
    await get("/a?resourceVersion=0");
    await send("DELETE", "/a");
    await until(({ code }) => code === 404);
    await get("/a?resourceVersion=0");
  },

  async "metadata alone, and tables"({ create, get, send, peek, note }) {
    await create("a", full, { labels: { one: "1" } });
    await get("/a", as("PartialObjectMetadata"));
    await get("", as("PartialObjectMetadataList"));
    await send("PATCH", "/a", {
      body: { metadata: { labels: null } },
      headers: { accept: as("PartialObjectMetadata") },
    });
    for (const path of ["", "/a", "?includeObject=Object", "?includeObject=None"]) {
      const { body } = await peek(path, { headers: { accept: as("Table") } });
      note([body.apiVersion, body.kind, body.metadata, body.rows.map(({ cells, object }) => [cells[0], object])]);
    }
  },

  async watch({ create, merge, send, get, peek }) {
    await create("old");
    const from = `?watch=true&timeoutSeconds=1&resourceVersion=${(await peek("")).body.metadata.resourceVersion}`;
    await create("a");
    await merge("/a", { metadata: { labels: { seen: "yes" } } });
    await merge("/a", { spec: { size: 2 } });
    await merge("/a", { metadata: { labels: null } });
    await untilCached(peek, "a,old");
    await send("DELETE", "/a");
    await untilCached(peek, "old");
    await get(from);
    await get(`${from}&labelSelector=seen`);
    await get(`${from}&fieldSelector=metadata.name%3Da`, as("PartialObjectMetadata"));
    await get("?watch=true&timeoutSeconds=1&resourceVersion=0");
  },

  async "a switch with no value is on"({ create, get, merge, peek }) {
    await create("a");
    await untilCached(peek, "a");
    await get("?watch&timeoutSeconds=1&resourceVersion=0");
    await get("?sendInitialEvents=");
    await merge("/a?force", {});
  },

  async "paths that do not exist"({ send, create, object, root }) {
    await create("a");
    await send("GET", "/a/scale", reworded);
    await send("GET", `${root}/widgets/a`, reworded);
    await send("POST", `${root}/widgets`, { body: object("b"), ...reworded });
  },
};
