import RandExp from "randexp";
import { getOwn, type Values } from "../../../values/value.js";
import type { Random } from "./random.js";

/** Strings that templates tend to mishandle, simplest first. */
export const AWKWARD_STRINGS = [
  ...["a", "b", "", "A", "aB", "z", "0", "1", "010", "-1", "1.0", "1e3", "no", "true", "null", "~"],
  ...[" a", "a ", "a b", "a,b", "a, b", "a.b", "a-b", "a_b", "a/b", "a:b", "a: b", "a=b", "a;b", "a@b", "#a", "- a"],
  ...["a\nb", "a\n", "\t", '"', "'", "\\", "%s", "[]", "{}", "{{ a }}", "<no value>", "é", "😀", "__proto__"],
  "a".repeat(70),
  "ab".repeat(150),
];

const FORMAT_EXAMPLES: Record<string, string[]> = {
  bsonobjectid: ["507f1f77bcf86cd799439011"],
  byte: ["YQ==", "QUJD"],
  cidr: ["192.0.2.0/24", "2001:db8::/32"],
  creditcard: ["4111111111111111"],
  date: ["2024-02-29", "0001-01-01"],
  datetime: ["2024-02-29T00:00:00Z", "1999-12-31T23:59:59.5+02:00"],
  duration: ["1s", "0s", "90m", "1h30m", "1500ms"],
  email: ["a@example.com", "A.b+c@Example.com"],
  hexcolor: ["#fff", "#00FF00"],
  hostname: ["example.com", "A.example"],
  ipv4: ["192.0.2.1", "0.0.0.0"],
  ipv6: ["::1", "2001:DB8::1"],
  isbn: ["0306406152", "9780306406157"],
  isbn10: ["0306406152"],
  isbn13: ["9780306406157"],
  mac: ["00:00:5e:00:53:01", "00-00-5E-00-53-AF"],
  rgbcolor: ["rgb(0,0,0)"],
  ssn: ["000-00-0000"],
  uri: ["https://example.com", "https://Example.com:8443/a/?b=c#d"],
};

const POSIX_CLASSES: Record<string, string> = {
  alnum: "0-9A-Za-z",
  alpha: "A-Za-z",
  digit: "0-9",
  lower: "a-z",
  space: " \\t",
  upper: "A-Z",
  word: "\\w",
  xdigit: "0-9A-Fa-f",
};
const STRINGS_PER_PATTERN = 40;
const MAX_STRING_LENGTH = 5000;
/** More would crowd out the other candidates. */
const MAX_HINTED_LENGTHS = 9;

/** Strings that are likely to meet a schema's format, pattern and lengths. The caller keeps those that do. */
export function stringsFor(schema: Values, hintedLengths: readonly number[], random: Random): string[] {
  const { format, pattern, minLength, maxLength } = schema;
  const lengths = [minLength, maxLength, ...hintedLengths.slice(-MAX_HINTED_LENGTHS)].filter(
    (n): n is number => typeof n === "number" && n <= MAX_STRING_LENGTH,
  );
  const matches = typeof pattern === "string" ? stringsMatching(pattern, random) : [];
  const seeds = ["a", "aB", "1", ...matches.filter((match) => match !== "").slice(0, 5)];
  return [
    ...(typeof format === "string" ? examplesOf(format.replaceAll("-", "")) : []),
    ...matches,
    ...lengths.flatMap((length) => seeds.map((seed) => seed.padEnd(length, seed.at(-1)).slice(0, length))),
  ];
}

function examplesOf(format: string): string[] {
  if (!format.startsWith("uuid")) return getOwn(FORMAT_EXAMPLES, format) ?? [];
  const version = format.slice("uuid".length) || "4";
  return ["0", "a", "B"].map((digit) => `xxxxxxxx-xxxx-${version}xxx-8xxx-xxxxxxxxxxxx`.replaceAll("x", digit));
}

function stringsMatching(pattern: string, random: Random): string[] {
  const source = pattern
    .replace(/\(\?[imsU]+\)|\\[Az]/g, "")
    .replace(/\(\?(P?<\w+>|[imsU]+:)/g, "(")
    .replace(/\[:(\w+):\]/g, (_, name: string) => getOwn(POSIX_CLASSES, name) ?? "!")
    .replace(/\\p(\{\w+\}|\w)/g, (name) => (name.includes("N") ? "1" : name.includes("Lu") ? "A" : "a"));
  try {
    const generator = new RandExp(source, pattern.includes("(?i") ? "i" : "");
    generator.randInt = (from, to) => from + random.below(to - from + 1);
    const strings = Array.from({ length: STRINGS_PER_PATTERN }, (_, index) => {
      generator.max = index % 8;
      return generator.gen();
    });
    return strings.sort((left, right) => left.length - right.length);
  } catch {
    // RE2 has syntax that JavaScript lacks. The field then gets only the other candidates that happen to match.
    return [];
  }
}
