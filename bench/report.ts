export interface Row {
  work: string;
  unit: string;
  ours: number;
  peer?: number;
  /** Bounds on `ours / peer`, or on `ours` where there is no peer. */
  atLeast?: number;
  atMost?: number;
}

const rounded = (value: number) => (value >= 100 ? Math.round(value).toLocaleString("en") : value.toPrecision(3));

/** Prints a Markdown table. */
export function printRows(title: string, rows: Row[]) {
  console.log(`\n| ${title} | Ours | Peer | Ratio | Target |\n| --- | --- | --- | --- | --- |`);
  for (const { work, unit, ours, peer, atLeast, atMost } of rows) {
    const measured = ours / (peer ?? 1);
    const bound = `${atLeast ?? atMost}${peer === undefined ? ` ${unit}` : "×"}`;
    const verdict = measured >= (atLeast ?? 0) && measured <= (atMost ?? Infinity) ? "" : ", missed";
    const target = (atLeast ?? atMost) === undefined ? "" : `${atLeast ? "at least" : "at most"} ${bound}${verdict}`;
    const comparison = peer === undefined ? ["", ""] : [`${rounded(peer)} ${unit}`, `${measured.toFixed(2)}×`];
    console.log(`| ${[work, `${rounded(ours)} ${unit}`, ...comparison, target].join(" | ")} |`);
  }
}

export function percentile(samples: number[], share: number) {
  return samples.toSorted((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(samples.length * share))];
}

export async function milliseconds(work: () => unknown) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median times of two pieces of work that take turns, after some turns that do not count. */
export async function medianTimes(turns: number, ours: () => unknown, peer: () => unknown) {
  const warmUp = Math.ceil(turns / 4);
  const times = { ours: [], peer: [] };
  for (let turn = 0; turn < warmUp + turns; turn++) {
    times.ours.push(await milliseconds(ours));
    times.peer.push(await milliseconds(peer));
  }
  return {
    unit: "ms",
    ours: percentile(times.ours.slice(warmUp), 0.5),
    peer: percentile(times.peer.slice(warmUp), 0.5),
  };
}
