import type { Converter } from "../../conversion/types.js";
import type { Identity } from "./identity.js";
import type { DocumentReport } from "./report.js";

/** What one run of `convert` is asked to do. */
export interface ConvertJob {
  converter: Converter;
  identity: Identity;
  /** The version of documents that do not state theirs. */
  from: string | undefined;
  to: string;
  /** The result is to replace the original, so it has no needless defaults, and no field may be dropped. */
  isSparse: boolean;
  /** The values files are the layers of one release, in order. */
  isLayered: boolean;
}

/** The version that a document states, which outranks `--from`. Gives nothing when the package lacks it. */
export function sourceVersion(stated: string, job: ConvertJob, report: DocumentReport): string | undefined {
  const name = report.catching([], () => job.converter.version(stated).name);
  if (name !== undefined && job.from !== undefined && name !== job.from) {
    report.add("warning", [], `this says that it is ${name}, so --from ${job.from} does not apply to it`);
  }
  return name;
}
