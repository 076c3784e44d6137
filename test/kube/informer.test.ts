import { expect, onTestFinished, test } from "vitest";
import { kubeError } from "../../src/kube/errors.js";
import { startInformer } from "../../src/kube/informer.js";
import { waitFor } from "../support/process.js";

const object = (name, resourceVersion) => ({ metadata: { namespace: "n", name, resourceVersion } });
const page = (resourceVersion, items, next = "") => ({ items, metadata: { resourceVersion, continue: next } });
const failure = (code) => kubeError({ code, reason: "", message: `failed with ${code}` });

/** Runs an informer on a script of answers, one for each list or watch, until it asks for more than there are. */
async function play(script, options = {}) {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const seen = { calls: [], changes: [], errors: [] };
  const next =
    (verb) =>
    async ({ query }) => {
      seen.calls.push(`${verb} ${query.continue ?? query.resourceVersion ?? ""}`.trim());
      if (script.length === 0) stop.abort();
      const answer = script.shift() ?? [];
      if (answer instanceof Error) throw answer;
      return answer;
    };
  const informer = startInformer({
    source: { list: next("list"), watch: next("watch") },
    keep: ({ metadata }) => metadata.resourceVersion,
    onChange: (key, current, previous) => seen.changes.push(`${key}: ${previous} > ${current}`),
    onError: (error) => seen.errors.push(error.message),
    signal: stop.signal,
    ...options,
  });
  await informer.stopped;
  return { ...seen, items: Object.fromEntries(informer.items), isSynced: informer.isSynced };
}

test("lists in pages, then resumes each watch from the last event or bookmark", async () => {
  const { calls, items, errors } = await play([
    page("5", [object("a", "1")], "more"),
    page("5", [object("b", "2")]),
    [
      { type: "DELETED", object: object("a", "6") },
      { type: "BOOKMARK", object: object("", "9") },
    ],
    failure(503),
  ]);
  expect(calls).toEqual(["list", "list more", "watch 5", "watch 9", "watch 9"]);
  expect(items).toEqual({ "n/b": "2" });
  expect(errors).toEqual(["failed with 503"]);
});

test("after 410 it lists again and reports only what has changed", async () => {
  const { changes, errors } = await play([
    page("5", [object("gone", "1"), object("same", "2"), object("edited", "3")]),
    failure(410),
    page("9", [object("same", "2"), object("edited", "7"), object("new", "8")]),
  ]);
  expect(changes.slice(3)).toEqual(["n/gone: 1 > undefined", "n/edited: 3 > 7", "n/new: undefined > 8"]);
  expect(errors).toEqual([]);
});

test("half a list is never shown", async () => {
  const played = await play([page("5", [object("a", "1")], "more"), failure(500)]);
  expect(played).toMatchObject({ items: {}, changes: [], isSynced: false });
});

test("an object that cannot be kept harms no other", async () => {
  const keep = ({ metadata }) => (metadata.name === "bad" ? JSON.parse("{") : metadata.name);
  const { items, errors } = await play([page("5", [object("bad", "1"), object("good", "2")])], { keep });
  expect(items).toEqual({ "n/good": "good" });
  expect(errors).toHaveLength(1);
});

test("an optional kind is empty until it appears", async () => {
  const stop = new AbortController();
  let isServed = false;
  const list = async () => (isServed ? page("1", [object("a", "1")]) : Promise.reject(failure(404)));
  const source = { list, watch: async () => [] };
  const informer = startInformer({ source, keep: () => true, isOptional: true, signal: stop.signal });
  await informer.synced;
  expect([informer.isSynced, informer.items.size]).toEqual([true, 0]);
  isServed = true;
  await waitFor("the object", () => informer.items.has("n/a"));
  stop.abort();
});
