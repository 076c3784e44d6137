import { compareStrings } from "../values/value.js";

export const MAX_LABEL_LENGTH = 63;
const MAX_SUBDOMAIN_LENGTH = 253;

const DNS_LABEL = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/;
const LABEL_TEXT = /^[A-Za-z0-9](?:[-A-Za-z0-9_.]*[A-Za-z0-9])?$/;
const RANKED_VERSION = /^v(\d+)(?:(alpha|beta)(\d+))?$/;

/** An RFC 1123 label, as the name of a namespace is. */
export function isDnsLabel(text: string): boolean {
  return text.length <= MAX_LABEL_LENGTH && DNS_LABEL.test(text);
}

/** An RFC 1035 label, which also starts with a letter, as the name of a Service or of an API version does. */
export function isDns1035Label(text: string): boolean {
  return isDnsLabel(text) && /^[a-z]/.test(text);
}

/** The name of most objects. Kubernetes does not limit the length of each part. */
export function isDnsSubdomain(text: string): boolean {
  return text.length <= MAX_SUBDOMAIN_LENGTH && text.split(".").every((part) => DNS_LABEL.test(part));
}

/** `name` or `prefix/name`. The key of an annotation follows this rule once it is in lower case. */
export function isLabelKey(text: string): boolean {
  const slash = text.indexOf("/");
  const name = text.slice(slash + 1);
  return name !== "" && isLabelValue(name) && (slash === -1 || isDnsSubdomain(text.slice(0, slash)));
}

export function isLabelValue(text: string): boolean {
  return text === "" || (text.length <= MAX_LABEL_LENGTH && LABEL_TEXT.test(text));
}

/** Whether a version is named as Kubernetes names its own: v1, v2beta1. */
export function isRankedVersion(name: string): boolean {
  return RANKED_VERSION.test(name);
}

/**
 * Sorts API versions with the one that Kubernetes prefers first: v2, v1, v2beta1, v1alpha2, v1alpha1, then others.
 * https://github.com/kubernetes/apimachinery/blob/v0.35.0/pkg/version/helpers.go
 */
export function compareVersionPriority(left: string, right: string): number {
  const a = rankOf(left);
  const b = rankOf(right);
  return b.stability - a.stability || b.major - a.major || b.minor - a.minor || compareStrings(left, right);
}

function rankOf(version: string): { stability: number; major: number; minor: number } {
  const match = RANKED_VERSION.exec(version);
  if (match === null) return { stability: 0, major: 0, minor: 0 };
  const [, major, level, minor] = match;
  return {
    stability: level === "alpha" ? 1 : level === "beta" ? 2 : 3,
    major: Number(major),
    minor: Number(minor ?? 0),
  };
}

/** The parts of `apps/v1`, or of `v1`, whose group is the empty string. */
export function splitApiVersion(apiVersion: string): { group: string; version: string } {
  const slash = apiVersion.indexOf("/");
  return { group: apiVersion.slice(0, Math.max(slash, 0)), version: apiVersion.slice(slash + 1) };
}

export function joinApiVersion({ group, version }: { group: string; version: string }): string {
  return group === "" ? version : `${group}/${version}`;
}
