import { bytesOf, textOfBytes } from "../../host/index.js";
import { CozyschemaError, unlessRefused } from "../../errors/errors.js";
import { listAt, mapAt, stringAt } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import { type DraftDocument, DraftFile, type DocumentPlace } from "./draft.js";
import { type InputFile, inputOfText } from "./input.js";
import type { ConvertJob } from "./job.js";
import type { Remark } from "./report.js";

/** All the files of one run. They refer to each other, so they are read before any is converted. */
export class Workspace {
  readonly remarks: Remark[] = [];
  readonly files: DraftFile[] = [];
  /** The inputs that are neither YAML nor JSON, each with the reason. */
  readonly unreadable: { input: InputFile; error: CozyschemaError }[] = [];
  /** The files that are kept inside others, outer ones first. */
  readonly embedded: DraftFile[] = [];
  /** Every Kubernetes object, those in lists too. */
  readonly objects: DocumentPlace[];
  readonly #byPath = new Map<string, DraftFile>();
  readonly #inside = new Map<DraftDocument, DraftFile[]>();
  readonly #claimed = new Map<DraftDocument, DocumentPlace[]>();

  constructor(
    inputs: readonly InputFile[],
    readonly job: ConvertJob,
  ) {
    for (const input of inputs) {
      try {
        const file = new DraftFile(input, this.remarks);
        this.files.push(file);
        this.#byPath.set(input.absolutePath, file);
      } catch (error) {
        if (!(error instanceof CozyschemaError)) throw error;
        this.unreadable.push({ input, error });
      }
    }
    const tops = this.files.flatMap(({ filled }) => filled);
    this.objects = tops.filter(({ value }) => this.isManifest(value)).flatMap(objectsAt);
  }

  fileAt(absolutePath: string): DraftFile | undefined {
    return this.#byPath.get(absolutePath);
  }

  /** Values may have the fields `apiVersion` and `kind` too, if their schema says so. */
  isManifest(value: Value | undefined): boolean {
    const keys = ["apiVersion", "kind"];
    if (!keys.every((key) => stringAt(value, key) !== undefined)) return false;
    const { versions } = this.job.converter;
    const areFields = versions.some(({ compiled }) => keys.every((key) => compiled.root.properties.has(key)));
    return !areFields || mapAt(value, "metadata") !== undefined || listAt(value, "items").length > 0;
  }

  /** The string at a place, read as a file of its own. Gives nothing if there is none, or it is not YAML. */
  open(place: DocumentPlace, encoding: "utf8" | "base64" = "utf8"): DraftFile | undefined {
    const known = this.#inside.get(place.document)?.find(({ holder }) => holder?.place.isSame(place));
    const stored = place.string;
    if (known !== undefined || stored === undefined) return known;
    const text = textOfBytes(bytesOf(stored, encoding), "utf8");
    const store = (edited: string): string => textOfBytes(bytesOf(edited, "utf8"), encoding);
    const file = unlessRefused(
      () => new DraftFile(inputOfText(place.input.path, text), this.remarks, { place, store }),
    );
    if (file === undefined) return undefined;
    this.embedded.push(file);
    this.#inside.set(place.document, [...(this.#inside.get(place.document) ?? []), file]);
    return file;
  }

  /** Whether a file is printed: one with manifests always is, so that the output can take the input's place. */
  isShown({ documents }: DraftFile): boolean {
    return documents.some(({ value, result }) => result !== undefined || this.isManifest(value));
  }

  get hasFoundValues(): boolean {
    return [...this.files, ...this.embedded].some(({ documents }) =>
      documents.some(({ result }) => result !== undefined),
    );
  }

  /** Records that a part of a document is accounted for: it is converted, named, or known to be another chart's. */
  claim(place: DocumentPlace): void {
    this.#claimed.set(place.document, [...(this.#claimed.get(place.document) ?? []), place]);
  }

  /** Whether a place, or one around it, is accounted for. */
  isClaimed(place: DocumentPlace): boolean {
    return this.#claimed.get(place.document)?.some((claimed) => claimed.contains(place)) ?? false;
  }
}

function objectsAt(object: DocumentPlace): DocumentPlace[] {
  const items = stringAt(object.value, "kind")?.endsWith("List") ? object.at("items").items : [];
  return [object, ...items.flatMap(objectsAt)];
}
