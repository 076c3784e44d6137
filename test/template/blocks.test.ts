import fc from "fast-check";
import { expect, test } from "vitest";
import { CozyschemaError } from "../../src/errors/errors.js";
import { convert } from "./support.js";

const data = { s: "no", map: { k: 1 }, list: [1, 2], empty: "" };
const LINES = [
  ...[
    "a:",
    "b:",
    "c: 1",
    "d: {{ .s }}",
    "{{ .s }}:",
    "- 1",
    "- e: {{ .s }}",
    "-",
    "- {{ .missing }}",
    "f: {{ .missing }}",
  ],
  ...[
    "g: |",
    "h: >+",
    "text",
    "# {{ .s }}",
    "",
    'i: "open',
    'j: close"',
    "k: [",
    "]",
    "l: &x 1",
    "m: *x",
    "<<: {n: 1}",
    "? o",
    ": p",
  ],
  ...[
    "{{ toYaml .map }}",
    "{{ toYaml .list }}",
    "{{ toYaml list }}",
    "{{ toYaml dict }}",
    "{{ .missing }}",
    "{{ .empty }}",
  ],
];
const line = fc.tuple(
  fc.constantFrom("", "", "", "  ", "  ", "    "),
  fc.constantFrom(...LINES.slice(0, 10), ...LINES),
);

function outcome(source: string) {
  try {
    return convert(source, data);
  } catch (error) {
    if (error instanceof CozyschemaError) return error.detail;
    throw error;
  }
}

test("an output that is cut into blocks means what it means whole", () => {
  let valid = 0;
  const property = fc.property(fc.array(line, { minLength: 1, maxLength: 6 }), (lines) => {
    const source = `a:\n${lines.map((parts) => parts.join("")).join("\n")}`;
    // An output with a document marker is never cut.
    const whole = outcome(`---\n${source}`);
    expect(outcome(source)).toStrictEqual(whole);
    if (typeof whole === "object") valid++;
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
  expect(valid).toBeGreaterThan(1000);
});
