import { CozyschemaError, formatLocation, type Location } from "../../errors/errors.js";
import type { Path } from "../../values/path.js";
import type { ValueProblem } from "../value-faults.js";

/** Finding a place takes a pass over the text, and nobody reads thousands of them. */
const MAX_LISTED = 50;

export interface Remark {
  /** After an error nothing is printed or written. */
  severity: "error" | "warning";
  /** It starts with the place. */
  message: string;
}

/** A base that several overlays share is converted once for each. */
export function distinctRemarks(remarks: readonly Remark[]): Remark[] {
  return [...new Map(remarks.map((remark) => [remark.message, remark])).values()];
}

/** Takes remarks on one part of a document, by paths that start at that part. */
export class DocumentReport {
  constructor(
    private readonly remarks: Remark[],
    private readonly locate: (path: Path) => Location,
  ) {}

  /** The report on a part further in. */
  at(...prefix: Path): DocumentReport {
    return new DocumentReport(this.remarks, (path) => this.locate([...prefix, ...path]));
  }

  add(severity: Remark["severity"], path: Path, detail: string): void {
    this.remarks.push({ severity, message: `${formatLocation(this.locate(path))}: ${detail}` });
  }

  /** Reports faults, and says whether there were any. */
  addFaults(severity: Remark["severity"], faults: Iterable<ValueProblem>): boolean {
    let count = 0;
    for (const { path, detail } of faults) {
      if (++count > MAX_LISTED) {
        this.add(severity, [], `there are more like these; only ${MAX_LISTED} are listed`);
        break;
      }
      this.add(severity, path, detail);
    }
    return count > 0;
  }

  /** Runs a step. An error of ours becomes a remark, so that the other documents are still looked at. */
  catching<T>(path: Path, step: () => T): T | undefined {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof CozyschemaError) || error.code === "usage") throw error;
      this.add("error", path, error.message);
      return undefined;
    }
  }
}
