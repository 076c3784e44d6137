import type { Values } from "../../values/value.js";
import type { Manager } from "../apply/managers.js";
import type { WriteOptions } from "../resource/options.js";

/** A whole spec, as a client of one version would write it. */
export interface SpecEdit {
  version: string;
  spec: Values;
}

/** What a write starts from. */
export interface WriteTarget {
  name: string;
  /** What is stored now, or the release that a new application will get. */
  release: Values;
  isNew: boolean;
  /** The release was not read but taken from a watch, which may be behind. */
  mayBeStale?: boolean;
}

/** One create, update or patch. Both applications are in the caller's version. */
export interface ProposedWrite {
  /** What is stored now, or the release of a new application. */
  release: Values;
  /** Absent on create. It has no spec when the write is to leave the values alone, unread. */
  previous: Values | undefined;
  application: Values;
  options: WriteOptions;
  /** Who owns what after an apply. For any other write, that follows from what it changes. */
  managers?: readonly Manager[];
  /** What mutating webhooks set through other versions, which the caller's version may be unable to express. */
  laterEdits?: readonly SpecEdit[];
}

/** Whether the caller's own edit is to the metadata only, and must work even if the values cannot be read. */
export function leavesValuesAlone({ previous }: ProposedWrite): boolean {
  return previous !== undefined && previous.spec === undefined;
}
