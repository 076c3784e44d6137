import type { Converter } from "../../conversion/types.js";
import type { Identity } from "./identity.js";
import type { Report } from "./report.js";

/** What one run of `convert` is asked to do. */
export interface Job {
  converter: Converter;
  identity: Identity;
  /** The version of documents that do not state theirs. */
  from: string | undefined;
  to: string;
  inPlace: boolean;
}

/** The version that a document states, which outranks `--from`. Gives nothing when the package lacks it. */
export function sourceVersion(stated: string, job: Job, report: Report): string | undefined {
  const name = report.attempt([], () => job.converter.version(stated).name);
  if (name !== undefined && job.from !== undefined && name !== job.from) {
    report.add("warning", [], `this says that it is ${name}, so --from ${job.from} does not apply to it`);
  }
  return name;
}
