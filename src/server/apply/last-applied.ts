import { claimedFields, compare } from "../../conversion/ownership/compare.js";
import { difference, type FieldSet, NO_FIELDS } from "../../conversion/ownership/field-set.js";
import { unlessRefused } from "../../values/errors.js";
import { canonicalJson, parseJson } from "../../values/json.js";
import { mapAt, stringAt, stringMapAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import type { Scope } from "../types.js";
import { ownable, type Snapshot } from "./snapshot.js";

/** The manager for which Kubernetes eases the way between client-side and server-side apply. */
export const KUBECTL = "kubectl";
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
/** Half of what all annotations may take, since the release has others. */
const MAX_BYTES = 128 * 1024;

/** What kubectl last applied on the client side in a version, and nobody has changed since. It may take that freely. */
export function appliedClientSide({ backend }: Scope, live: Snapshot, version: string): FieldSet {
  const view = live.view(version);
  const last = mapAt(unlessRefused(() => parseJson(stringAt(view, "metadata", "annotations", LAST_APPLIED) ?? "null")));
  if (last?.apiVersion !== `${backend.group}/${version}`) return NO_FIELDS;
  const [applied, node] = [ownable(last), live.node(version)];
  const { modified, removed } = compare(applied, view, node);
  return [modified, removed].reduce(difference, claimedFields(applied, node));
}

/** Keeps the annotation of client-side apply true, where there is one, so that a user can go back to that. */
export function withLastApplied(application: Values, body: Values): Values {
  if (!stringAt(application, "metadata", "annotations", LAST_APPLIED)) return application;
  const text = `${canonicalJson(withAnnotation(body, undefined))}\n`;
  return withAnnotation(application, Buffer.byteLength(text) > MAX_BYTES ? undefined : text);
}

function withAnnotation(object: Values, text: string | undefined): Values {
  const annotations = stringMapAt(object, "metadata", "annotations");
  if (text !== undefined) annotations[LAST_APPLIED] = text;
  else if (LAST_APPLIED in annotations) delete annotations[LAST_APPLIED];
  else return object;
  return { ...object, metadata: { ...mapAt(object, "metadata"), annotations } };
}
