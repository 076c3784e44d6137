import { formatNanoseconds } from "../../go/duration.js";
import { narrowInteger } from "../../values/value.js";
import { type Builtin, define, StructWithMethods } from "../functions/builtin.js";
import { float, type GoValue } from "../go/value.js";

export class GoDuration extends StructWithMethods {
  readonly type = "time.Duration";
  readonly kind = "int64";
  readonly nanoseconds: bigint;

  constructor(nanoseconds: bigint) {
    super();
    this.nanoseconds = nanoseconds;
  }

  toString(): string {
    return formatNanoseconds(this.nanoseconds);
  }

  override toJson(): number | bigint {
    return narrowInteger(this.nanoseconds);
  }

  method(name: string): Builtin | undefined {
    const seconds = Number(this.nanoseconds) / 1e9;
    const results: Record<string, GoValue> = {
      Hours: float(seconds / 3600),
      Minutes: float(seconds / 60),
      Seconds: float(seconds),
      Milliseconds: narrowInteger(this.nanoseconds / 1_000_000n),
      Microseconds: narrowInteger(this.nanoseconds / 1000n),
      Nanoseconds: this.toJson(),
      String: this.toString(),
    };
    return Object.hasOwn(results, name) ? define([], () => results[name]) : undefined;
  }
}
