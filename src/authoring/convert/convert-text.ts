import type { Converter } from "../../conversion/types.js";
import { DEFAULT_GROUP } from "../../releases/identity.js";
import { CozyschemaError } from "../../errors/errors.js";
import { convertAll } from "./convert-all.js";
import type { Identity } from "./identity.js";
import { inputOfText } from "./input.js";
import { distinctRemarks, type Remark } from "./report.js";
import { rewriteDraft, storeEmbeddedFiles } from "./rewrite.js";

export interface ConvertTextOptions {
  /** The version of values that do not state theirs. Without it, their keys must tell. */
  from?: string | undefined;
  to: string;
  /** The package's name, by which its manifests are known. Bare values need none. */
  name?: string | undefined;
}

/**
 * What `convert --in-place` would make of one text, with its comments. There is no text after an error. This uses
 * nothing of Node, so it runs in a browser too.
 */
export function convertText(
  converter: Converter,
  text: string,
  { from, to, name = "" }: ConvertTextOptions,
): { text: string | undefined; remarks: Remark[] } {
  const isCrd = converter.version(converter.storageVersion).compiled.root.dialect === "crd";
  const form = isCrd ? "crd" : "application";
  const identity: Identity = {
    names: [name],
    group: DEFAULT_GROUP,
    kind: name,
    chartRef: undefined,
    form,
    subcharts: [],
  };
  try {
    const route = { from: from && converter.version(from).name, to: converter.version(to).name };
    const job = { ...route, converter, identity, isSparse: true, isLayered: false };
    const workspace = convertAll([inputOfText("input", text)], job);
    storeEmbeddedFiles(workspace);
    const [converted] = workspace.files.map(rewriteDraft);
    const hasFailed = workspace.remarks.some(({ severity }) => severity === "error");
    return { text: hasFailed ? undefined : converted, remarks: distinctRemarks(workspace.remarks) };
  } catch (error) {
    if (!(error instanceof CozyschemaError)) throw error;
    return { text: undefined, remarks: [{ severity: "error", message: error.message }] };
  }
}
