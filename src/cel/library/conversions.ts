// `int(x)`, `string(x)` and their like: https://github.com/google/cel-go/blob/v0.26.0/common/stdlib/standard.go

import { bytesOf } from "../../host/index.js";
import { strictUtf8 } from "../../go/bytes.js";
import { SECOND } from "../../go/duration.js";
import { scanCost } from "../cost/model.js";
import { fail } from "../errors.js";
import { parseDuration, parseTimestamp, Timestamp } from "../runtime/time.js";
import { checkedInt, MAX_INT, MAX_UINT, MIN_INT, typeNameOf, TypeValue, Uint, type Datum } from "../runtime/value.js";
import { A, BOOL, BYTES, DOUBLE, DURATION, DYN, INT, ORDERED, STRING, TIMESTAMP, typeOf, UINT } from "../types.js";
import type { Type } from "../types.js";
import { formatDouble, formatSeconds } from "../../go/numbers.js";
import { func, type Overload } from "./overload.js";

function refuse(target: Type, source: Type = STRING): never {
  return fail(`type conversion error from '${source.name}' to '${target.name}'`);
}

/** Reads a decimal integer, if it is within the bounds. */
export function parseInteger(text: string, least: bigint, most: bigint): bigint | undefined {
  if (!(least < 0n ? /^[+-]?\d+$/ : /^\d+$/).test(text) || Math.abs(Number(text)) > 2 ** 65) return undefined;
  const value = BigInt(text);
  return value >= least && value <= most ? value : undefined;
}

function parseDouble(written: string): number {
  const text = written.replace(/(?<=\d)_(?=\d)/g, "");
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  if (/^nan$/i.test(text)) return NaN;
  const [, sign, whole, fraction = "", power] = /^([+-]?)0x([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)$/i.exec(text) ?? [];
  let value = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text) ? Number(text) : NaN;
  if (whole !== undefined) value = parseInt(sign + whole + fraction, 16) * 2 ** (Number(power) - 4 * fraction.length);
  return Number.isFinite(value) ? value : refuse(DOUBLE);
}

function parseBool(text: string): boolean {
  if (["1", "t", "T", "true", "True", "TRUE"].includes(text)) return true;
  return ["0", "f", "F", "false", "False", "FALSE"].includes(text) ? false : refuse(BOOL);
}

export function decodeUtf8(bytes: Uint8Array): string {
  return strictUtf8(bytes) ?? fail("invalid UTF-8 in bytes, cannot convert to string");
}

const same = (value: Datum): Datum => value;

export function conversions(): Overload[] {
  const nameOf = (type: Type): string => type.name.replace("google.protobuf.", "").toLowerCase();
  return [
    ...ORDERED.map((type) => func(nameOf(type), [[type], type], same)),
    func("dyn", [[A], DYN], same),
    func("type", [[A], typeOf(A)], (value) => new TypeValue(typeNameOf(value))),
    func("bool", [[STRING], BOOL], parseBool),
    func("bytes", [[STRING], BYTES], (text) => bytesOf(text), { cost: scanCost, size: (size) => size * 4 }),

    func("int", [[UINT], INT], ({ value }) => checkedInt(value)),
    func("int", [[DOUBLE], INT], (value) =>
      Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : fail("integer overflow"),
    ),
    func("int", [[STRING], INT], (text) => parseInteger(text, MIN_INT, MAX_INT) ?? refuse(INT)),
    func("int", [[TIMESTAMP], INT], (time) => time.seconds),
    func("int", [[DURATION], INT], (duration) => duration.nanoseconds),

    func("uint", [[INT], UINT], (value) => new Uint(value)),
    func("uint", [[DOUBLE], UINT], (value) =>
      value >= 0 && value < 2 ** 64 ? new Uint(BigInt(Math.trunc(value))) : fail("unsigned integer overflow"),
    ),
    func("uint", [[STRING], UINT], (text) => new Uint(parseInteger(text, 0n, MAX_UINT) ?? refuse(UINT))),

    func("double", [[INT], DOUBLE], Number),
    func("double", [[UINT], DOUBLE], ({ value }) => Number(value)),
    func("double", [[STRING], DOUBLE], parseDouble),

    func("string", [[BOOL], STRING], String),
    func("string", [[INT], STRING], String),
    func("string", [[UINT], STRING], ({ value }) => String(value)),
    func("string", [[DOUBLE], STRING], formatDouble),
    func("string", [[BYTES], STRING], decodeUtf8, { cost: scanCost, size: (size) => size }),
    func("string", [[TIMESTAMP], STRING], String),
    func("string", [[DURATION], STRING], formatSeconds),

    func("timestamp", [[STRING], TIMESTAMP], (text) => (parseTimestamp(text) ?? refuse(TIMESTAMP)).checked()),
    func("timestamp", [[INT], TIMESTAMP], (seconds) => new Timestamp(seconds * SECOND).checked()),
    func("duration", [[STRING], DURATION], (text) => parseDuration(text) ?? refuse(DURATION)),
    // Kubernetes declares this one and never implemented it.
    func("duration", [[INT], DURATION], () => refuse(DURATION, INT)),
  ];
}
