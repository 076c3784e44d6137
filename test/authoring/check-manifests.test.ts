import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { RenderComparison } from "../../src/authoring/check/against/render-comparison.js";
import { explore } from "../../src/authoring/check/generate/explore.js";
import { findStart } from "../../src/authoring/check/generate/find-start.js";
import { PlainValues } from "../../src/authoring/check/generate/plain-values.js";
import { Random } from "../../src/authoring/check/generate/random.js";
import { compileStructuralSchema } from "../../src/schema/index.js";
import { describeWith } from "../support/programs.js";
import { cozyschema } from "../support/run.js";
import { chartFile, commitAll, object, scratchPackage, versionFile, withHelm, write } from "./packages.js";

const [string, boolean] = [{ type: "string" }, { type: "boolean" }];

describe("the search for values that a chart takes", () => {
  const presets = Array.from({ length: 30 }, (_, index) => `p${index}`);
  const schema = object({
    preset: { ...string, enum: presets },
    backup: object({ enabled: boolean, bucket: string }),
    legacy: boolean,
    ports: { type: "object", additionalProperties: { type: "integer" } },
  });
  async function search(source, takes) {
    const plain = new PlainValues(compileStructuralSchema(source, { dialect: "helm" }), { ports: { http: 80 } });
    const taken = [];
    const tryValues = async (values) => (takes(values) ? void taken.push(values) : "host is required");
    return { taken, ...(await explore({ plain, random: new Random(1), known: [], maxTries: 160, tryValues })) };
  }

  test("reaches every enum member, a switch that needs its neighbour, a partial map and a null", async () => {
    const { taken, untried } = await search(
      schema,
      ({ backup, legacy }) => !legacy && (!backup?.enabled || !!backup.bucket),
    );
    expect(untried).toEqual([{ path: ["legacy"], value: true }]);
    expect(new Set(taken.map(({ preset }) => preset))).toEqual(new Set([undefined, ...presets]));
    expect(taken.some(({ backup }) => backup?.enabled)).toBe(true);
    expect(taken.some(({ ports }) => ports?.amy)).toBe(true);
    expect(taken.some(({ ports }) => ports?.http === null)).toBe(true);
  });

  test("sets each switch with each other one, and with that one left unset", async () => {
    const names = ["a", "b", "c", "d", "e"];
    const usual = (name) => name === "c";
    const source = object(Object.fromEntries(names.map((name) => [name, { ...boolean, default: usual(name) }])));
    const { taken } = await search(source, () => true);
    for (const [one, other] of names.flatMap((one) =>
      names.filter((name) => name !== one).map((name) => [one, name]),
    )) {
      const others = taken.filter((values) => values[one] === !usual(one)).map((values) => values[other]);
      expect(others).toEqual(expect.arrayContaining([undefined, !usual(other)]));
    }
  });

  test("sets a field while its switch is off, and without its neighbour", async () => {
    const source = object({ on: boolean, up: { ...boolean, default: true }, a: string, b: string, c: string });
    const { taken } = await search(source, () => true);
    expect(taken.some(({ on, up, a }) => a && on === undefined && up === undefined)).toBe(true);
    expect(taken.some(({ up, a }) => a && up === false)).toBe(true);
    for (const [one, other] of ["ab", "ac", "ba", "bc", "ca", "cb"])
      expect(taken.some((values) => values.on && values[one] && !(other in values))).toBe(true);
  });

  test("gives a list in both orders, and a name that Kubernetes would refuse", async () => {
    const source = object({ hosts: { type: "array", items: string }, users: schema.properties.ports });
    const { taken } = await search(source, () => true);
    expect(taken.map(({ hosts }) => hosts?.join())).toEqual(expect.arrayContaining(["amy,bob", "bob,amy"]));
    expect(taken.some(({ users = {} }) => Object.keys(users).some((name) => /_[A-Z]/.test(name)))).toBe(true);
  });

  test("reaches a switch that needs a field, and excludes another switch", async () => {
    const source = object({ shared: boolean, restore: boolean, key: string });
    const { untried } = await search(source, ({ shared, restore, key }) => !restore || (!shared && !!key));
    expect(untried).toEqual([]);
  });

  test("names the fields that the chart never took", async () => {
    const disks = { type: "array", items: object({ name: string, boot: boolean }) };
    const source = object({ disks, tls: object({ issuer: string, secret: string }) });
    const { unset, untried } = await search(source, ({ disks, tls }) => !disks && tls?.issuer === undefined);
    expect({ unset, untried }).toEqual({ unset: [["disks"], ["tls", "issuer"]], untried: [] });
  });

  test("follows a chart's failures from one to the next", async () => {
    const source = object({
      type: { ...string, default: "u1" },
      resources: object({ cpu: string, memory: string }),
      other: string,
    });
    const attempt = async ({ type = "u1", resources }) => {
      if (type !== "") return `vm.yaml:1:1: type ${type} is not in the cluster`;
      return resources?.cpu && resources.memory ? undefined : "vm.yaml:2:1: set type or resources (cpu, memory)";
    };
    const start = await findStart(new PlainValues(compileStructuralSchema(source, { dialect: "helm" }), {}), attempt);
    expect(start).toEqual({
      type: "",
      resources: { cpu: expect.stringMatching(/^\d$/), memory: expect.stringMatching(/Gi$/) },
    });
  });

  test("finds a start where the defaults fail, and knows when a schema allows no more", async () => {
    const { taken, isExhausted } = await search(object({ host: string }), ({ host }) => !!host);
    expect([taken.length, isExhausted]).toEqual([2, true]);
  });
});

