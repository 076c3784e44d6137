import { define, derived, type Builtins } from "./builtin.js";

function clean(path: string): string {
  const root = path.startsWith("/") ? "/" : "";
  const kept: string[] = [];
  for (const name of path.split("/")) {
    if (name === ".." && kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (name !== "" && name !== "." && (name !== ".." || root === "")) kept.push(name);
  }
  return root + kept.join("/") || ".";
}

function extension(path: string): string {
  const dot = path.lastIndexOf(".");
  return dot > path.lastIndexOf("/") ? path.slice(dot) : "";
}

const base = derived(define(["chars"], (path) => (path === "" ? "." : (path.split("/").findLast(Boolean) ?? "/"))));
const dir = derived(define(["chars"], (path) => clean(path.slice(0, path.lastIndexOf("/") + 1))));
const ext = derived(define(["string"], extension));
const cleaned = derived(define(["chars"], clean));
const isAbs = define(["string"], (path) => path.startsWith("/"));

/** The `os` variants are those of Linux on every system, so that a template means the same everywhere. */
export const paths: Builtins = {
  ...{ base, dir, ext, clean: cleaned, isAbs },
  ...{ osBase: base, osDir: dir, osExt: ext, osClean: cleaned, osIsAbs: isAbs },
};
