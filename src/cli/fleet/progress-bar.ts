import { Presets, SingleBar } from "cli-progress";
import { wantsColour } from "../output.js";

export interface ProgressBar {
  update: (progress: { done: number; total: number }) => void;
  stop: () => void;
  /** Whether the cursor is on the bar's line. */
  isShown: () => boolean;
}

/** A bar on stderr, if that is a terminal and plain output was not asked for. It appears with the first work to show. */
export function createProgressBar(title: string): ProgressBar {
  const format = `${title} {bar} {value}/{total}, {eta_formatted} to go`;
  // Line wrapping is left on, as Ctrl-C would leave the terminal without it.
  const bar = new SingleBar({ format, clearOnComplete: true, linewrap: true }, Presets.shades_classic);
  let isStarted = false;
  return {
    update({ done, total }) {
      if (total === 0 || !wantsColour(process.stderr)) return;
      if (!isStarted) bar.start(total, done);
      isStarted = true;
      bar.setTotal(total);
      bar.update(done);
    },
    stop: () => bar.stop(),
    isShown: () => isStarted,
  };
}
