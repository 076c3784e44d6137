// What a worker thread runs.
import type { Converter } from "../../conversion/types.js";
import { loggable } from "../../kube/loggable.js";
import { toFailure } from "../failures.js";
import type { WorkScope } from "../types.js";
import { JOBS } from "./jobs.js";
import { type Task, type TaskResult, unpackConverter } from "./task.js";

/** By the name of the definition, the converter that was last used. */
const converters = new Map<string, { id: string; converter: Converter }>();

export default function runTask(task: Task): TaskResult {
  const warnings = new Set<string>();
  const errors: TaskResult["errors"] = [];
  let outcome: TaskResult["outcome"];
  try {
    const converter = converterFor(task);
    const scope: WorkScope = {
      backend: { group: task.group, log: { error: (fields, message) => void errors.push({ fields, message }) } },
      call: { method: task.method, warnings },
      definition: { ...task.definition, converter },
      version: converter.version(task.version),
      namespace: task.namespace,
    };
    // `work` has checked the input against the type of this very job.
    outcome = { output: JOBS.get(task.job)?.(scope, task.input as never) };
  } catch (error) {
    outcome = { status: toFailure(error).status, loggable: loggable(error) };
  }
  return { outcome, warnings: [...warnings], errors };
}

function converterFor({ definition: { name }, converter: packed }: Task): Converter {
  const known = converters.get(name);
  if (known?.id === packed.id) return known.converter;
  const converter = unpackConverter(packed, name);
  converters.set(name, { id: packed.id, converter });
  return converter;
}
