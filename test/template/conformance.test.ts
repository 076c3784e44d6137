import { expect, test } from "vitest";
import { renderTemplate } from "../../src/template/index.js";
import { conformancePath, readJsonLines } from "../support/files.js";
import { failureOf } from "./support.js";

test.each(readJsonLines(conformancePath("templates.jsonl")))("$id", ({ template, data, output, error }) => {
  const before = structuredClone(data);
  if (error) expect(failureOf(() => renderTemplate(template, data)).code).toMatch(/^template-(syntax|failed)$/);
  else expect(renderTemplate(template, data)).toBe(output);
  expect(data).toEqual(before);
});
