import { join } from "node:path";
import { expect, test } from "vitest";
import { hypervisor, integer, list, map, object, open, resource, text, union } from "../schema/cases.js";
import { repository, scratchFolder } from "../support/files.js";
import { cozyschema, run } from "../support/run.js";

const version = (spec) =>
  JSON.stringify({ apiVersion: "cozystack.io/v1", kind: "ApplicationSchema", metadata: { name: "my-app" }, spec });

const schema = object(
  {
    name: { ...text, description: 'Ends a comment: */ export const injected = 1; /*\n@ts-expect-error\u2028"' },
    size: { "x-kubernetes-int-or-string": true, default: "*/" },
    mode: { ...text, enum: ["a", 'b"\n'] },
    ports: list({ ...integer, nullable: true }),
    users: map(object({ admin: { type: "boolean" } })),
    free: { type: "object" },
    empty: object({}),
    extra: object({ a: integer }, open),
    template: resource,
    "odd key": object({ a: text }),
    oddKey: object({ b: integer }),
    source: union({ url: text, "git-repo": object({ ref: text }) }),
  },
  { required: ["name", "size"] },
);
const files = {
  "api/v1.yaml": version({ version: "v1", served: true, storage: true, schema }),
  "api/v1alpha1.yaml": version({
    version: "v1alpha1",
    served: true,
    storage: false,
    legacyDefault: true,
    deprecated: true,
    deprecationWarning: "Use v1.",
    schema: object({ name: text }),
  }),
};

const app = (fields) => `({ name: "a", ${fields} }) satisfies MyAppV1;`;
const right = [
  "({}) satisfies MyAppV1alpha1;",
  app(""),
  app('size: 1, mode: "b\\"\\n", ports: [1, null], users: { ann: { admin: true } }, free: { a: [1] }, empty: {}'),
  app('size: "1Gi", extra: { a: 1, b: "" }, "odd key": { a: "" }, oddKey: { b: 1 }, source: { "git-repo": {} }'),
  app('template: { apiVersion: "v1", kind: "Pod", spec: {} }'),
  '({ spec: { groups: [{ trait: { name: "a" } }, { aggregate: { name: "b", uuid: "c" } }] } }) satisfies HypervisorV1;',
  "(group.trait ? group.trait.name : group.aggregate.uuid) satisfies string;",
  "getAggregates(host.spec?.groups)[0].uuid satisfies string;",
  'hasTrait([{ trait: { name: "a" } }, { zone: { name: "b" } }], "a") satisfies boolean;',
  'getMembers(host.spec?.groups, "aggregate")[0].uuid satisfies string;',
];
const wrong = [
  "({}) satisfies MyAppV1;",
  "({ size: 1 }) satisfies MyAppV1alpha1;",
  app("size: true"),
  app('mode: "c"'),
  app('ports: ["1"]'),
  app('users: { ann: { admin: "yes" } }'),
  app("empty: { a: 1 }"),
  app('extra: { a: "" }'),
  app("template: {}"),
  app('oddKey: { a: "" }'),
  app("source: {}"),
  app('source: { url: "", "git-repo": {} }'),
  "group.trait.name;",
  'getMembers(host.spec?.groups, "zone");',
  'getMembers(host.spec?.groups, "trait")[0].uuid;',
  "getTraits([{ trait: { name: 1 } }]);",
];

test("tsc accepts right uses of the types and rejects each wrong one", async () => {
  const [mine, example] = await Promise.all(
    [scratchFolder(files), join(repository, "examples/hypervisor")].map((dir) => cozyschema(["types", dir])),
  );
  expect([mine, example]).toMatchObject([
    { code: 0, stderr: "" },
    { code: 0, stderr: "" },
  ]);
  const prelude = [
    'import type { MyAppV1, MyAppV1alpha1 } from "./app.js";',
    'import type { HypervisorV1, HypervisorV1SpecGroupsItem } from "./hypervisor.js";',
    `import { getAggregates, getMembers, getTraits, hasTrait } from ${JSON.stringify(join(repository, "dist/schema/index.js"))};`,
    "declare const host: HypervisorV1, group: HypervisorV1SpecGroupsItem;",
  ];
  const cwd = scratchFolder({
    "app.ts": mine.stdout,
    "hypervisor.ts": example.stdout,
    "uses.ts": [...prelude, ...right, ...wrong].join("\n"),
  });
  const flags = ["--strict", "--noEmit", "--skipLibCheck", "--lib", "es2023", "--module", "preserve", "uses.ts"];
  const { stdout } = await run(process.execPath, [join(repository, "node_modules/typescript/bin/tsc"), ...flags], {
    cwd,
  });
  const places = new Set([...stdout.matchAll(/^(.*\(\d+),\d+\): error/gm)].map(([, place]) => place));
  expect([...places], stdout).toEqual(wrong.map((_, i) => `uses.ts(${prelude.length + right.length + i + 1}`));

  expect(mine.stdout).toContain("/** @deprecated Use v1. */\nexport interface MyAppV1alpha1 {");
  expect(example.stdout).toContain(`/** ${hypervisor.description} */\nexport interface HypervisorV1 {`);
  expect(example.stdout).toContain("  /** The aggregate's RFC 4122 UUID. */\n  uuid: string;");
});

test("a folder that is no package is an error", async () => {
  const { code, stdout, stderr } = await cozyschema(["types", scratchFolder()]);
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  expect(stderr).toContain("api");
});
