import type { Location } from "../../errors/errors.js";
import { isWithin } from "../../values/path-pattern.js";
import { type Path, valueAt, withValueAt } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import type { Moves } from "../files/yaml-rewriter.js";
import { type Document, documentsOf } from "./documents.js";
import type { InputFile } from "./input.js";
import { type Remark, DocumentReport } from "./report.js";

/** Where a text that is a file of its own is kept: a key of a ConfigMap, say. */
export interface Holder {
  place: DocumentPlace;
  /** Gives what to store for a new text. */
  store: (text: string) => string;
}

/** A file, and what it is to become. Throws if it is neither YAML nor JSON. */
export class DraftFile {
  readonly documents: DraftDocument[];

  constructor(
    readonly input: InputFile,
    readonly remarks: Remark[],
    readonly holder?: Holder,
  ) {
    this.documents = documentsOf(input).map((document) => new DraftDocument(this, document));
  }

  /** The top of each document that has something in it. */
  get filled(): DocumentPlace[] {
    return this.documents.filter(({ value }) => value !== null).map(({ top }) => top);
  }

  /** The file on disk that this one is, or is kept in. */
  get outermost(): DraftFile {
    return this.holder?.place.document.file.outermost ?? this;
  }
}

export class DraftDocument implements Document {
  readonly value: Value;
  readonly text: string | undefined;
  readonly repeatedKeys: Path[];
  readonly locate: (path: Path) => Location;
  /** Absent while nothing in it has been converted. */
  result: Value | undefined;
  readonly #moved: { path: Path; moves: Moves }[] = [];

  constructor(
    readonly file: DraftFile,
    document: Document,
  ) {
    this.value = document.value;
    this.text = document.text;
    this.repeatedKeys = document.repeatedKeys;
    const outer = file.holder?.place;
    this.locate = outer ? () => outer.document.locate(outer.path) : document.locate;
  }

  get top(): DocumentPlace {
    return new DocumentPlace(this, []);
  }

  /** `moves` says where the fields inside that value have gone. */
  set(path: Path, value: Value | undefined, moves?: Moves): void {
    // A document may be a list, as a JSON Patch is.
    this.result = withValueAt({ root: this.result ?? this.value }, ["root", ...path], value).root;
    if (moves) this.#moved.push({ path, moves });
  }

  readonly moves: Moves = (path) => {
    const part = this.#moved.find((moved) => moved.path.length < path.length && isWithin(path, moved.path));
    if (part === undefined) return path;
    const inner = part.moves(path.slice(part.path.length));
    return inner && [...part.path, ...inner];
  };
}

/** A path in a document. It may lead to nothing yet. */
export class DocumentPlace {
  constructor(
    readonly document: DraftDocument,
    readonly path: Path,
  ) {}

  /** As it is written. */
  get value(): Value | undefined {
    return valueAt(this.document.value, ...this.path);
  }

  get string(): string | undefined {
    const { value } = this;
    return typeof value === "string" ? value : undefined;
  }

  /** The items of the list that is here, if one is. */
  get items(): DocumentPlace[] {
    const { value } = this;
    return Array.isArray(value) ? value.map((_, index) => this.at(index)) : [];
  }

  /** The file on disk. */
  get input(): InputFile {
    return this.document.file.outermost.input;
  }

  get report(): DocumentReport {
    return new DocumentReport(this.document.file.remarks, this.document.locate).at(...this.path);
  }

  at(...steps: Path): DocumentPlace {
    return new DocumentPlace(this.document, [...this.path, ...steps]);
  }

  isSame(other: DocumentPlace): boolean {
    return this.contains(other) && this.path.length === other.path.length;
  }

  contains(other: DocumentPlace): boolean {
    return this.document === other.document && isWithin(other.path, this.path);
  }
}
