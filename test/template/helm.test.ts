import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { renderTemplate } from "../../src/template/index.js";
import { CozyschemaError } from "../../src/errors/errors.js";
import { scratchFolder } from "../support/files.js";
import { describeWith, programPath } from "../support/programs.js";

const data = {
  ...{ n: 3, s: "pg", nul: null, ls: ["b", "a"], el: [], em: {}, m: { b: 2, a: 1, c: 3 } },
  mix: [1, "two", null, true, 2.5, [], {}],
};

/** A value as a template builds it. A values file would make floats of the integers. */
function expression(value) {
  if (value === null) return "nil";
  if (Array.isArray(value)) return `(list ${value.map(expression).join(" ")})`;
  if (typeof value === "object") return `(dict ${Object.entries(value).flat().map(expression).join(" ")})`;
  return Number.isInteger(value) ? `(int64 ${value})` : JSON.stringify(value);
}

function runHelm(templates: string[]) {
  const lines = templates.map((template, i) => {
    return `case${i}: "{{ tpl (b64dec "${Buffer.from(template).toString("base64")}") ${expression(data)} | b64enc }}"`;
  });
  const chart = scratchFolder({
    "Chart.yaml": "{ apiVersion: v2, name: cases, version: 1.0.0 }",
    "templates/cases.yaml": lines.join("\n"),
  });
  const env = { TZ: "UTC", HOME: chart, KUBECONFIG: join(chart, "no-cluster") };
  const { stdout, stderr } = spawnSync(programPath("helm"), ["template", chart], { encoding: "utf8", env });
  const outputs = [...stdout.matchAll(/^case\d+: "(.*)"$/gm)].map(([, text]) => Buffer.from(text, "base64").toString());
  return { outputs, stderr };
}

function renderOrFail(template: string) {
  try {
    return renderTemplate(template, data);
  } catch (error) {
    if (error instanceof CozyschemaError) return undefined;
    throw error;
  }
}

const cases = readFileSync(new URL("helm-cases.txt", import.meta.url), "utf8")
  .split("\n")
  .filter((line) => line !== "" && !line.startsWith("#"))
  .map((line) => line.replaceAll("⏎", "\n"))
  .map((template) => ({ template, output: renderOrFail(template) }));

describeWith(["helm"], "the real Helm", () => {
  test("renders what we render", () => {
    const rendered = cases.filter(({ output }) => output !== undefined);
    const { outputs, stderr } = runHelm(rendered.map(({ template }) => template));
    expect(stderr).toBe("");
    expect(rendered).toEqual(rendered.map(({ template }, i) => ({ template, output: outputs[i] })));
  });

  test.each(cases.filter(({ output }) => output === undefined))("refuses $template too", ({ template }) => {
    expect(runHelm([template]).stderr).toMatch(/cases\.yaml/);
  });
});
