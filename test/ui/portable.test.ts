import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { ValueGenerator } from "../../src/authoring/check/generate/generator.js";
import { hintsFor } from "../../src/authoring/check/generate/hints.js";
import { Random } from "../../src/authoring/check/generate/random.js";
import * as core from "../../src/core.js";
import { compileStructuralSchema } from "../../src/schema/index.js";
import * as forms from "../../src/view.js";
import { contentsOf, example, object, twoVersions, write } from "../authoring/packages.js";
import { conformancePath, readJsonLines, repository, scratchFolder } from "../support/files.js";
import { cozyschema } from "../support/run.js";
import { EVERY_SHAPE, EVERY_SHAPE_VIEW } from "../view/every-shape.js";
import { describeInBrowser, newPage } from "./browser.js";
import { SHOP, shop } from "./shop.js";

/** Runs in both places, from its source text, so it uses nothing but its arguments. */
function exercise({ parsePackage, parseJson, parseValues, stringifyJson, compileSchema }, { createForm }, inputText) {
  const input = parseJson(inputText);
  const results = [];
  const record = (work) => {
    try {
      results.push(stringifyJson(work()));
    } catch (error) {
      results.push(`${error.code}: ${error.message}`);
    }
  };
  for (const { files, from, to, specs } of input.packages) {
    const pkg = parsePackage(files);
    for (const spec of specs) {
      record(() => pkg.validate(spec, from));
      record(() => pkg.convert(spec, { from, to }));
      record(() => pkg.write(spec, from));
      record(() => pkg.read(pkg.write(spec, from), from));
    }
  }
  for (const text of input.yaml) record(() => parseValues(text));
  for (const { schema, values } of input.schemas) {
    for (const value of values) record(() => compileSchema(schema).admit(value));
  }
  for (const spec of input.form.specs) {
    const form = createForm({ schema: input.form.schema, view: input.form.view, variant: "tenant", spec });
    const { props, ...result } = form.evaluate({ ...form.initialData, replicas: "-1" });
    record(() => [result, JSON.stringify([props.schema, props.uiSchema, props.formData])]);
  }
  return results;
}

function generated(schema, count) {
  const compiled = compileStructuralSchema(schema, { dialect: "helm" });
  const generator = new ValueGenerator(compiled, hintsFor([], compiled.root, compiled.root), new Random(3));
  return Array.from({ length: count }, () => generator.next());
}

/** Functions that rest on bytes, hashes or a library, where the two hosts could differ. */
const PIPELINES = [
  "sha1sum",
  "sha256sum",
  "sha512sum",
  "b64enc",
  "b64enc | b64dec",
  "b32enc",
  "trunc 3 | b64enc",
  "urlquery",
  "abbrev 5",
  'regexFind "\\\\pL+"',
  "len | mulf 0.1 | toString",
  'dict "a" | toToml | fromToml | toToml',
];

function inputs() {
  const postgres = Object.fromEntries(
    Object.entries(contentsOf(example)).filter(([path]) => /^(api\/|values\.yaml)/.test(path)),
  );
  const text = { type: "string" };
  const functions = twoVersions({ text }, Object.fromEntries(PIPELINES.map((_, index) => [`f${index}`, text])), {
    to: PIPELINES.map((pipeline, index) => `f${index}: {{ .text | ${pipeline} }}`).join("\n"),
    from: "{}",
  });
  const specsOf = (version) => generated(core.parseValues(postgres[`api/${version}.yaml`]).spec.schema, 40);
  const schema = core.parseValues(EVERY_SHAPE);
  return core.stringifyJson({
    packages: [
      { files: postgres, from: "v1alpha1", to: "v1", specs: specsOf("v1alpha1") },
      { files: postgres, from: "v1", to: "v1alpha1", specs: specsOf("v1") },
      { files: functions, from: "v1alpha1", to: "v1", specs: generated(object({ text }, { required: ["text"] }), 40) },
    ],
    yaml: readJsonLines(conformancePath("yaml.jsonl")).map(({ yaml }) => yaml),
    schemas: readJsonLines(conformancePath("schemas.jsonl")).map(({ schema, cases = [] }) => {
      return { schema, values: cases.map(({ value = null }) => value) };
    }),
    form: { schema, view: core.parseValues(EVERY_SHAPE_VIEW), specs: generated(schema, 20) },
  });
}

