import { badRequest, kubeError, type KubeError } from "../../kube/errors.js";
import { MAX_NESTING } from "../../values/json.js";
import { stringAt, valueAt } from "../../values/path.js";
import { clone, getOwn, isEqual, isMap, setOwn, type Value, type Values } from "../../values/value.js";
import { MAX_BODY_BYTES, tooLarge } from "../http/body.js";

// RFC 6902. The libraries for it round 64-bit integers, ban keys that are ordinary data here, and have no limits.

/** `maxJSONPatchOperations` in https://github.com/kubernetes/apiserver/blob/v0.35.0/pkg/endpoints/handlers/patch.go */
const MAX_OPERATIONS = 10_000;

export interface PatchOperation {
  op: string;
  path: string[];
  from: string[] | undefined;
  value: Value | undefined;
}

export function parseJsonPatch(document: Value): PatchOperation[] {
  if (!Array.isArray(document) || !document.every(isMap)) {
    throw badRequest("error decoding patch: a JSON patch must be a list of operations");
  }
  if (document.length > MAX_OPERATIONS) {
    throw tooLarge(`The allowed maximum operations in a JSON patch is ${MAX_OPERATIONS}, got ${document.length}`);
  }
  return document.map((operation) => {
    const op = stringAt(operation, "op") ?? "";
    const from = op === "move" || op === "copy" ? parsePointer(stringAt(operation, "from")) : undefined;
    return { op, path: parsePointer(stringAt(operation, "path")), from, value: valueAt(operation, "value") };
  });
}

function parsePointer(pointer: string | undefined): string[] {
  if (pointer === undefined || !/^(\/|$)/.test(pointer))
    throw rejected('a path is missing, or does not start with "/"');
  return pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** The target is left alone. */
export function applyJsonPatch(target: Value, operations: readonly PatchOperation[]): Value {
  // With a holder around it, the whole document is a member like any other.
  const holder: Values = { root: clone(target) };
  const place = (path: readonly string[]): PointerTarget => resolvePointer(holder, path);
  let moved = 0;
  for (const { op, path, from = [], value } of operations) {
    if (op === "test") {
      if (!isEqual(place(path).read() ?? null, value ?? null)) throw rejected(`the test of /${path.join("/")} failed`);
    } else if (op === "remove") {
      place(path).take();
    } else if (op === "add" || op === "replace" || op === "copy" || op === "move") {
      const placed = op === "move" ? place(from).take() : op === "copy" ? place(from).read() : value;
      if (placed === undefined) throw rejected(`${op} at /${path.join("/")} has no value`);
      // Copies can double the document with each operation, and moves can deepen it.
      moved += measure(placed, path.length);
      if (moved > MAX_BODY_BYTES) throw tooLarge(`a JSON patch may add, copy and move at most ${MAX_BODY_BYTES} bytes`);
      place(path).put(clone(placed), op === "replace");
    } else {
      throw rejected(`${JSON.stringify(op)} is not an operation`);
    }
  }
  return holder.root ?? null;
}

interface PointerTarget {
  read(): Value | undefined;
  take(): Value;
  put(value: Value, isReplacement: boolean): void;
}

function resolvePointer(holder: Values, path: readonly string[]): PointerTarget {
  const missing = (): KubeError => rejected(`there is nothing at /${path.join("/")}`);
  let parent: Value | undefined = holder;
  let key = "root";
  for (const step of path) {
    parent = Array.isArray(parent) ? parent[indexIn(parent, key)] : isMap(parent) ? getOwn(parent, key) : undefined;
    key = step;
  }
  if (typeof parent !== "object" || parent === null) throw missing();
  const container = parent;
  const read = (): Value | undefined =>
    Array.isArray(container) ? container[indexIn(container, key)] : getOwn(container, key);
  return {
    read,
    take() {
      const value = read();
      if (value === undefined) throw missing();
      if (Array.isArray(container)) container.splice(indexIn(container, key), 1);
      else delete container[key];
      return value;
    },
    put(value, isReplacement) {
      // kube-apiserver lets `replace` add a key to an object, and manifests have come to rely on that.
      if (!Array.isArray(container)) return setOwn(container, key, value);
      const replaced = isReplacement ? 1 : 0;
      // An item that is added at -1 becomes the last, so it goes after the one that -1 names now.
      const shift = key.startsWith("-") && !isReplacement ? 1 : 0;
      const index = key === "-" ? container.length : indexIn(container, key) + shift;
      if (!(index >= 0 && index <= container.length - replaced)) throw missing();
      container.splice(index, replaced, value);
    },
  };
}

/** As in kube-apiserver, a negative index counts from the end. */
function indexIn(list: readonly Value[], step: string): number {
  return /^-?\d+$/.test(step) ? Number(step) + (Number(step) < 0 ? list.length : 0) : NaN;
}

/** About how many bytes a value takes. Fails if it would nest too deep at this depth. */
function measure(value: Value, depth: number): number {
  if (typeof value !== "object" || value === null) return String(value).length + 1;
  if (depth >= MAX_NESTING) throw rejected(`values would nest more than ${MAX_NESTING} deep`);
  const keys = Array.isArray(value) ? 0 : Object.keys(value).join().length;
  return Object.values(value).reduce<number>((sum, item) => sum + measure(item, depth + 1), keys + 2);
}

function rejected(why: string): KubeError {
  return kubeError({ code: 422, reason: "Invalid", message: `the JSON patch cannot be applied: ${why}`, details: {} });
}
