// An exact model. Each item has a secret identity, of which the stored version shows `password` and the old one `label`.
// Whatever is written through either, a version may show an item's own hidden value or none, and never another's.

import fc from "fast-check";
import { expect, test } from "vitest";
import { integer, list, map, object, string, twoVersions, unlessItemsAreUnclear } from "./build.js";

const OLD = "v1alpha1";
const NEW = "v1";
const shared = { host: string, port: integer };
const each = (source: string, body: string) =>
  `items:{{ if not .items }} []{{ end }}\n{{- range ${source} }}\n${body}\n{{- end }}`;
const mapFrom = `items:{{ if not .items }} {}{{ end }}\n{{- range .items }}\n  {{ .login }}: {{ pick . "host" "port" | toJson }}\n{{- end }}`;

const asList = (key?: string) => ({
  schema: (hidden: string) => list(object({ ...(key && { [key]: string }), ...shared, [hidden]: string })),
  hasKeys: key !== undefined,
  write: (items) => items.map(({ key: name, ...item }) => ({ ...(key && { [key]: name }), ...item })),
  read: (value) => value.map(({ [key]: name, ...item }) => ({ key: name, ...item })),
});
const asMap = {
  schema: (hidden: string) => map(object({ ...shared, [hidden]: string })),
  hasKeys: true,
  write: (items) => Object.fromEntries(items.map(({ key, ...item }) => [key, item])),
  read: (value) => Object.entries(value).map(([key, item]) => ({ key, ...item })),
};

const changes = {
  "carried, with no key": { old: asList(), now: asList() },
  "a template, with no key": {
    old: asList(),
    now: asList(),
    to: each(".items", "- host: {{ .host }}\n  port: {{ .port }}"),
    from: each(".items", '- {{ pick . "host" "port" | toJson }}'),
  },
  "a list that a template builds in reverse": {
    old: asList(),
    now: asList(),
    isReversed: true,
    to: '{{ $l := list }}{{ range .items }}{{ $l = prepend $l (pick . "host" "port") }}{{ end }}items: {{ toJson $l }}',
    from: "items: {{ reverse .items | toJson }}",
  },
  "a rule from a map": { old: asMap, now: asList("login"), rules: [{ move: "items", key: "login" }] },
  "a rule to a map": { old: asList("login"), now: asMap, rules: [{ move: "items", key: "login" }] },
  "a template from a map": {
    old: asMap,
    now: asList("login"),
    to: each("$key, $item := .items", "- login: {{ $key }}\n  host: {{ $item.host }}\n  port: {{ $item.port }}"),
    from: mapFrom,
  },
  "a template over a map's keys": {
    old: asMap,
    now: asList("login"),
    to: each(
      "$key := keys .items",
      '- login: {{ $key }}\n  {{- pick (get $.items $key) "host" "port" | toYaml | nindent 2 }}',
    ),
    from: mapFrom,
  },
};

const step = fc.record({
  through: fc.constantFrom(OLD, NEW),
  storeAs: fc.constantFrom(OLD, NEW, NEW),
  actions: fc.array(fc.tuple(fc.constantFrom("add", "add", "remove", "move", "port", "exchange"), fc.nat(), fc.nat()), {
    minLength: 1,
    maxLength: 3,
  }),
});

/** Keyed items look alike on purpose. A keyless one is known by its host, or else only by what the writer alone sees. */
function act(items, [action, first, second], { hasKeys, hidden, nextId }) {
  const [a, b] = [first % items.length, second % items.length];
  if (action === "add" || items.length === 0) {
    const id = nextId();
    const item = { key: `k${(id * 7) % 101}`, host: hasKeys ? "same" : `h${id}`, port: 1, [hidden]: `${hidden}${id}` };
    items.splice(first % (items.length + 1), 0, { id, ...item });
  } else if (action === "remove") items.splice(a, 1);
  else if (action === "move") items.splice(b, 0, ...items.splice(a, 1));
  else if (action === "port") items[a].port = 1 + (second % 3);
  else if (hasKeys) [items[a].port, items[b].port] = [items[b].port, items[a].port];
}

test.each(Object.entries(changes))("every item keeps its own: %s", (_, { old, now, isReversed, ...conversion }) => {
  const converter = twoVersions({ items: old.schema("label") }, { items: now.schema("password") }, conversion);
  const sides = { [OLD]: { ...old, hidden: "label" }, [NEW]: { ...now, hidden: "password" } };
  const counts = { written: 0, refused: 0 };

  const property = fc.property(fc.array(step, { minLength: 3, maxLength: 10, size: "max" }), (steps) => {
    let [model, lastId] = [[], 0];
    let stored = { values: { _version: OLD, items: old.write([]) } };
    const nameOf = (item) => (old.hasKeys ? item.key : item.host);
    for (const { through, storeAs, actions } of steps) {
      const side = sides[through];
      const order = side.read(converter.read(stored, through).items).map(nameOf);
      const items = order.map((name) => ({ ...model.find((item) => nameOf(item) === name) }));
      for (const action of actions) act(items, action, { ...side, nextId: () => ++lastId });
      const visible = items.map(({ key, host, port, [side.hidden]: own }) => ({
        key,
        host,
        port,
        ...(own && { [side.hidden]: own }),
      }));

      const spec = { items: side.write(visible) };
      const result = unlessItemsAreUnclear(() =>
        converter.write({ spec, version: through, previous: stored, storeAs }),
      );
      // Without a key, an item in the place of a removed one cannot be told from an edit of it.
      const kinds = new Set(actions.map(([action]) => action));
      const mayReplace = !side.hasKeys && kinds.has("remove") && (kinds.has("add") || actions.length > order.length);
      counts[result ? "written" : "refused"]++;
      if (result === undefined) expect(side.hasKeys || actions.length === 1).toBe(false);
      if (result === undefined || mayReplace) continue;
      [stored, model] = [result.stored, items];

      for (const [version, { read, hidden }] of Object.entries(sides)) {
        const shown = read(converter.read(stored, version).items).map((item) => [
          nameOf(item),
          item.port,
          item[hidden],
        ]);
        const expected = model.map((item) => [nameOf(item), item.port, item[hidden]]);
        if (old.hasKeys) expect(shown.sort()).toStrictEqual(expected.sort());
        else expect(shown).toStrictEqual(isReversed && version !== through ? expected.reverse() : expected);
      }
    }
  });
  fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 100) });
  expect(counts.refused).toBeLessThan(counts.written / 10);
});
