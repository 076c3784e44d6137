import type { Converter } from "../conversion/types.js";
import type { Values } from "../values/value.js";
import type { Revision } from "./revisions.js";

/** An ApplicationDefinition that has been checked and compiled: one kind that can be served. */
export interface Definition {
  name: string;
  kind: string;
  singular: string;
  plural: string;
  /** What a release's name has in front of its application's name. It may be empty. */
  prefix: string;
  /** The ApplicationDefinition itself, for `spec.release` and the annotations. */
  object: Values;
  /** Beside Cozystack, the kind's ApplicationRollout. Read and write it through `rollout.ts`. */
  rollout?: Values | undefined;
  converter: Converter;
  /** The forms of the kind that were in service before, the latest first. Only a cluster keeps any. */
  revisions?: readonly Revision[] | undefined;
}

export interface BrokenKind extends Pick<Definition, "name" | "kind" | "plural"> {
  /** The versions that it seems to want served. */
  versions: string[];
  reason: string;
}

/** The definitions that are in service now. They come from a cluster or from packages on disk. */
export interface Catalog {
  /** False until the first load. Until then a missing kind means "not known yet", never "does not exist". */
  readonly isLoaded: boolean;
  /** A definition that breaks keeps its last good form here. An unchanged one keeps its identity. */
  definitions(): readonly Definition[];
  /** Kinds that are declared but have never loaded. Their applications may well exist, so they must not answer 404. */
  broken(): readonly BrokenKind[];
  /** Calls the listener after each change. Returns a function that stops that. */
  onChange(listener: () => void): () => void;
}
