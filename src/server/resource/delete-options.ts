import { badRequest } from "../../kube/errors.js";
import { listAt, stringAt, valueAt } from "../../values/path.js";
import { isMap, type Values } from "../../values/value.js";
import { unsupportedValue } from "../failures.js";
import { isTrueParameter } from "../route.js";
import type { Call } from "../types.js";
import { decodeBody } from "./decode.js";
import { dryRunErrors, refuseOptions } from "./options.js";

const POLICIES = ["Foreground", "Background", "Orphan"];

/** The options that we pass on. They come from the body if there is one, and otherwise from the query. */
export async function deleteOptions(call: Call): Promise<Values> {
  const bytes = await call.readBody();
  const given = bytes.length > 0 ? decodeBody(call, bytes).value : optionsInQuery(call);
  const options: Values = { apiVersion: "v1", kind: "DeleteOptions" };
  const take = (field: string, isRight: (value: unknown) => boolean): void => {
    const value = valueAt(given, field) ?? null;
    if (value !== null && !isRight(value)) throw badRequest(`${field} of DeleteOptions has the wrong type`);
    if (value !== null) options[field] = value;
  };
  if (!isMap(given) || (given.kind ?? "DeleteOptions") !== "DeleteOptions")
    throw badRequest("the body is not DeleteOptions");
  const isText = (value: unknown): boolean => typeof value === "string";
  take("propagationPolicy", isText);
  take("orphanDependents", (value) => typeof value === "boolean");
  take("gracePeriodSeconds", Number.isInteger);
  take("dryRun", (value) => Array.isArray(value) && value.every(isText));
  take(
    "preconditions",
    (value) =>
      typeof value === "object" &&
      !Array.isArray(value) &&
      Object.values(value ?? {}).every((part) => part === null || isText(part)),
  );

  const errors = dryRunErrors(listAt(options, "dryRun").filter((mode) => typeof mode === "string"));
  const policy = stringAt(options, "propagationPolicy");
  if (policy !== undefined && !POLICIES.includes(policy))
    errors.push(unsupportedValue("propagationPolicy", policy, [...POLICIES, "nil"]));
  refuseOptions("DeleteOptions", errors);
  return options;
}

function optionsInQuery({ query }: Call): Values {
  const { propagationPolicy = null, orphanDependents, gracePeriodSeconds, dryRun } = query;
  return {
    propagationPolicy,
    orphanDependents: orphanDependents === undefined ? null : isTrueParameter(orphanDependents),
    gracePeriodSeconds: gracePeriodSeconds === undefined ? null : Number(gracePeriodSeconds),
    dryRun: dryRun === undefined ? null : [dryRun],
  };
}
