import { evaluateConditions, evaluatePolicy } from "../admission/evaluate.js";
import { readSpec, readSpecOnly } from "../resource/releases.js";
import { renderYaml } from "../resource/yaml.js";
import type { WorkScope } from "../types.js";
import { convertWrite, proposeAndConvert } from "../write/convert.js";
import { decodeEdit } from "../write/edit.js";
import { setsAside, specAfterEdits } from "../write/preview.js";
import { propose } from "../write/propose.js";

/**
 * A step of a request whose cost grows with what a tenant has sent or stored. It does no I/O, and takes and gives plain
 * data, so it can run on any thread and can be given up and run again.
 */
export type Job<Input, Output> = (scope: WorkScope, input: Input) => Output;

/** Every job, under the name by which a worker knows it. */
export const JOBS = new Map<string, Job<never, unknown>>(
  Object.entries({
    convertWrite,
    decodeEdit,
    evaluateConditions,
    evaluatePolicy,
    propose,
    proposeAndConvert,
    readSpec,
    readSpecOnly,
    renderYaml,
    setsAside,
    specAfterEdits,
  }),
);
