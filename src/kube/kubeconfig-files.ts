import { existsSync, readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { CozyschemaError } from "../errors/errors.js";
import { listAt, mapAt, stringAt, valueAt } from "../values/path.js";
import { didYouMean } from "../errors/did-you-mean.js";
import { decodeText } from "../host/text.js";
import type { Value, Values } from "../values/value.js";
import { parseValues } from "../values/yaml/index.js";

type Section = "cluster" | "context" | "user";

/** A cluster, context or user, which knows its file: that is where its relative paths start and its errors point. */
export class KubeconfigEntry {
  readonly fields: Values;
  readonly #file: string;
  readonly #label: string;

  constructor(fields: Values, file: string, label: string) {
    this.fields = fields;
    this.#file = file;
    this.#label = label;
  }

  /** An empty string counts as absent, as it does for kubectl. */
  text(...path: string[]): string | undefined {
    const value = valueAt(this.fields, ...path) ?? "";
    if (typeof value !== "string") throw this.error(`${path.join(".")} must be a string`);
    return value === "" ? undefined : value;
  }

  resolve(path: string): string {
    return resolve(dirname(this.#file), path);
  }

  /** The PEM text in `<field>-data`, or else in the file that `<field>` names. */
  pem(field: string): string | undefined {
    const data = this.text(`${field}-data`);
    const path = this.text(field);
    const text =
      data === undefined ? path && readConfigFile(this.resolve(path)) : Buffer.from(data, "base64").toString();
    if (text !== undefined && !text.includes("-----BEGIN ")) throw this.error(`${field} is not in PEM form`);
    return text;
  }

  error(detail: string): CozyschemaError {
    return new CozyschemaError("cluster", `${this.#label}: ${detail}`, { location: { file: this.#file } });
  }
}

export interface Kubeconfig {
  currentContext: string | undefined;
  isEmpty: boolean;
  /** Fails when there is no such entry. */
  find(section: Section, name: string): KubeconfigEntry;
}

/**
 * Merges kubeconfig files as kubectl does: the first to define a name, or the current context, wins.
 * https://github.com/kubernetes/client-go/blob/v0.35.0/tools/clientcmd/loader.go
 */
export function readKubeconfig(files: readonly string[], { areOptional }: { areOptional: boolean }): Kubeconfig {
  const present = files.filter((file) => !areOptional || existsSync(file));
  const documents = present.map((file) => ({ file, content: parseValues(readConfigFile(file), file) }));
  const entriesOf = (section: Section): { file: string; entry: Value; name: string }[] =>
    documents.flatMap(({ file, content }) =>
      listAt(content, `${section}s`).map((entry) => ({ file, entry, name: stringAt(entry, "name") ?? "" })),
    );
  return {
    currentContext: documents.map(({ content }) => stringAt(content, "current-context")).find(Boolean),
    isEmpty: entriesOf("cluster").length + entriesOf("context").length === 0,
    find(section, name) {
      const entries = entriesOf(section);
      const found = entries.find((entry) => entry.name === name);
      const label = `${section} ${JSON.stringify(name)}`;
      if (found !== undefined) return new KubeconfigEntry(mapAt(found.entry, section) ?? {}, found.file, label);
      const names = entries.map((entry) => entry.name);
      throw new CozyschemaError("cluster", `there is no ${label} in ${files.join(", ")}${didYouMean(name, names)}`);
    },
  };
}

export function readConfigFile(file: string): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    const why = error instanceof Error && "code" in error ? String(error.code) : "unknown error";
    const detail = why === "ENOENT" ? "no such file" : `cannot be read (${why})`;
    throw new CozyschemaError("file", detail, { location: { file }, cause: error });
  }
  return decodeText(bytes, file);
}
