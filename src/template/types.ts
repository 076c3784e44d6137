import type { Location } from "../errors/errors.js";
import type { Shape } from "../values/shape.js";
import type { Value, Values } from "../values/value.js";

export interface TemplateOptions {
  /** Turns a line and column of the template into a place in the file that holds it. */
  locate?: (line: number, column: number) => Location;
}

/** A template's output. A key that was rendered as nothing is present, and holds `undefined`. */
export type Rendered = Value | Rendered[] | RenderedMap;

export interface RenderedMap {
  [key: string]: Rendered | undefined;
}

/** What a key becomes that has nothing below it, such as `spec:` before a `with` that does not run, if it is an object. */
export const EMPTY_PARENT: RenderedMap = Object.freeze({});

/** A parsed template, to be run any number of times. Running it never changes `data`. */
export interface Template {
  /** Renders as Helm does. */
  renderText(data: Value): string;
  /**
   * Renders for a conversion: data stays data, `target` picks the types of scalars, and missing is absent.
   * Keys that `target` lacks are returned too. If `data` has item ids, so do the items that are made from its items.
   */
  renderValues(data: Values, target: Shape): RenderedMap;
}