/** Serves the browser's build under a policy that forbids `eval`, with a script that imports it. */
async function serveBuild() {
  const script = `import * as core from "./core.js"; import * as forms from "./view.js";
    try { Function(""); } catch { window.hasNoEval = true; }
    window.results = (${exercise})(core, forms, await (await fetch("input")).text());`;
  const input = inputs();
  const pages = { "": '<script type="module" src="run.js"></script>', "run.js": script, input, "favicon.ico": "" };
  const server = createServer(({ url }, response) => {
    const name = basename(url);
    const type = name.endsWith(".js") ? "text/javascript" : "text/html";
    response.writeHead(200, {
      "Content-Type": `${type}; charset=utf-8`,
      "Content-Security-Policy": "default-src 'self'",
    });
    response.end(pages[name] ?? readFileSync(join(repository, "dist/browser", name)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/`, input };
}

describeInBrowser("in a browser", () => {
  test("cozyschema/core and cozyschema/view give Node's results, with no eval", async () => {
    const [{ url, input }, page] = await Promise.all([serveBuild(), newPage()]);
    await page.goto(url);
    const inNode = exercise(core, forms, input);
    await expect.poll(() => page.evaluate(() => window.results?.length), { timeout: 90_000 }).toBeDefined();
    expect(await page.evaluate(() => window.results)).toEqual(inNode);
    expect(await page.evaluate(() => window.hasNoEval)).toBe(true);
    expect(inNode.filter((result) => result.includes('"f11":')).length).toBeGreaterThan(40);
  });

  test("the exported site converts as `convert --in-place` does, and asks for nothing but its own files", async () => {
    const dir = shop({ "api/v1.yaml": `# </script><script>alert(1)</script>\n${SHOP["api/v1.yaml"]}` });
    const site = scratchFolder();
    expect(await cozyschema(["ui", dir, "--export", site])).toMatchObject({ code: 0 });
    expect(Object.values(contentsOf(site)).join()).not.toContain("sample-secret");

    const page = await newPage();
    const requested = [];
    page.on("request", (request) => requested.push(basename(request.url())));
    await page.goto(pathToFileURL(join(site, "index.html")).href);
    const values = "# Production.\nsize: 5Gi # It grew.\nusers:\n  amy: { password: '007' }\n";
    await page.getByLabel("From").selectOption("v1alpha1");
    await page.getByLabel("Text of your file").fill("replicas: many\n");
    await page.getByRole("alert").getByText("replicas").waitFor();
    await page.getByLabel("Text of your file").fill(values);
    await page.getByRole("button", { name: "Download", disabled: false }).waitFor();

    const files = write(scratchFolder(), { "a.yaml": values, "b.yaml": values.replaceAll("\n", "\r\n") });
    const convert = (name) => cozyschema(["convert", dir, join(files, name), "--from=v1alpha1", "--in-place"]);
    await convert("a.yaml");
    expect(contentsOf(files)["a.yaml"]).toMatch(/# Production\.[^]*size: 5Gi # It grew\./);
    expect(await page.getByLabel("Converted text").inputValue()).toBe(contentsOf(files)["a.yaml"]);

    await page.getByLabel("Text of your file").fill("");
    // The result follows the text a moment later, and until then the button gives the earlier one.
    await page.getByRole("button", { name: "Download", disabled: true }).waitFor();
    await page.getByLabel("Open…").setInputFiles(join(files, "b.yaml"));
    const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Download").click()]);
    await convert("b.yaml");
    expect(readFileSync(await download.path(), "utf8")).toBe(contentsOf(files)["b.yaml"]);

    await page
      .getByLabel("Open…")
      .setInputFiles({ name: "c.yaml", mimeType: "text/yaml", buffer: Buffer.from([0xe9]) });
    await page.getByRole("alert").getByText("not valid UTF-8").waitFor();
    await page.getByRole("button", { name: "Download", disabled: true }).waitFor();
    expect(requested.sort()).toEqual(["cozyschema.css", "cozyschema.js", "index.html"]);
  });
});

test("an export replaces no page but its own", async () => {
  const site = scratchFolder({ "index.html": "<p>Our docs</p>" });
  expect(await cozyschema(["ui", shop(), "--export", site])).toMatchObject({ code: 1 });
  expect(contentsOf(site)).toEqual({ "index.html": "<p>Our docs</p>" });
});
