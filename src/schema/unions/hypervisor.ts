import { getMembers } from "./members.js";

export interface Trait {
  name: string;
}

export interface Aggregate {
  name: string;
  uuid: string;
  metadata?: Record<string, string> | undefined;
}

interface KnownMembers {
  trait?: Trait | undefined;
  aggregate?: Aggregate | undefined;
}

/** An entry of a Hypervisor's `spec.groups`. A newer server may send members that are not named here. */
export type Group = KnownMembers | (KnownMembers & Record<string, unknown>);

type Groups = readonly Group[] | null | undefined;

export function getTraits(groups: Groups): Trait[] {
  return getMembers<KnownMembers, "trait">(groups, "trait");
}

export function getAggregates(groups: Groups): Aggregate[] {
  return getMembers<KnownMembers, "aggregate">(groups, "aggregate");
}

export function hasTrait(groups: Groups, name: string): boolean {
  return getTraits(groups).some((trait) => trait.name === name);
}

/** RFC 4122 makes a UUID the same in upper and lower case, and the schema allows both. */
export function hasAggregate(groups: Groups, uuid: string): boolean {
  const wanted = uuid.toLowerCase();
  // Ratcheting lets a stored object keep an aggregate that lacks its UUID.
  return getAggregates(groups).some(
    (aggregate) => typeof aggregate.uuid === "string" && aggregate.uuid.toLowerCase() === wanted,
  );
}
