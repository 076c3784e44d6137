import { createRequire } from "node:module";

/** A module that is loaded when it is first needed, so that starting up does not pay for it. */
export function lazyModule<T>(name: string): () => T {
  let loaded: T | undefined;
  return () => (loaded ??= createRequire(import.meta.url)(name) as T); // The caller names the module's type.
}
