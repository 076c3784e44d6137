import { expect, test } from "vitest";
import { parseValues } from "../../../src/values/yaml/index.js";
import { conformancePath, readJsonLines } from "../../support/files.js";

test.each(readJsonLines(conformancePath("yaml.jsonl")))("$id reads as in Helm", ({ yaml, json, error }) => {
  if (error) expect(() => parseValues(yaml)).toThrow(expect.objectContaining({ code: "syntax" }));
  else expect(parseValues(yaml)).toEqual(json);
});
