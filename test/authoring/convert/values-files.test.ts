import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { convertText } from "../../../src/authoring/convert/convert-text.js";
import { readIdentity } from "../../../src/authoring/convert/open-chart.js";
import { convertLayers } from "../../../src/authoring/convert/values/layers.js";
import { formatYaml } from "../../../src/authoring/files/format-yaml.js";
import { openPackage } from "../../../src/definitions/package.js";
import { describeWith } from "../../support/programs.js";
import { chartFile, write } from "../packages.js";
import { shopFolder } from "./shop.js";

describe("the version", () => {
  test.each([
    ["an old key", "size: 2Gi\n", "disk: 2Gi\n"],
    ["an old shape", "ports: {http: {port: 81}}\n", "ports:\n  - name: http\n    port: 81\n"],
    ["a new key", "disk: 2Gi\n", "disk: 2Gi\n"],
    ["nothing, where it does not matter", "replicas: 3\nextra: {a: 1}\n", "replicas: 3\nextra: {a: 1}\n"],
  ])("is told from %s, and a second run changes nothing", async (_, text, converted) => {
    const shop = shopFolder({ "v.yaml": text });
    expect((await shop.convert("v.yaml --in-place")).code).toBe(0);
    expect(formatYaml(shop.values("v.yaml"))).toBe(formatYaml(shopFolder({ v: converted }).values("v")));
    const once = shop.now();
    for (const flags of ["--in-place", "--in-place --from v1alpha1"]) {
      expect(await shop.convert(`v.yaml ${flags}`)).toMatchObject({ code: 0, stdout: "" });
    }
    expect(shop.now()).toEqual(once);
  });

  test("is asked for, and then written, where the same value means something else", async () => {
    const shop = shopFolder({ "v.yaml": "timeout: 30\n", "other.yaml": "size: 2Gi\n" }, { milliseconds: true });
    expect(await shop.convert("v.yaml --in-place")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--from"),
    });
    for (let run = 0; run < 2; run++) {
      expect((await shop.convert("v.yaml other.yaml --in-place --from v1alpha1")).code).toBe(0);
      expect(shop.values("v.yaml")).toEqual({ _version: "v1", timeout: 30000 });
      expect(shop.values("other.yaml")).toEqual({ disk: "2Gi" });
    }
  });

  test("is told from an object whose fields were moved one by one", async () => {
    const shop = shopFolder({ "v.yaml": "limits:\n  cpu: 1m\n" });
    const rules = ["cpu", "memory"].map((key) => `- {move: limits.${key}, to: ceilings.${key}}`).join("\n      ");
    const file = "shop/api/v1alpha1.yaml";
    write(shop.cwd, { [file]: shop.read(file).replace(/- move: limits\n +to: ceilings/, rules) });
    expect(shop.read(file)).toContain("ceilings.cpu");
    for (let run = 0; run < 2; run++) {
      expect(await shop.convert("v.yaml --in-place")).toMatchObject({ code: 0, stderr: "" });
      expect(shop.read("v.yaml")).toBe("ceilings:\n  cpu: 1m\n");
    }
  });

  test.each(["", " --from v1alpha1"])("cannot be both%s", async (flag) => {
    const shop = shopFolder({ "v.yaml": "size: 2Gi\ndisk: 3Gi\n" });
    const { code, stderr } = await shop.convert(`v.yaml --in-place${flag}`);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/v.yaml:2:1: .*disk .*as in v1\b/)]);
  });
});

describe("a preview", () => {
  const files = { "v.yaml": "# Mine.\nsize: 2Gi # Big.\n" };

  test("--sparse prints what --in-place would write", async () => {
    const shop = shopFolder(files);
    expect(await shop.convert("v.yaml --sparse")).toEqual({
      code: 0,
      stdout: "# Mine.\ndisk: 2Gi # Big.\n",
      stderr: "",
    });
    expect(shop.now()).toEqual(files);
  });

  test("--dry-run shows the diff", async () => {
    const shop = shopFolder(files);
    const { stdout } = await shop.convert("v.yaml --in-place --dry-run");
    expect(stdout).toBe("--- v.yaml\n+++ v.yaml\n@@ -1,2 +1,2 @@\n # Mine.\n-size: 2Gi # Big.\n+disk: 2Gi # Big.\n");
    expect(shop.now()).toEqual(files);
  });

  test("with neither has every default, and warns of a null that it fills in", async () => {
    const { stdout, stderr } = await shopFolder({ "v.yaml": "limits: {cpu: null}" }).convert("v.yaml");
    expect(stdout).toContain("replicas: 2");
    expect(stderr).toContain("the default of ceilings.cpu; --sparse keeps it");
  });
});

