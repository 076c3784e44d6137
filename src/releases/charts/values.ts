import { KubeError, unlessNotFound } from "../../kube/errors.js";
import { resourcePath } from "../../kube/paths.js";
import type { KubeClient } from "../../kube/types.js";
import { CozyschemaError } from "../../errors/errors.js";
import { listAt, mapAt, type Path, stringAt, valueAt } from "../../values/path.js";
import { parseSetPath, parseSetValue } from "../../values/set-syntax.js";
import { isMap, type Value, type Values } from "../../values/value.js";
import { parseValues } from "../../values/yaml/index.js";
import { mergeValues } from "../../values/yaml/values.js";
import { keyOf } from "../identity.js";

/** The value of a `valuesFrom` with a `targetPath`, which overrides all others. */
interface TargetPathValue {
  path: Path;
  value: Value;
  label: string;
}

/**
 * Gives the values that Flux hands to a release's chart, or the error that Flux would fail with. Each Secret and
 * ConfigMap is read once. See https://fluxcd.io/flux/components/helm/helmreleases/#values-references.
 */
export function createValuesReader(client: KubeClient): (release: Values) => Promise<Values | CozyschemaError> {
  const objects = new Map<string, Promise<Values | undefined>>();

  async function readReference(namespace: string, reference: Value): Promise<string | undefined> {
    const isSecret = stringAt(reference, "kind") === "Secret";
    const address = { group: "", version: "v1", plural: isSecret ? "secrets" : "configmaps", namespace };
    const path = resourcePath({ ...address, name: stringAt(reference, "name") ?? "" });
    if (!objects.has(path)) objects.set(path, unlessNotFound(client.request({ method: "GET", path })));
    const text = stringAt(await objects.get(path), "data", stringAt(reference, "valuesKey") ?? "values.yaml");
    return text !== undefined && isSecret ? Buffer.from(text, "base64").toString() : text;
  }

  async function read(release: Values): Promise<Values> {
    let below: Values = {};
    const onTop: TargetPathValue[] = [];
    for (const reference of listAt(release, "spec", "valuesFrom")) {
      const label = `valuesFrom ${stringAt(reference, "kind")} ${stringAt(reference, "name")}`;
      const text = await readReference(keyOf(release).namespace, reference);
      const targetPath = stringAt(reference, "targetPath");
      if (text === undefined && valueAt(reference, "optional") === true) continue;
      if (text === undefined) throw new CozyschemaError("cluster", `${label} does not exist, or lacks its key`);
      if (targetPath) onTop.push(parseTargetPathValue(targetPath, { text, label }));
      else below = mergeValues(below, parseValues(text, label));
    }
    let values: Value = mergeValues(below, mapAt(release, "spec", "values") ?? {});
    for (const { path, value, label } of onTop) values = withTarget(values, path, { value, label });
    return mapAt(values) ?? {};
  }

  return (release) =>
    read(release).catch((error: unknown) => {
      // That we may not read a Secret says nothing about Flux.
      if (error instanceof CozyschemaError && !(error instanceof KubeError)) return error;
      throw error;
    });
}

/** Flux takes a text in quotes for a string. */
function parseTargetPathValue(targetPath: string, { text, label }: { text: string; label: string }): TargetPathValue {
  const path = parseSetPath(targetPath);
  if (path === undefined) throw new CozyschemaError("invalid-values", `the targetPath of ${label} is not a path`);
  return { path, value: /^(["'])(.*)\1$/s.exec(text)?.[2] ?? parseSetValue(text), label };
}

function withTarget(parent: Value | undefined, path: Path, entry: { value: Value; label: string }): Value {
  const [step, ...rest] = path;
  if (step === undefined) return entry.value;
  const container = parent ?? (typeof step === "number" ? [] : {});
  const child = withTarget(valueAt(container, step), rest, entry);
  if (typeof step === "string" && isMap(container)) return { ...container, [step]: child };
  if (typeof step === "number" && Array.isArray(container)) {
    const length = Math.max(container.length, step + 1);
    return Array.from({ length }, (_, index) => (index === step ? child : (container[index] ?? null)));
  }
  throw new CozyschemaError("invalid-values", `the targetPath of ${entry.label} does not fit the shape of the values`);
}
