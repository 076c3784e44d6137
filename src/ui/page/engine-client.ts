import { createContext, useContext, useEffect, useState } from "react";
import type { AnswerOf, Method, RequestOf } from "../engine/index.js";

type EngineOutcome<Answer> = { answer: Answer; failure?: undefined } | { answer?: undefined; failure: string };

interface EngineJob {
  method: Method;
  request: unknown;
  /** Unset once nobody waits for the job. */
  deliver: ((outcome: EngineOutcome<never>) => void) | undefined;
}

/** A worker that runs one job at a time. One that overruns its time is ended, and the next job gets a new worker. */
class EngineWorker {
  #worker: Worker | undefined;
  #running: EngineJob | undefined;
  #waiting: EngineJob[] = [];
  #timer: number | undefined;

  /** `abandonedJobMs` is how long a job that nobody waits for may go on. Starting a new worker is not free. */
  constructor(private readonly limits: { seconds: number; abandonedJobMs: number }) {}

  /** Gives a function that withdraws the job. */
  ask<M extends Method>(
    method: M,
    request: RequestOf<M>,
    deliver: (outcome: EngineOutcome<AnswerOf<M>>) => void,
  ): () => void {
    const job: EngineJob = { method, request, deliver };
    this.#waiting.push(job);
    this.#startNext();
    return () => {
      job.deliver = undefined;
      this.#waiting = this.#waiting.filter((other) => other !== job);
      if (this.#running === job) this.#giveUpAfter(this.limits.abandonedJobMs);
    };
  }

  #startNext(): void {
    if (this.#running !== undefined) return;
    this.#running = this.#waiting.shift();
    if (this.#running === undefined) return;
    const { method, request } = this.#running;
    this.#worker ??= this.#createWorker();
    this.#worker.postMessage({ method, request });
    this.#giveUpAfter(this.limits.seconds * 1000);
  }

  #createWorker(): Worker {
    const worker = new Worker("worker.js");
    worker.onmessage = ({ data }: MessageEvent<EngineOutcome<never>>) => this.#finish(data);
    worker.onerror = () => this.#abandon("the engine could not be started; is cozyschema still running?");
    return worker;
  }

  #giveUpAfter(milliseconds: number): void {
    clearTimeout(this.#timer);
    const failure = `the engine was stopped after ${this.limits.seconds} seconds of work`;
    this.#timer = window.setTimeout(() => this.#abandon(failure), milliseconds);
  }

  #abandon(failure: string): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#finish({ failure });
  }

  #finish(outcome: EngineOutcome<never>): void {
    clearTimeout(this.#timer);
    const job = this.#running;
    this.#running = undefined;
    job?.deliver?.(outcome);
    this.#startNext();
  }
}

const foreground = new EngineWorker({ seconds: 20, abandonedJobMs: 2000 });
/** The search takes seconds, so it has a worker of its own. */
const background = new EngineWorker({ seconds: 180, abandonedJobMs: 0 });
/** A search starts when typing pauses for this long. */
const SEARCH_DELAY_MS = 400;

/** Told of each failure that the engine has no better word for. */
export const FailureContext = createContext<(failure: string) => void>(() => undefined);

export interface Answered<M extends Method> {
  request: RequestOf<M>;
  answer: AnswerOf<M>;
}

/**
 * The latest answer of the engine, with the request that it is for. That is an earlier request until this one is
 * answered. A request is asked again whenever its identity changes, so memoize it. `onUnanswered` is told of a
 * request that will get no answer, and must keep its identity too.
 */
export function useAnswer<M extends Method>(
  method: M,
  request: RequestOf<M> | undefined,
  onUnanswered?: (request: RequestOf<M>) => void,
): Answered<M> | undefined {
  const [answered, setAnswered] = useState<Answered<M>>();
  const reportFailure = useContext(FailureContext);
  useEffect(() => {
    if (request === undefined) return undefined;
    const deliver = (outcome: EngineOutcome<AnswerOf<M>>): void => {
      if (outcome.failure === undefined) return setAnswered({ request, answer: outcome.answer });
      reportFailure(outcome.failure);
      onUnanswered?.(request);
    };
    if (method !== "search") return foreground.ask(method, request, deliver);
    let withdraw: (() => void) | undefined;
    const timer = setTimeout(() => (withdraw = background.ask(method, request, deliver)), SEARCH_DELAY_MS);
    return () => {
      clearTimeout(timer);
      withdraw?.();
    };
  }, [method, request, reportFailure, onUnanswered]);
  return answered;
}

/** For what a click asks once. */
export function askOnce<M extends Method>(method: M, request: RequestOf<M>): Promise<AnswerOf<M>> {
  return new Promise((resolve, reject) => {
    foreground.ask(method, request, (outcome) => {
      if (outcome.failure === undefined) resolve(outcome.answer);
      else reject(new Error(outcome.failure));
    });
  });
}

/** The value, or while there is none, the last one that there was. */
export function useLastGood<T>(value: T | undefined): T | undefined {
  const [last, setLast] = useState(value);
  if (value !== undefined && value !== last) setLast(value);
  return value ?? last;
}
