import { describe, expect, test } from "vitest";
import { checkStructuralSchema, compileStructuralSchema } from "../../src/schema/index.js";
import { clone } from "../../src/values/value.js";
import { comparable } from "../schema/causes.js";
import { conformancePath, readJsonLines, sharedPath } from "../support/files.js";

const files = [conformancePath("schemas.jsonl"), sharedPath("conformance/schemas-upstream.jsonl")];

describe.each(files.filter((file) => file !== undefined).flatMap(readJsonLines))(
  "$id",
  ({ schema, cases, rejected }) => {
    test(rejected ? "is refused" : "is accepted", () => {
      if (rejected) expect(checkStructuralSchema(schema)).not.toEqual([]);
      else expect(checkStructuralSchema(schema)).toEqual([]);
    });

    test.each(cases ?? [])("case %#", ({ value, old, valid, result, errors }) => {
      const before = clone([value, old ?? null]);
      const answer = compileStructuralSchema(schema).admit(value, old);
      expect(comparable(answer.errors)).toEqual(comparable(errors ?? []));
      if (valid) expect(answer.value).toEqual(result);
      expect([value, old ?? null]).toEqual(before);
    });
  },
);
