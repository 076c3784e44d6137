// Where Helm reads a JSON Schema more leniently than Kubernetes reads the same keywords. Users have files that rely on it.

import { formatOf } from "../../schema/formats/index.js";
import { childSchemas, INT_OR_STRING, junctorSchemas, LIST_TYPE, VALIDATIONS } from "../../schema/keywords.js";
import { stringAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";

/** Kubernetes takes for these what Helm does. It refuses the `hostname` `my-host`, and the `uri` `https://a#b`. */
const AGREED_FORMATS = ["date", "date-time", "email", "ipv4", "ipv6", "uuid"];

/** Whether a document declares draft 7 or earlier. Only there does Helm check formats, and ignore what is beside a `$ref`. */
export function isEarlyDraft(document: Values | undefined): boolean {
  return /\/draft-0[467]\//.test(stringAt(document, "$schema") ?? "");
}

/** One level of a schema from `document`, without the keywords by which Kubernetes would refuse what Helm took. */
export function asHelmReads(written: Values, document: Values, note: (text: string) => void): Values {
  const schema = { ...written };
  const isStricter = (part: Values): boolean => {
    const name = formatOf({ source: part })?.name;
    return name !== undefined && !(isEarlyDraft(document) && AGREED_FORMATS.includes(name) && takesOnlyText(part));
  };
  const hasStricter = (part: Values): boolean =>
    isStricter(part) || [...childSchemas(part), ...junctorSchemas(part)].some((inner) => hasStricter(inner.schema));

  const refusing = junctorSchemas(schema).flatMap((branch) => (hasStricter(branch.schema) ? [branch.steps[0]] : []));
  for (const keyword of new Set([...(isStricter(schema) ? ["format"] : []), ...refusing.map(String)])) {
    note(`${keyword} is not kept, since Kubernetes would refuse values of that format which Helm takes`);
    delete schema[keyword];
  }
  if (schema[INT_OR_STRING] === true && (schema.type ?? schema.anyOf ?? schema.allOf) === undefined) {
    note(`${INT_OR_STRING} is not kept, since Helm takes any value here`);
    delete schema[INT_OR_STRING];
  }
  for (const keyword of [VALIDATIONS, LIST_TYPE].filter((each) => (schema[each] ?? "atomic") !== "atomic")) {
    note(`Helm ignores ${keyword}, but convert and the API will enforce it; remove it if users may break it`);
  }
  return schema;
}

/** Kubernetes applies a format to numbers and maps too, and refuses them. */
function takesOnlyText({ type }: Values): boolean {
  return type !== undefined && [type].flat().every((each) => each === "string" || each === "null");
}
