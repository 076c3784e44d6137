const SEPARATORS = /[\t\n\f\r -]/g;

function weightedSum(digits: string, weigh: (digit: number, index: number) => number): number {
  return [...digits].reduce((sum, digit, i) => sum + weigh(digit === "X" ? 10 : Number(digit), i), 0);
}

export function isIsbn10(text: string): boolean {
  const digits = text.replace(SEPARATORS, "");
  return /^\d{9}[\dX]$/.test(digits) && weightedSum(digits, (digit, i) => digit * (i + 1)) % 11 === 0;
}

export function isIsbn13(text: string): boolean {
  const digits = text.replace(SEPARATORS, "");
  return /^\d{13}$/.test(digits) && weightedSum(digits, (digit, i) => digit * (i % 2 === 0 ? 1 : 3)) % 10 === 0;
}

/** How the card numbers of each length may start. */
const issuers = new Map([
  [13, /^4/],
  [14, /^3(0[0-5]|[68])/],
  [15, /^(3[47]|2131|1800)/],
  [16, /^(4|5[1-5]|6011|65|35)/],
]);

export function isCreditCard(text: string): boolean {
  const digits = text.replace(/\D/g, "");
  const luhn = (digit: number, i: number): number =>
    (digits.length - i) % 2 === 1 ? digit : digit * 2 - (digit > 4 ? 9 : 0);
  return issuers.get(digits.length)?.test(digits) === true && weightedSum(digits, luhn) % 10 === 0;
}