describe("a comparison of renders", () => {
  const manifest = (kind, body) => ({ manifests: JSON.stringify({ kind, metadata: { name: "a" }, ...body }) });

  test("shows the items of a list that differ", async () => {
    const args = Array.from({ length: 12 }, (_, index) => `--some-long-option-${index}=true`);
    const verdict = await new RenderComparison().compare(
      async () => manifest("Pod", { args }),
      async () => manifest("Pod", { args: [...args, "--new-flag"] }),
    );
    expect(verdict.details).toEqual(["Pod/a args:", expect.stringMatching(/^ {2}\+ .*--new-flag/)]);
  });

  test("needs only two renders of each chart to see that a key is random", async () => {
    const random = new Random(1);
    const line = () => btoa(Array.from({ length: 48 }, () => String.fromCharCode(random.below(256))).join(""));
    let renders = 0;
    const render = async () => {
      renders++;
      const body = Array.from({ length: 26 }, line).join("\n");
      return manifest("Secret", { data: { key: btoa(`-----BEGIN RSA KEY-----\n${body}\n-----END RSA KEY-----`) } });
    };
    expect([(await new RenderComparison().compare(render, render)).kind, renders]).toEqual(["same", 4]);
  });

  test.each([
    ["db", "same"],
    ["pg", "different"],
  ])("sees through base64, and shows no data of a Secret: %s is %s", async (host, kind) => {
    const random = new Random(1);
    const secret = (name) => async () =>
      manifest("Secret", { data: { url: btoa(`${random.below(1e9)}@${name}/${random.below(1e9)}`) } });
    const verdict = await new RenderComparison().compare(secret("db"), secret(host));
    expect(verdict).toMatchObject({ kind, ...(kind === "different" && { details: ["Secret/a data.url is changed"] }) });
  });
});

describeWith(["helm"], "the manifest proof", () => {
  const configMap = (text) =>
    `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: main}\ndata:\n  text: |\n    ${text}\n`;
  async function changed({ properties, values = "", before, after }, ...flags) {
    const dir = scratchPackage({
      "Chart.yaml": chartFile(),
      "values.yaml": values,
      "api/v1alpha1.yaml": versionFile("v1alpha1", object(properties), { storage: true }),
      "templates/a.yaml": configMap(before),
    });
    await commitAll(dir);
    write(dir, { "templates/a.yaml": configMap(after) });
    const { code, stdout } = await cozyschema(["check", dir, "--against=HEAD", "-o=json", ...flags], {
      env: withHelm(),
    });
    const report = JSON.parse(stdout);
    return { code, ...report, findings: report.findings.filter(({ rule }) => rule === "manifests") };
  }

  test("finds and shrinks a difference that no sample shows, below an unordered line", async () => {
    const text = (test) =>
      `{{ keys .Values.users | join " " }}\n    {{- range $name, $user := .Values.users }}\n    {{ $name }} {{ ${test} }}{{ end }}`;
    const users = { type: "object", default: {}, additionalProperties: object({ admin: boolean, shell: string }) };
    const { code, findings } = await changed(
      {
        properties: { users, other: boolean },
        values: "users: {}\n",
        before: text("not (not $user.admin)"),
        after: text("false"),
      },
      "--renders=5",
    );
    expect(code).toBe(1);
    expect(findings).toMatchObject([{ details: ["ConfigMap/main data.text:", "  - bob true", "  + bob false"] }]);
    expect(findings[0].input).toEqual({ users: { bob: { admin: true } } });
  });

  test("counts what it compared, and lists what is random", async () => {
    const text = "{{ .Values.on }} {{ randAlphaNum 9 }}";
    const { code, manifests } = await changed({ properties: { up: boolean }, before: text, after: text });
    expect([code, manifests]).toMatchObject([
      0,
      { compared: 3, isExhausted: true, random: ["ConfigMap/main data.text"] },
    ]);
  });

  test("names what it never compared, also among several packages", async () => {
    const dir = scratchPackage({
      "Chart.yaml": chartFile(),
      "values.yaml": "",
      "api/v1alpha1.yaml": versionFile("v1alpha1", object({ disk: string }), { storage: true }),
      "templates/a.yaml": configMap('{{ if hasKey .Values "disk" }}{{ fail "no such disk" }}{{ end }}'),
    });
    await commitAll(dirname(dir));
    for (const folder of [dir, dirname(dir)]) {
      const { stdout } = await cozyschema(["check", folder, "--against=HEAD"], { env: withHelm() });
      expect(stdout).toContain("\n    in no input that rendered: disk\n");
    }
  });

  test.each([
    ["a template that has changed", "{{ .Values.disks }}", ["disk"]],
    ["only a template that is the same", "{{ .Values.disk }}", []],
  ])("a field that the old chart always refuses is read by %s", async (_, read, fields) => {
    const refusal = '{{ if hasKey .Values "disk" }}{{ fail "no such disk" }}{{ end }}';
    const { findings } = await changed({
      properties: { disk: string },
      before: refusal + "{{ .Values.disk }}",
      after: refusal + read,
    });
    expect(findings.filter(({ message }) => message.includes("never compared")).map(({ field }) => field)).toEqual(
      fields,
    );
  });

  test("fails if it compared nothing, and says what to pass", async () => {
    const { code, findings } = await changed({ properties: {}, before: "{{ .Values._site.host }}", after: "x" });
    expect(code).toBe(1);
    expect(findings).toMatchObject([{ severity: "error", message: expect.stringContaining("nothing was compared") }]);
    expect(findings[0].details.at(-1)).toMatch(/platform value _site: pass it with -f/);
  });
});
