import { KubeError, kubeError } from "../../kube/errors.js";
import { CozyschemaError } from "../../errors/errors.js";
import { stringAt } from "../../values/path.js";
import type { Scope } from "../types.js";
import { type Job, JOBS } from "./jobs.js";
import { packConverter, type Task, type TaskResult } from "./task.js";
import { weightOf } from "./weight.js";

/** About 3,000 values. Anything larger goes to a worker without being tried here. */
const MAX_MAIN_THREAD_WEIGHT = 64 * 1024;

/** Whether data is small enough for a job on it to be tried on the main thread. */
export function fitsMainThread(data: unknown): boolean {
  return weightOf(data) <= MAX_MAIN_THREAD_WEIGHT;
}

const JOB_NAMES = new Map([...JOBS].map(([name, job]) => [job, name]));

/**
 * Runs one of the `JOBS`: at once if it is cheap, and otherwise on a worker thread when it is the user's turn. Past the
 * worker's deadline or memory it fails with 422, whose cause is a `limit-exceeded`.
 */
export async function work<Input, Output>(scope: Scope, job: Job<Input, Output>, input: Input): Promise<Output> {
  const name = JOB_NAMES.get(job);
  if (name === undefined) throw new Error(`${job.name} is not among the jobs that a worker knows`);
  const weight = weightOf(input);
  // A job refuses values that nest so deep before it does any work on them.
  if (weight === Infinity) return job(scope, input);
  const { mainThread } = scope.backend.workers;
  const user = scope.call.user.name;
  const done = weight <= MAX_MAIN_THREAD_WEIGHT ? mainThread.tryToRun(user, () => job(scope, input)) : undefined;
  if (done !== undefined) return done.result;

  const running = scope.backend.workers.run(taskOf(scope, name, input), { user, weight, signal: scope.call.signal });
  const answer = await running.catch((error: unknown) => {
    if (!(error instanceof CozyschemaError) || error.code !== "limit-exceeded") throw error;
    const message = `the request is too costly: ${error.message}; change less at a time`;
    throw kubeError({ code: 422, reason: "Invalid", message }, error);
  });
  // The worker answers with a TaskResult, which holds what this job returned.
  return outputOf(scope, answer as TaskResult) as Output;
}

function taskOf({ backend, call, definition, version, namespace }: Scope, job: string, input: unknown): Task {
  const { name, kind, plural, prefix, converter } = definition;
  return {
    job,
    input,
    group: backend.group,
    method: call.method,
    definition: { name, kind, plural, prefix },
    converter: packConverter(converter),
    version: version.name,
    namespace,
  };
}

function outputOf({ backend, call }: Scope, { outcome, warnings, errors }: TaskResult): unknown {
  for (const warning of warnings) call.warnings.add(warning);
  for (const { fields, message } of errors) backend.log.error(fields, message);
  if ("output" in outcome) return outcome.output;
  // The cause tells the log what it may show of the message.
  const cause = new CozyschemaError("program", stringAt(outcome.status, "message") ?? "", {
    redacted: outcome.loggable,
  });
  throw new KubeError(outcome.status, cause);
}
