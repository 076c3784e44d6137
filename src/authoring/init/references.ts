import { stringAt, valueAt } from "../../values/path.js";
import { getOwn, isMap, type Value, type Values } from "../../values/value.js";

/** Stands for the address of a document that gives none. Nothing is ever fetched. */
const DOCUMENT_ADDRESS = "file:///values.schema.json";

/**
 * Finds what a `$ref` names in its own document: by a JSON pointer, an `$id` or an `$anchor`. Each `$id` starts a
 * document of its own, so below `$id: worker.json` the reference `#/$defs/port` means the `$defs` beside that `$id`.
 * See https://json-schema.org/draft/2020-12/json-schema-core#section-8.2.1.
 */
export class References {
  /** The address that each schema's references are relative to. */
  readonly #bases = new Map<Values, string>();
  /** The schemas that have an address of their own. */
  readonly #named = new Map<string, Values>();

  constructor(document: Values) {
    this.#named.set(DOCUMENT_ADDRESS, document);
    this.#index(document, DOCUMENT_ADDRESS);
  }

  /** The target of a reference that is written in `holder`. */
  resolve(holder: Values, reference: string): Value | undefined {
    const { address, fragment } = absolute(reference, this.#bases.get(holder) ?? DOCUMENT_ADDRESS);
    if (fragment !== "" && !fragment.startsWith("/")) return this.#named.get(`${address}#${fragment}`);
    let target: Value | undefined = this.#named.get(address);
    for (const escaped of fragment.split("/").slice(1)) {
      const step = percentDecoded(escaped).replaceAll("~1", "/").replaceAll("~0", "~");
      target = isMap(target) ? getOwn(target, step) : valueAt(target, Number(step));
    }
    return target;
  }

  #index(value: Value, outerBase: string): void {
    if (typeof value !== "object" || value === null) return;
    const id = stringAt(value, "$id");
    const { address, fragment } = absolute(id ?? "", outerBase);
    if (isMap(value)) {
      this.#bases.set(value, address);
      if (!this.#named.has(address)) this.#named.set(address, value);
      // Drafts before 2019 write an anchor as `$id: "#name"`.
      const anchor = stringAt(value, "$anchor") ?? fragment;
      if (anchor !== "") this.#named.set(`${address}#${anchor}`, value);
    }
    for (const child of Object.values(value)) this.#index(child, address);
  }
}

function absolute(reference: string, base: string): { address: string; fragment: string } {
  const [written = "", fragment = ""] = reference.split("#");
  if (written === "") return { address: base, fragment };
  return { address: URL.canParse(written, base) ? new URL(written, base).href : written, fragment };
}

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
