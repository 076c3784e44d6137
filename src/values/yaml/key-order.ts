import { compareStrings } from "../value.js";

const LETTER = /^\p{L}/u;

/**
 * The order of keys in Helm's YAML: punctuation, then numbers by size, then letters. In `toYamlPretty`, a letter that
 * follows a digit comes first instead.
 * https://github.com/yaml/go-yaml/blob/v2.4.3/sorter.go
 */
export function compareKeys(left: string, right: string, isPretty: boolean): number {
  let index = 0;
  while (index < left.length && left.codePointAt(index) === right.codePointAt(index)) index++;
  if (index === left.length || index === right.length) return left.length - right.length;

  const leftRest = left.slice(index);
  const rightRest = right.slice(index);
  const isLeftLetter = LETTER.test(leftRest);
  const isRightLetter = LETTER.test(rightRest);
  if (isLeftLetter && isRightLetter) return compareStrings(leftRest, rightRest);
  if (isLeftLetter || isRightLetter) return isLeftLetter === (isPretty && isDigit(left, index - 1)) ? -1 : 1;

  // Zeros count when the number that they continue has begun with another digit.
  let before = index - 1;
  while (left[before] === "0") before--;
  const lead = isDigit(left, before) && (leftRest[0] === "0" || rightRest[0] === "0") ? "1" : "0";
  const leftDigits = leadingDigits(leftRest);
  const rightDigits = leadingDigits(rightRest);
  const difference = toInt64(lead + leftDigits) - toInt64(lead + rightDigits);
  return Number(difference) || leftDigits.length - rightDigits.length || compareStrings(leftRest, rightRest);
}

function isDigit(text: string, index: number): boolean {
  const code = text.charCodeAt(index);
  return code >= 0x30 && code <= 0x39;
}

function leadingDigits(text: string): string {
  return /^\d*/.exec(text)?.[0] ?? "";
}

/** Wraps around as Go's integers do, so only the last 64 digits count. */
function toInt64(digits: string): bigint {
  return BigInt.asIntN(64, BigInt(digits.slice(-64)));
}
