import { destination, type DestinationStream, type Logger, pino } from "pino";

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
