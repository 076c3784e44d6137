import { expect } from "vitest";
import * as core from "../../src/core.js";
import * as library from "../../src/index.js";

const IMPORT = /^import (\{[^}]*\}) from (".*");$/gm;
/** A statement, and a comment beside it or in the lines below it. */
const RESULT = /^(\w.*);[ \n]((?:\/\/.*\n)+)/gm;
const AsyncFunction = (async () => {}).constructor;

/** Runs JavaScript of the manual, in which a comment after a statement is the value that it must have. */
export async function runSnippet(code: string, variables = {}) {
  expect(code).toMatch(RESULT);
  const given = { expect, modules: { cozyschema: library, "cozyschema/core": core }, ...variables };
  const body = code
    .replace(IMPORT, "const $1 = modules[$2];")
    .replace(RESULT, (_, call, comment) => `expect(${call}).toEqual(${comment.replace(/^\/\//gm, "")});`);
  await new AsyncFunction(...Object.keys(given), body)(...Object.values(given));
}
