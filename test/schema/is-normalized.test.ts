import fc from "fast-check";
import { expect, test } from "vitest";
import { compileStructuralSchema } from "../../src/schema/index.js";

const key = fc.constantFrom("a", "b", "__proto__");
const entries = (of) => fc.array(fc.tuple(key, of), { maxLength: 3 }).map((pairs) => Object.fromEntries(pairs));
const { value, schema } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(null, 1),
    entries(tie("value")),
    fc.array(tie("value"), { maxLength: 2 }),
  ),
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(
      { type: "integer" },
      { type: "integer", default: 1 },
      { type: "integer", nullable: true },
      { type: "object" },
      { type: "object", additionalProperties: true, "x-kubernetes-preserve-unknown-fields": true },
    ),
    fc.record({
      type: fc.constant("object"),
      properties: entries(tie("schema")),
      "x-kubernetes-preserve-unknown-fields": fc.boolean(),
    }),
    fc.record({ type: fc.constant("object"), additionalProperties: tie("schema") }),
    fc.record({ type: fc.constant("array"), items: tie("schema") }),
  ),
}));

test("only values that normalizing leaves alone count as normalized", () => {
  const answers = new Set();
  const property = fc.property(schema, value, fc.constantFrom("crd", "helm"), (source, input, dialect) => {
    const compiled = compileStructuralSchema(source, { dialect });
    answers.add(compiled.isNormalized(input));
    if (compiled.isNormalized(input)) expect(compiled.normalize(input)).toStrictEqual(input);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
  expect(answers.size).toBe(2);
});
