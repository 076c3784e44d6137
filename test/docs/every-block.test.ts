// Each fenced block of the manual is run by a test, which takes it from its page with `block`.
import { transformSync } from "esbuild";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository } from "../support/files.js";
import { examplesOf, findBlock, pages, readPage } from "./pages.js";

const PICTURES = [
  findBlock("architecture", "api/*.yaml --build-->"),
  findBlock("concepts", "its guard passes"),
  findBlock("cozystack", "tenant --> kube-apiserver"),
  findBlock("package-format", "generated: runs the guard"),
];

/** authoring/tutorial.test.ts runs the page from top to bottom, and compares all that it shows. */
const TUTORIAL = examplesOf("docs/tutorial.md", "sh", "text");

const CALL = /\bblock\(\s*"([^"]+)",\s*"([^"]+)",?\s*\)/g;

function blocksThatTestsTake() {
  const files = readdirSync(join(repository, "test"), { recursive: true }).filter((file) => file.endsWith(".ts"));
  const sources = files
    .map((file) => readPage(`test/${file}`))
    .filter((source) => source.includes("block("))
    // This drops the comments, so that a call in one does not count.
    .map((source) => transformSync(source, { loader: "ts", minifyWhitespace: true, charset: "utf8" }).code);
  return [...sources.join("\n").matchAll(CALL)].map(([, name, text]) => findBlock(name, text));
}

test("every block of the manual is a picture, or is run by a test", () => {
  const known = [...PICTURES, ...TUTORIAL, ...blocksThatTestsTake()].map(({ place }) => place);
  const manual = pages.filter((page) => page === "README.md" || page.startsWith("docs"));
  const places = manual.flatMap((page) => examplesOf(page)).map(({ place }) => place);
  const notRun = places.filter((place) => !known.includes(place));
  expect(notRun, "blocks that no test takes").toEqual([]);
});
