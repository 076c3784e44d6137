// What the page asks of the engine, which runs in a worker. All of it survives a structured clone.
import type { StoredRelease } from "../../conversion/types.js";
import type { SchemaOptions } from "../../schema/types.js";
import type { Location } from "../../errors/errors.js";
import type { Values } from "../../values/value.js";

/** The texts of a package's files, by path. */
export type Files = ReadonlyMap<string, string>;

/** The file of a problem in a text that is no file of the package. */
export const INPUT = "input";
export const RESULT = "result";

export interface TextProblem extends Location {
  severity: "error" | "warning";
  message: string;
}

export interface Range {
  from: number;
  to: number;
}

export interface VersionInfo {
  name: string;
  file: string;
  /** The line of its `conversion`, if it has one. */
  conversionLine: number | undefined;
  target: string | undefined;
  schema: Values;
  viewFile: string | undefined;
  /** Absent when there is no view, and while its file cannot be read. */
  view: Values | undefined;
}

export interface PackageInfo {
  name: string;
  isCrd: boolean;
  schemaOptions: SchemaOptions;
  storageVersion: string;
  /** Oldest first. */
  versions: VersionInfo[];
}

export interface Inspection {
  /** Absent when the package does not compile. */
  info: PackageInfo | undefined;
  problems: TextProblem[];
}

export interface ConvertRequest {
  files: Files;
  from: string;
  to: string;
  input: string;
}

export interface DiffLine {
  kind: "same" | "added" | "removed";
  text: string;
}

export interface ConvertAnswer {
  problems: TextProblem[];
  /** The version that a refused input says it is in, if it says. */
  statedVersion: string | undefined;
  /** Absent when a problem stopped it. */
  output?: { result: string; wayBack: DiffLine[] };
}

/** A finding of `check`, with the smallest input that shows it. */
export interface SearchFinding extends TextProblem {
  example?: { from: string; to: string; text: string };
  details: string[];
}

export interface SearchAnswer {
  findings: SearchFinding[];
  /** How many generated values made a round trip. */
  tried: number;
}

/** A text, and the lines that the last step changed. Lines count from 1. */
export interface Pane {
  text: string;
  changedLines: number[];
  /** Lines that something was removed in front of. */
  shortenedLines: number[];
}

export type ReleaseStep =
  | { kind: "open"; text: string; version?: string | undefined }
  | { kind: "write"; on: StoredRelease; version: string; text: string }
  | { kind: "migrate"; on: StoredRelease; to: string };

export interface ReleaseState {
  stored: StoredRelease;
  storedVersion: string;
  views: { version: string; pane: Pane }[];
  values: Pane;
  keptAside: Pane;
  chart: Pane;
  notes: string[];
}

export interface ReleaseOutcome {
  problems: TextProblem[];
  /** Absent when the step is refused. */
  state?: ReleaseState;
}
