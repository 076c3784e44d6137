import type { ApiResource, Discovery } from "../kube/discovery.js";
import { CozyschemaError } from "../errors/errors.js";
import { groupBy } from "../host/group-by.js";
import { joinApiVersion } from "../apimachinery/names.js";
import { didYouMean } from "../errors/did-you-mean.js";
import { qualifiedKind } from "./member.js";

/** `KIND/NAME` as a user types it. */
export interface ObjectName {
  kind: string;
  name: string;
}

export function parseObjectName(text: string): ObjectName {
  const [, kind, name] = /^([^/]+)\/([^/]+)$/.exec(text) ?? [];
  if (kind !== undefined && name !== undefined) return { kind, name };
  throw new CozyschemaError("usage", `${JSON.stringify(text)} is not KIND/NAME, such as deployment/web`);
}

/**
 * The kinds that text could mean, each in its best version: a kind, plural, singular or short name, then perhaps
 * `.group` or `.version.group`. As in kubectl, a full name outranks a short one, a whole group outranks the start of
 * one, and the built-in group outranks all others.
 */
export function matchKinds(text: string, resources: readonly ApiResource[]): ApiResource[] {
  const [word = "", ...rest] = text.toLowerCase().split(".");
  const qualifier = rest.join(".");
  const byName = [
    resources.filter(({ kind, plural, singular }) => [kind.toLowerCase(), plural, singular].includes(word)),
    resources.filter(({ shortNames }) => shortNames.includes(word)),
  ];
  const byGroup: ((resource: ApiResource) => boolean)[] = [
    ({ group, version }) => qualifier === group || qualifier === `${version}.${group}`,
    ({ group }) => group.startsWith(qualifier),
  ];
  const tiers = byName.flatMap((named) => byGroup.map((isInGroup) => named.filter(isInGroup)));
  const matches = tiers.find((tier) => tier.length > 0) ?? [];
  const versionsByKind = groupBy(matches, qualifiedKind);
  return [...versionsByKind.values()].flatMap((versions) => versions.slice(0, 1));
}

/** The one kind that text means. */
export function findKind(text: string, { resources, failures }: Discovery): ApiResource {
  const [first, ...others] = matchKinds(text, resources);
  if (first !== undefined && others.length === 0) return first;
  if (first !== undefined) {
    const candidates = [first, ...others].map(({ plural, group }) => `${plural}.${group}`).sort();
    throw new CozyschemaError("cluster", `${JSON.stringify(text)} is ambiguous; use one of ${candidates.join(", ")}`);
  }
  const names = resources.flatMap(({ singular, plural, group }) => [singular, plural, `${plural}.${group}`]);
  const down = failures.length === 0 ? "" : ` (${failures.map(joinApiVersion).join(", ")} did not answer)`;
  throw new CozyschemaError("cluster", `there is no kind ${JSON.stringify(text)}${down}${didYouMean(text, names)}`);
}
