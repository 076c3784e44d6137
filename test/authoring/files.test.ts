import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { editDocuments, editYaml } from "../../src/authoring/files/edit-yaml.js";
import { formatYaml } from "../../src/authoring/files/format-yaml.js";
import { readTextFile } from "../../src/definitions/text-file.js";
import { writeFiles } from "../../src/authoring/files/write-files.js";
import { isEqual } from "../../src/values/value.js";
import { parseValues } from "../../src/values/yaml/index.js";
import { scratchFolder } from "../support/files.js";

describe("editYaml", () => {
  test.each([
    ["no change", "a:   no # x\n\n\nb: [ 1,2 ]", { a: false, b: [1, 2] }, "a:   no # x\n\n\nb: [ 1,2 ]"],
    ["a scalar keeps its comment and quotes", "a:  'x' # why\nb: 1\n", { a: "z", b: 1 }, "a:  'z' # why\nb: 1\n"],
    ["a new key follows its neighbour", "a: 1 # a\n# b\nb: 2\n", { a: 1, c: 3, b: 2 }, "a: 1 # a\nc: 3\n# b\nb: 2\n"],
    ["a removed key leaves other comments", "# top\na: 1\n# b\nb: 2\nc: 3 # c\n", { b: 2 }, "# top\n# b\nb: 2\n"],
    ["a map becomes a list", "u: # who\n  x: {}\nb: 2\n", { u: [{ n: "x" }], b: 2 }, 'u: # who\n  - "n": x\nb: 2\n'],
    ["an empty map fills up", "u: {} # who\n", { u: { a: 1 } }, "u: # who\n  a: 1\n"],
    ["a map empties", "u:\n  a: 1\nb: 2\n", { u: {}, b: 2 }, "u: {}\nb: 2\n"],
    ["the first key of an item goes", "l:\n- a: 1\n  b: 2\n", { l: [{ b: 2 }] }, "l:\n- b: 2\n"],
    ["an item goes", "l:\n- a # 1\n- b\n- c # 3\n", { l: ["a", "c"] }, "l:\n- a # 1\n- c # 3\n"],
    ["an item is added", "l:\n- a # 1\n- c # 3\n", { l: ["a", "b", "c"] }, "l:\n- a # 1\n- b\n- c # 3\n"],
    ["a block stays a block", "a: |-\n  x\n\nb: 1\n", { a: "z", b: 1 }, "a: |-\n  z\n\nb: 1\n"],
    ["CRLF", "a:\r\n  b: 1\r\n", { a: { b: 1, c: ["x"] } }, "a:\r\n  b: 1\r\n  c:\r\n    - x\r\n"],
    ["CR alone", "a:\r  b: 1\r", { a: { b: 1, c: ["x"] } }, "a:\r  b: 1\r  c:\r    - x\r"],
    ["a block that keeps its blank lines", "a: |+\n  x\n\n", { a: "x\n\n", b: 1 }, "a: |+\n  x\n\nb: 1\n"],
    ["a tag goes with its value", "a: !!str 1\n", { a: 2 }, "a: 2\n"],
    ["text that only Helm reads", 'a: "x\ny"\nb: 1\n', { a: "x y", b: 2 }, 'a: "x\ny"\nb: 2\n'],
    ["brackets", "a: { b: 1,  c: x }\n", { a: { b: 2, c: "x" } }, "a: { b: 2,  c: x }\n"],
    ["quotes in brackets", 'a: [["b", "c"]]\n', { a: [["b", "d"]] }, 'a: [["b", "d"]]\n'],
    ["a new item in brackets", "a: [['b'], 1]\n", { a: [["b"], 1, ["c"]] }, "a: [['b'], 1, ['c']]\n"],
    ["a new item among mixed quotes", 'a: ["1", b]\n', { a: ["1", "b", "c"] }, 'a: ["1", b, c]\n'],
    ["a new item below quotes", 'a:\n- "b"\n', { a: ["b", "c"] }, 'a:\n- "b"\n- "c"\n'],
    ["a new item below brackets", 'a:\n- ["b"]\n', { a: [["b"], ["c"]] }, 'a:\n- ["b"]\n- ["c"]\n'],
    ["JSON stays JSON", '{\n  "a": 1\n}\n', { a: 1, b: "x" }, '{\n  "a": 1,\n  "b": "x"\n}\n'],
    ["only comments", "# nothing yet", { a: 1 }, "# nothing yet\na: 1\n"],
    ["keys as Helm reads them", "no: 1\nb: 1\n", { false: 2, b: 1 }, "no: 2\nb: 1\n"],
    ["an alias keeps its value", "a: &x 1\nb: *x # b\n", { a: 2, b: 1 }, "a: &x 2\nb: 1 # b\n"],
    [
      "a merge is overridden",
      "a: &x {k: 1}\nb:\n  <<: *x\n",
      { a: { k: 1 }, b: { k: 2 } },
      "a: &x {k: 1}\nb:\n  <<: *x\n  k: 2\n",
    ],
  ])("%s", (_rule, text, value, expected) => {
    expect(editYaml(text, () => value)).toBe(expected);
  });

  test("edits each document on its own", () => {
    const text = "# one\n---\na: 1\n---\n# empty\n---\nb:   1\n---\n# last\na: 2\n";
    const edited = editYaml(text, (document) => (document?.a ? { a: document.a * 10 } : document));
    expect(edited).toBe(text.replace("a: 1", "a: 10").replace("a: 2", "a: 20"));
  });

  test("names the line of a syntax error", () => {
    expect(() => editYaml("a: 1\nb: [\n", (document) => document, "f.yaml")).toThrow(/^f\.yaml:\d/);
  });

  test("turns any values into any others", () => {
    const awkward = [
      "a",
      "b",
      "no",
      "010",
      "0o7",
      "1e3",
      "<<",
      "=",
      "",
      "~",
      "a: b",
      "- x",
      "#",
      "x\n",
      "x\ny",
      " x\n",
    ];
    const text = fc.constantFrom(
      ...awkward,
      "x\n\n",
      "\u0085",
      "\u2028",
      "__proto__",
      '{"a":1}',
      "a,b",
      "?",
      ".inf",
      "---",
    );
    const { map } = fc.letrec((tie) => ({
      value: fc.oneof({ maxDepth: 3 }, fc.constantFrom(null, true, 0, 1.5, 2n ** 60n), text, tie("list"), tie("map")),
      list: fc.array(tie("value"), { maxLength: 3 }),
      map: fc.array(fc.tuple(text, tie("value")), { maxLength: 4 }).map(Object.fromEntries),
    }));
    fc.assert(
      fc.property(map, map, fc.boolean(), fc.boolean(), (before, changes, flow, indentLists) => {
        const source = formatYaml(before, { flow, indentLists });
        const after = Object.fromEntries([...Object.entries(before).slice(1), ...Object.entries(changes)]);
        return isEqual(parseValues(source), before) && isEqual(parseValues(editYaml(source, () => after)), after);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe("writeFiles", () => {
  test("writes, removes, keeps modes and follows links", async () => {
    const folder = scratchFolder({ real: "old", gone: "old" });
    chmodSync(join(folder, "real"), 0o640);
    symlinkSync("real", join(folder, "link"));
    await writeFiles([
      { path: join(folder, "link"), content: "new" },
      { path: join(folder, "gone"), content: undefined },
      { path: join(folder, "a/b"), content: "made" },
    ]);
    expect(readdirSync(folder, { recursive: true }).sort()).toEqual(["a", "a/b", "link", "real"]);
    expect(readFileSync(join(folder, "real"), "utf8")).toBe("new");
    expect(statSync(join(folder, "real")).mode & 0o777).toBe(0o640);
    expect(lstatSync(join(folder, "link")).isSymbolicLink()).toBe(true);
  });

  test.each([
    ["while staging", ["kept", "new/file", "kept/under-a-file"]],
    ["after some files are in place", ["kept", "other", "new", "new/file"]],
  ])("changes nothing when it fails %s", async (_when, paths) => {
    const folder = scratchFolder({ kept: "old" });
    const changes = paths.map((path) => ({ path: join(folder, path), content: "new" }));
    await expect(writeFiles(changes)).rejects.toThrow("no file was changed");
    expect(readdirSync(folder)).toEqual(["kept"]);
    expect(readFileSync(join(folder, "kept"), "utf8")).toBe("old");
  });
});

test.each([
  ["UTF-8", (text) => Buffer.from(text)],
  ["UTF-8 with a mark", (text) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16LE", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["UTF-16BE", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
])("a file in %s is written back in it", async (_name, encode) => {
  const file = await readTextFile(join(scratchFolder({ f: encode("a: é\n") }), "f"));
  expect(file.text).toBe("a: é\n");
  expect(file.encode("b: ü\n")).toEqual(encode("b: ü\n"));
});

describe("comments follow", () => {
  /** Moves what is at or below each key of `table`, whose paths are written with dots. */
  const movesOf = (table) => (path) => {
    const text = path.join(".");
    const from = Object.keys(table).find((key) => text === key || text.startsWith(`${key}.`));
    if (from === undefined) return path;
    const to = table[from] && table[from] + text.slice(from.length);
    return to?.split(".").map((step) => (/^\d+$/.test(step) ? Number(step) : step));
  };

  test.each([
    [
      "a renamed key, which keeps its place",
      "a: [1]  # a\nb: 2\n",
      { a: "c" },
      { b: 2, c: [1] },
      "c: [1]  # a\nb: 2\n",
    ],
    [
      "a value into a new object",
      "a: 1\n# Disk.\nsize: 5Gi # Big.\nb: 2\n",
      { size: "disk.size" },
      { a: 1, b: 2, disk: { size: "5Gi" } },
      "a: 1\ndisk:\n  # Disk.\n  size: 5Gi # Big.\nb: 2\n",
    ],
    [
      "a value that changes on its way",
      "# yaml-language-server: x\n# Wait.\nseconds: 2 # Short.\nnet:\n  a: 1\n",
      { seconds: "net.ms" },
      { net: { a: 1, ms: 2000 } },
      "# yaml-language-server: x\nnet:\n  a: 1\n  # Wait.\n  ms: 2000 # Short.\n",
    ],
    [
      "the entries of a map into a list",
      "users: # All.\n  # Boss.\n  ada:\n    role: admin # Trusted.\n\n  # eve: {}\n\n  bob: {} # New.\n",
      { "users.ada": "users.0", "users.bob": "users.1" },
      { users: [{ name: "ada", role: "admin" }, { name: "bob" }] },
      "users: # All.\n  # Boss.\n  - name: ada\n    role: admin # Trusted.\n  # eve: {}\n  - name: bob # New.\n",
    ],
    [
      "the items of a list into a map",
      "users:\r\n  # Boss.\r\n  - role: admin # Trusted.\r\n    name: ada\r\n",
      { "users.0": "users.ada" },
      { users: { ada: { role: "admin" } } },
      "users:\r\n  # Boss.\r\n  ada:\r\n    role: admin # Trusted.\r\n",
    ],
    [
      "their own field, not its twin",
      "users:\n  bob:\n    role: a # Bob's.\n  ada:\n    role: a\n",
      { "users.ada": "users.0", "users.bob": "users.1" },
      { users: ["ada", "bob"].map((name) => ({ name, role: "a" })) },
      "users:\n  - name: ada\n    role: a\n  - name: bob\n    role: a # Bob's.\n",
    ],
  ])("%s", (_what, before, table, after, text) => {
    expect(editDocuments(before, () => ({ after, moves: movesOf(table) }))).toEqual({ text, droppedComments: [] });
  });

  test("or are reported when their field is gone", () => {
    const before = "a: 1 # Why.\nb: 1 # Why.\nc: 1 # Why.\n";
    expect(editDocuments(before, () => ({ after: { a: 1, c: 1 }, moves: movesOf({ b: undefined }) }))).toEqual({
      text: "a: 1 # Why.\nc: 1 # Why.\n",
      droppedComments: [before.indexOf("# Why.\nc")],
    });
  });
});
