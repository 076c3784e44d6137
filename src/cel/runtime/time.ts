import { MILLISECOND, parseNanoseconds, SECOND } from "../../go/duration.js";
import { parseRfc3339 } from "../../go/time.js";
import { fail, noSuchOverload } from "../errors.js";
import { checkedInt, compareScalars, Instance, type Datum } from "./value.js";

export const DURATION_NAME = "google.protobuf.Duration";
export const TIMESTAMP_NAME = "google.protobuf.Timestamp";

abstract class Nanoseconds extends Instance {
  constructor(readonly nanoseconds: bigint) {
    super();
  }

  equals(other: Datum): boolean {
    return other instanceof Nanoseconds && other.typeName === this.typeName && other.nanoseconds === this.nanoseconds;
  }

  override compare(other: Datum): number {
    if (!(other instanceof Nanoseconds) || other.typeName !== this.typeName) return noSuchOverload();
    return compareScalars(this.nanoseconds, other.nanoseconds);
  }
}

export class Duration extends Nanoseconds {
  readonly typeName = DURATION_NAME;

  constructor(nanoseconds: bigint) {
    super(checkedInt(nanoseconds));
  }
}

/** The first moment of the year 1, which is also the zero value. */
export const EARLIEST = -62_135_596_800n * SECOND;
const YEAR_10000 = 253_402_300_800n * SECOND;

export class Timestamp extends Nanoseconds {
  readonly typeName = TIMESTAMP_NAME;

  /** `offset` is the zone that it was written in, in seconds east of UTC. Only printing shows it. */
  constructor(
    nanoseconds: bigint,
    readonly offset = 0,
  ) {
    super(nanoseconds);
  }

  /** Itself, if it is in the years that arithmetic and conversions may give. */
  checked(): Timestamp {
    return this.nanoseconds < EARLIEST || this.nanoseconds >= YEAR_10000 ? fail("timestamp overflow") : this;
  }

  /** The nanoseconds past the last whole second. */
  get fraction(): bigint {
    return ((this.nanoseconds % SECOND) + SECOND) % SECOND;
  }

  get seconds(): bigint {
    return (this.nanoseconds - this.fraction) / SECOND;
  }

  /** A date whose UTC fields are what a clock shows at an offset. */
  clockAt(offset: number): Date {
    return new Date((Number(this.seconds) + offset) * 1000 + Number(this.fraction / MILLISECOND));
  }

  override toString(): string {
    const fraction = `.${String(this.fraction).padStart(9, "0")}`.replace(/\.?0*$/, "");
    const minutes = Math.abs(this.offset) / 60;
    const zone = [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0")).join(":");
    const clock = this.clockAt(this.offset).toISOString().slice(0, -5);
    return clock + fraction + (this.offset === 0 ? "Z" : (this.offset < 0 ? "-" : "+") + zone);
  }
}

export function parseTimestamp(text: string): Timestamp | undefined {
  const instant = parseRfc3339(text);
  return instant && new Timestamp(instant.nanoseconds, instant.offset);
}

export function parseDate(text: string): Timestamp | undefined {
  return parseTimestamp(`${text}T00:00:00Z`);
}

export function parseDuration(text: string): Duration | undefined {
  const nanoseconds = parseNanoseconds(text);
  return nanoseconds === undefined ? undefined : new Duration(nanoseconds);
}
