import { destination, type DestinationStream, type Logger, pino } from "pino";
import { KubeError } from "../kube/errors.js";
import { CozyschemaError } from "../values/errors.js";

export const LOG_LEVELS = ["debug", "info", "warn", "error"] as const;

/** One JSON object a line, on stderr unless another output is given. */
export function createLog(level: string, output: DestinationStream = destination({ fd: 2, sync: true })): Logger {
  return pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    output,
  );
}

/** What may be logged of a failure. The message of a refusal or of a bug may quote values, and is left out. */
export function loggable(error: unknown): string {
  if (error instanceof KubeError && [400, 422].includes(error.statusCode)) return `${error.statusCode} ${error.reason}`;
  if (error instanceof CozyschemaError) return error.message;
  if (!(error instanceof Error)) return "unknown failure";
  const frames = (error.stack ?? "").slice(String(error).length).trim();
  return `${error.name}${"code" in error ? ` ${String(error.code)}` : ""} ${frames}`;
}