test("comments follow their fields, and one that cannot is shown", async () => {
  const text = "legacy: x # Ask Ada.\nports:\n  # Ours.\n  web:\n    port: 1 # One.\n  db:\n    port: 1 # Two.\n";
  const { stdout, stderr } = await shopFolder({ "v.yaml": text }).convert("v.yaml --sparse");
  expect(stdout).toBe(
    "ports:\n  - name: db\n    port: 1 # Two.\n  - name: http\n    port: 80\n  # Ours.\n  - name: web\n    port: 1 # One.\n",
  );
  expect(stderr).toContain("v.yaml:1:11: this comment has no place any more, and is dropped: # Ask Ada.");
});

describe("a placeholder", () => {
  test("moves like any value, whatever type its field has", async () => {
    const text = "replicas: ${N:=3}\ndebug: ${D}\nsize: ${S}Gi\nports:\n  http:\n    port: ${P}\n";
    const { stdout } = await shopFolder({ "v.yaml": text }).convert("v.yaml --sparse");
    expect(stdout).toBe("replicas: ${N:=3}\ndebug: ${D}\ndisk: ${S}Gi\nports:\n  - name: http\n    port: ${P}\n");
  });

  test.each(["timeout: ${T}", "ports: ${PORTS}"])(
    "in %s is refused, as the conversion needs its value",
    async (text) => {
      const shop = shopFolder({ "v.yaml": text }, { milliseconds: true });
      const { code, stderr } = await shop.convert("v.yaml --from v1alpha1 --in-place");
      expect([code, stderr]).toEqual([1, expect.stringMatching(/needs the real value of \w+, .*Flux's substitution/)]);
    },
  );
});

test("a text for tpl that reads a field which moves is named", async () => {
  const text = 'note: "{{ .Values.limits.cpu }} for {{ .Values.replicas }}"\n';
  expect(await shopFolder({ "v.yaml": text }).convert("v.yaml --sparse")).toEqual({
    code: 0,
    stdout: text,
    stderr: expect.stringMatching(
      /^warning: v.yaml:1:1: .* reads .Values.limits.cpu, which is ceilings.cpu in v1; edit it\n$/,
    ),
  });
});

test.each([
  ['index .Values "size"', ".Values.size, which is disk"],
  ['get $.Values.limits "cpu" | quote', ".Values.limits.cpu, which is ceilings.cpu"],
  ["(.Values.limits).cpu", ".Values.limits.cpu, which is ceilings.cpu"],
  ['dig "limits" "cpu" 1 .Values.AsMap', ".Values, whose fields change"],
  ["with .Values }}{{ .size }}{{ end", ".Values, whose fields change"],
  ['index .Values "replicas"', undefined],
  ['eq .Values.debug "size"', undefined],
])("a text for tpl with %s", async (action, reading) => {
  const { converter } = await openPackage(`${shopFolder({}).cwd}/shop`);
  const { remarks } = convertText(converter, `note: '{{ ${action} }}'\n`, { from: "v1alpha1", to: "v1" });
  expect(remarks.map(({ message }) => message)).toEqual(reading ? [expect.stringContaining(`reads ${reading}`)] : []);
});

test("a file that sops has encrypted as a whole is named", async () => {
  const shop = shopFolder({
    "v.yaml": '{"data": "ENC[AES256_GCM,data:AA]", "sops": {"mac": "ENC[AES256_GCM,data:BB]"}}',
  });
  expect((await shop.convert("v.yaml --in-place")).stderr).toMatch(/^warning: v.yaml:1:1: not converted: sops has/);
});

test("a sops file is refused if it would have to change", async () => {
  const sops = "replicas: ENC[AES256_GCM,data:AA,type:int]\nsops:\n  mac: ENC[AES256_GCM,data:BB]\n";
  const shop = shopFolder({ "old.yaml": `size: 2Gi\n${sops}`, "new.yaml": `disk: 2Gi\n${sops}` });
  const { code, stderr } = await shop.convert("old.yaml --in-place");
  expect([code, stderr]).toEqual([1, expect.stringMatching(/old.yaml:3:1: .*sops decrypt/)]);
  expect(await shop.convert("new.yaml --in-place")).toEqual({ code: 0, stdout: "", stderr: "" });
});

describe("an umbrella chart's values", () => {
  test("are converted under the chart's name, and nowhere else", async () => {
    const shop = shopFolder({ "v.yaml": "size: 9\nshop:\n  enabled: true\n  size: 2Gi # Big.\n" });
    await shop.convert("v.yaml --in-place");
    expect(shop.read("v.yaml")).toBe("size: 9\nshop:\n  enabled: true\n  disk: 2Gi # Big.\n");
  });

  test("are found under each alias of its Chart.yaml", async () => {
    const dependencies = "dependencies: [{name: shop, alias: a}, {name: shop, alias: b}, {name: other}]\n";
    const text = "a: {size: 1}\nb: {size: 2}\nother: {size: 3}\n".replace(/\d/g, "$&Gi");
    const shop = shopFolder({ "top/Chart.yaml": chartFile("top") + dependencies, "top/values.yaml": text });
    await shop.convert("top/values.yaml --in-place");
    expect(shop.values("top/values.yaml")).toEqual({ a: { disk: "1Gi" }, b: { disk: "2Gi" }, other: { size: "3Gi" } });
  });

  test.each(["top", "top/env/prod/values.yaml"])(
    "are found in a folder below the Chart.yaml, given %s",
    async (path) => {
      const shop = shopFolder({
        "top/Chart.yaml": `${chartFile("top")}dependencies: [{name: shop, alias: a}]\n`,
        "top/env/prod/values.yaml": "a: {size: 1Gi}\n",
      });
      await shop.convert(`${path} --in-place`);
      expect(shop.values("top/env/prod/values.yaml")).toEqual({ a: { disk: "1Gi" } });
    },
  );
});

test("global and the values of subcharts pass through a closed schema", async () => {
  const shop = shopFolder({ "v.yaml": "size: 2Gi\nglobal: {a: 1}\nsub: {size: 3}\n" });
  const closed = (name) => [name, shop.read(name).replace(/ *x-kubernetes-preserve.*\n/, "")];
  write(shop.cwd, Object.fromEntries(["shop/api/v1.yaml", "shop/api/v1alpha1.yaml"].map(closed)));
  write(shop.cwd, { "shop/charts/sub/Chart.yaml": chartFile("sub") });
  expect((await shop.convert("v.yaml --sparse")).stdout).toBe("disk: 2Gi\nglobal: {a: 1}\nsub: {size: 3}\n");
});

test("without --layered, what would spoil a stack of files is a warning", async () => {
  const files = { "base.yaml": "size: 2Gi\nports: {db: {port: 1}}\n", "prod.yaml": "limits: {cpu: 1m}\n" };
  const { stderr } = await shopFolder(files, { disk: "5Gi" }).convert("base.yaml prod.yaml --in-place");
  expect(stderr).toMatch(
    /base.yaml:2:1: ports is now a list.*--layered\n.*prod.yaml:1:1: this now sets disk.*--layered/,
  );
});

test("convertText does the same on a text", async () => {
  const { converter } = await openPackage(`${shopFolder({}).cwd}/shop`);
  expect(convertText(converter, "size: 2Gi # Big.\n", { to: "v1" })).toEqual({
    text: "disk: 2Gi # Big.\n",
    remarks: [],
  });
  expect(convertText(converter, "size: 2\n", { to: "v1" })).toMatchObject({
    text: undefined,
    remarks: [{ severity: "error" }],
  });
});

describeWith(["helm"], "the chart gets the same", () => {
  test.each([
    ["a null that deletes a default", ["limits: {cpu: null} # None.\n"]],
    ["a map that Helm merges", ["ports: {db: {port: 1}}\n"]],
    ["a default entry that is deleted", ["ports: {http: null, db: {port: 1}}\n"]],
    ["a default that has changed", ["replicas: 3\n"]],
    ["layers", ["size: 2Gi\nports: {admin: {port: 81}}\n", "ports: {http: {port: 8080}}\n", "replicas: 2\n"]],
    ["the documents of one file", ["size: 2Gi\nports: {admin: {port: 81}}\n---\nports: {http: null}\n"]],
  ])("with %s", async (_, texts) => {
    const names = texts.map((_text, index) => `${index}.yaml`);
    const shop = shopFolder(Object.fromEntries(names.map((name, index) => [name, texts[index]])), { disk: "5Gi" });
    const flags = names.flatMap((name) => ["-f", name]);
    const before = await shop.got("old", ...flags);
    expect(await shop.convert(`${names.join(" ")} --layered --from v1alpha1 --in-place`)).toMatchObject({ code: 0 });
    expect(await shop.got("shop", ...flags)).toEqual(before);
    expect(shop.read(names.at(-1)).includes("replicas")).toBe(texts.at(-1).includes("replicas"));
  });

  test("with generated layers", async () => {
    const shop = shopFolder({}, { disk: "5Gi" });
    const pkg = await openPackage(`${shop.cwd}/shop`);
    const conversion = { ...pkg, identity: await readIdentity(pkg), from: "v1alpha1", to: "v1", isSparse: true };
    const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
    const entry = some({ port: fc.constantFrom(1, 2), token: fc.constant("t") });
    const layer = some({
      size: fc.constantFrom("1Gi", "5Gi"),
      limits: some({ cpu: fc.constantFrom(null, "1m"), memory: fc.constantFrom(null, "64Mi") }),
      ports: some({ http: fc.option(entry), db: entry }),
    });
    const got = (chart, layers) => {
      write(shop.cwd, Object.fromEntries(layers.map((values, index) => [`${index}.yaml`, formatYaml(values)])));
      return shop.got(chart, ...layers.flatMap((_, index) => ["-f", `${index}.yaml`]));
    };
    await fc.assert(
      fc.asyncProperty(fc.array(layer, { minLength: 2, maxLength: 3 }), async (layers) => {
        const converted = convertLayers(layers, conversion).map(({ values }) => values);
        expect(await got("shop", converted)).toEqual(await got("old", layers));
      }),
      { seed: 1, numRuns: 20 },
    );
  });
});
