/** `.Values.a.b` or `(.Values.a).b`, and for `index` or `get` also the keys in quotes that follow. */
const REFERENCE = /(\b(?:index|get)\s+[$\w(]*)?\.Values\b(?:\.AsMap\b)?((?:\)?\.\w+)*)((?:\s+"[^"\\]*")*)/g;

/**
 * The fields that a text names in full, each as its keys. The text need not be a template that parses. To follow `with`
 * and variables through a chart's templates, use `findUnknownReads`.
 */
export function valuesReferences(text: string): string[][] {
  return [...text.matchAll(REFERENCE)].map(([, lookup, chain = "", quoted = ""]) => {
    const keys = lookup === undefined ? [] : quoted.split('"').filter((_, index) => index % 2 === 1);
    return [...(chain.match(/\w+/g) ?? []), ...keys];
  });
}
