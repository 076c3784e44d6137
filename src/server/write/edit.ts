import { badRequest } from "../../kube/errors.js";
import { valueAt } from "../../values/path.js";
import { isMap, type Value, type Values } from "../../values/value.js";
import { readConfiguration } from "../apply/configuration.js";
import { type PatchOperation, parseJsonPatch } from "../patches/json-patch.js";
import { decodeAs } from "../resource/decode.js";
import type { WriteOptions } from "../resource/options.js";
import { assertSameName, readSubmitted } from "../resource/submitted.js";
import type { WorkScope } from "../types.js";
import { assertStorable } from "./size.js";

/** What a client asks for, as far as that can be read without the stored application. */
export type RequestedEdit =
  | { kind: "create" | "replace"; application: Values }
  | { kind: "merge-patch" | "strategic-merge-patch"; patch: Values; strictErrors: string[] }
  | { kind: "json-patch"; operations: PatchOperation[]; strictErrors: string[] }
  | { kind: "apply"; body: Values; configuration: Values };

export interface EditBody {
  kind: RequestedEdit["kind"];
  bytes: Uint8Array;
  /** Of a whole application. A patch is JSON, and an apply may be either. */
  syntax: "json" | "yaml";
  /** The name in the URL, which a create does not have. */
  name: string | undefined;
  options: WriteOptions;
}

export function decodeEdit(scope: WorkScope, { kind, bytes, syntax, name, options }: EditBody): RequestedEdit {
  const text = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString();
  if (kind === "apply") return { kind, ...readConfiguration(scope, text, options) };
  const decoded = decodeAs(syntax, text);
  const { value, strictErrors } = decoded;
  switch (kind) {
    case "create":
    case "replace": {
      // Refused here, an oversized application is never copied to the main thread and back.
      if (kind === "create") assertStorable(valueAt(value, "spec"), undefined);
      const application = readSubmitted(scope, decoded, options);
      if (name !== undefined) assertSameName(application, name);
      return { kind, application };
    }
    case "json-patch":
      return { kind, operations: parseJsonPatch(value), strictErrors };
    case "merge-patch":
    case "strategic-merge-patch":
      return { kind, patch: asMergePatch(value), strictErrors };
  }
}

function asMergePatch(document: Value): Values {
  if (!isMap(document)) throw badRequest("error decoding patch: a merge patch must be an object");
  return document;
}
