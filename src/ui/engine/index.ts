import { convert, counterpartRanges, generate } from "./convert.js";
import { inspect } from "./open.js";
import { release, submit } from "./release.js";
import { search } from "./search.js";

/** Each method is a pure function of its request, so the page may drop a worker and start another at any time. */
export const engine = { inspect, convert, counterpartRanges, generate, search, release, submit };

export type Method = keyof typeof engine;
export type RequestOf<M extends Method> = Parameters<(typeof engine)[M]>[0];
export type AnswerOf<M extends Method> = ReturnType<(typeof engine)[M]>;
