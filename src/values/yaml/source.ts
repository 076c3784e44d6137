import { CozyschemaError, locateOffset, type ErrorCode, type Location } from "../../errors/errors.js";

/** The text that nodes were read from, which turns their offsets into places. */
export interface YamlSource {
  text: string;
  file?: string | undefined;
  /** How many lines of the file come before `text`. */
  linesBefore?: number;
  /** Whether to record where entries and comments are written, which only an edit of the text needs. */
  keepsLayout?: boolean;
}

export function locateIn(source: YamlSource, offset: number): Location {
  const { line, column } = locateOffset(source.text, offset);
  return { file: source.file, line: line + (source.linesBefore ?? 0), column };
}

export function errorAt(
  source: YamlSource | undefined,
  offset: number,
  detail: string,
  code: ErrorCode = "syntax",
): CozyschemaError {
  return new CozyschemaError(code, detail, { location: source && locateIn(source, offset) });
}
