import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { repository } from "../support/files.js";

const markdownIn = (folder: string) =>
  readdirSync(join(repository, folder))
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name));

/** The manual's pages, by their paths in the repository. */
export const pages = [".", "docs", "examples/postgres"].flatMap(markdownIn);

export const readPage = (page: string) => readFileSync(join(repository, page), "utf8");

const FENCED = /^ *(```+|~~~+)(\w*).*\n([^]*?)^ *\1$/gm;

export const proseOf = (page: string) => readPage(page).replace(FENCED, "");

/** The fenced blocks of a page, or only those that are in one of these languages. */
export function examplesOf(page: string, ...languages: string[]) {
  const text = readPage(page);
  return [...text.matchAll(FENCED)]
    .filter(({ 2: language }) => languages.length === 0 || languages.includes(language))
    .map(({ 3: code, index }) => ({ code, place: `${page}:${text.slice(0, index).split("\n").length}` }));
}

/** The one block of a page that holds this text. A page is named as `README`, or as `rules` for docs/rules.md. */
export function findBlock(name: string, text: string) {
  const page = name === "README" ? "README.md" : `docs/${name}.md`;
  const found = examplesOf(page).filter(({ code }) => code.includes(text));
  if (found.length !== 1) throw new Error(`${found.length} blocks of ${page} hold "${text}"; exactly one must`);
  return found[0];
}

/** The code of a block, for a test to run. Pass two string literals: every-block.test.ts reads them in your source. */
export const block = (name: string, text: string) => findBlock(name, text).code;
