import { claimedFields, compareFields } from "../../conversion/ownership/compare.js";
import { difference, type FieldSet, NO_FIELDS } from "../../conversion/ownership/field-set.js";
import { unlessRefused } from "../../errors/errors.js";
import { canonicalJson, parseJson } from "../../values/json.js";
import { mapAt, stringAt, stringMapAt } from "../../values/path.js";
import type { Values } from "../../values/value.js";
import type { WorkScope } from "../types.js";
import { ownable, type Snapshot } from "./snapshot.js";

/** The manager for which Kubernetes eases the way between client-side and server-side apply. */
export const KUBECTL = "kubectl";
const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";
/** Half of what all annotations may take, since the release has others. */
const MAX_BYTES = 128 * 1024;

/** The manifest of the last client-side `kubectl apply`, if the object has one that can be read. */
export function lastApplied(object: Values): Values | undefined {
  return mapAt(unlessRefused(() => parseJson(stringAt(object, "metadata", "annotations", LAST_APPLIED) ?? "null")));
}

/**
 * What kubectl last applied on the client side in a version, and nobody has changed since. It may take that freely.
 * https://github.com/kubernetes/apimachinery/blob/v0.35.0/pkg/util/managedfields/internal/lastappliedmanager.go
 */
export function appliedClientSide({ backend }: WorkScope, live: Snapshot, version: string): FieldSet {
  const application = live.application(version);
  const last = lastApplied(application);
  if (last?.apiVersion !== `${backend.group}/${version}`) return NO_FIELDS;
  const applied = ownable(last);
  const node = live.node(version);
  const { modified, removed } = compareFields(applied, application, node);
  return [modified, removed].reduce(difference, claimedFields(applied, node));
}

/**
 * Keeps the annotation of client-side apply true, where there is one, so that a user can go back to that.
 * https://github.com/kubernetes/apimachinery/blob/v0.35.0/pkg/util/managedfields/internal/lastappliedupdater.go
 */
export function withLastApplied(application: Values, body: Values): Values {
  if (!stringAt(application, "metadata", "annotations", LAST_APPLIED)) return application;
  const text = `${canonicalJson(withLastAppliedText(body, undefined))}\n`;
  return withLastAppliedText(application, Buffer.byteLength(text) > MAX_BYTES ? undefined : text);
}

function withLastAppliedText(object: Values, text: string | undefined): Values {
  const annotations = stringMapAt(object, "metadata", "annotations");
  if (text !== undefined) annotations[LAST_APPLIED] = text;
  else if (LAST_APPLIED in annotations) delete annotations[LAST_APPLIED];
  else return object;
  return { ...object, metadata: { ...mapAt(object, "metadata"), annotations } };
}
