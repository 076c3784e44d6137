import { destination, type DestinationStream, type Logger, pino } from "pino";
import { loggable } from "../kube/loggable.js";

const REPEAT_MS = 60_000;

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

/** Gives an error handler for a task in the background. A failure that lasts is logged once a minute. */
export function createFailureLogger(log: Logger): (task: string) => (error: unknown) => void {
  return (task) => {
    let last = { error: "", at: -Infinity };
    return (failure) => {
      const error = loggable(failure);
      if (error === last.error && performance.now() - last.at < REPEAT_MS) return;
      last = { error, at: performance.now() };
      log.warn({ error }, `cannot ${task}`);
    };
  };
}
