import { isBase64, isDate, isDateTime, parseSpokenDuration } from "../../go/string-formats.js";
import { requestUrlProblem } from "../../go/url.js";
import type { SchemaNode } from "../types.js";
import { isCreditCard, isIsbn10, isIsbn13 } from "./checksums.js";
import { isEmail } from "./email.js";
import { isCidr, isHostname, isIpv4, isIpv6, isMac } from "./network.js";

export interface Format {
  name: string;
  test: (text: string) => boolean;
}

function matching(pattern: RegExp): Format["test"] {
  return (text) => pattern.test(text);
}

function uuid(version: string, variant: string): Format["test"] {
  const hex = (count: number): string => `[0-9a-f]{${count}}`;
  return matching(new RegExp(`^${[hex(8), hex(4), version + hex(3), variant + hex(3), hex(12)].join("-?")}$`, "i"));
}

function isRgbColor(text: string): boolean {
  const channels = /^rgb\(([^)]*)\)$/.exec(text)?.[1]?.split(",") ?? [];
  const isChannel = (part: string): boolean =>
    /^[\t\n\f\r ]*(0|[1-9]\d*)[\t\n\f\r ]*$/.test(part) && Number(part) < 256;
  return channels.length === 3 && channels.every(isChannel);
}

/** Kubernetes ignores the dashes in a format's name. */
const stringFormats = new Map<string, Format["test"]>([
  ["bsonobjectid", matching(/^[0-9a-f]{24}$/i)],
  ["byte", isBase64],
  ["cidr", isCidr],
  ["creditcard", isCreditCard],
  ["date", isDate],
  ["datetime", isDateTime],
  ["duration", (text) => parseSpokenDuration(text) !== undefined],
  ["email", isEmail],
  ["hexcolor", matching(/^#?([0-9a-f]{3}){1,2}$/i)],
  ["hostname", isHostname],
  ["ipv4", isIpv4],
  ["ipv6", isIpv6],
  ["isbn", (text) => isIsbn10(text) || isIsbn13(text)],
  ["isbn10", isIsbn10],
  ["isbn13", isIsbn13],
  ["mac", isMac],
  ["password", () => true],
  ["rgbcolor", isRgbColor],
  ["ssn", matching(/^\d{3}[- ]\d{2}[- ]\d{4}$/)],
  ["uri", (text) => requestUrlProblem(text) === undefined],
  ["uuid", uuid("[0-9a-f]", "[0-9a-f]")],
  ["uuid3", uuid("3", "[0-9a-f]")],
  ["uuid4", uuid("4", "[89ab]")],
  ["uuid5", uuid("5", "[89ab]")],
]);

/**
 * The format that a schema asks for. Kubernetes 1.34 ignores any other, `int32` and `k8s-short-name` among them.
 * https://github.com/kubernetes/apiextensions-apiserver/blob/v0.35.0/pkg/apiserver/validation/formats.go
 */
export function formatOf({ source }: Pick<SchemaNode, "source">): Format | undefined {
  const name = source.format;
  if (typeof name !== "string") return undefined;
  const test = stringFormats.get(name.replaceAll("-", ""));
  return test && { name, test };
}
