import type { Path } from "../../values/path.js";
import { locatorOf } from "../files/locator.js";

/** What a values.yaml says about a key besides its value. */
export interface KeyText {
  /** The prose in the comment right above it. */
  description: string;
  /** Whether its number is written as `1.0` is, which reads as an integer. */
  hasDecimalPoint: boolean;
}

export function keyTextsIn(source: { file: string; text: string }): (path: Path) => KeyText {
  const locate = locatorOf(source);
  const lines = source.text.split(/\r?\n/);
  return (path) => {
    const { line = 1, column = 1 } = locate(path);
    const comment: string[] = [];
    for (let index = line - 2; lines[index]?.search(/\S/) === column - 1; index--) {
      const prose = /^\s*#+ ?(?:-- )?(.*)/.exec(lines[index] ?? "")?.[1];
      // An example that is commented out, or an annotation for some generator.
      if (prose === undefined || /^(\s|- |@|[\w.-]+:( \S*)?$)/.test(prose)) break;
      comment.unshift(prose);
    }
    const entry = lines[line - 1]?.slice(column - 1) ?? "";
    return { description: comment.join(" ").trim(), hasDecimalPoint: /^[^:]*: *[-+]?\d+\.\d/.test(entry) };
  };
}
