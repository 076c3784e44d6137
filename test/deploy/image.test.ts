import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository } from "../support/files.js";

const read = (file: string) => readFileSync(join(repository, file), "utf8");

// No test builds the image, so this at least notices a file that has moved.
test("the Dockerfile copies files that exist, and .dockerignore admits exactly those", () => {
  const copies = [...read("Dockerfile").matchAll(/^COPY (?!--from)(.*) \S+$/gm)];
  const copied = new Set(copies.flatMap(([, sources]) => sources.split(" ")));
  expect([...copied].filter((file) => !existsSync(join(repository, file)))).toEqual([]);
  expect(new Set(read(".dockerignore").match(/(?<=^!).*/gm))).toEqual(copied);
});
