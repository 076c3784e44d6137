// How every editor of the page looks and behaves. The colours are in editor.css.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, lintKeymap } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { type Extension, StateEffect, StateField, type Text } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  MatchDecorator,
  ViewPlugin,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Location } from "../../../errors/errors.js";
import type { TextProblem, Range } from "../../engine/types.js";

/** What stands out in a text. Lines count from 1. */
export interface Highlights {
  ranges?: readonly Range[];
  changedLines?: readonly number[];
  shortenedLines?: readonly number[];
}

export const setHighlights = StateEffect.define<Highlights>();

const highlights = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(decorations, transaction) {
    const effect = transaction.effects.findLast((candidate) => candidate.is(setHighlights));
    return effect ? decorate(effect.value, transaction.newDoc) : decorations.map(transaction.changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

function decorate({ ranges = [], changedLines = [], shortenedLines = [] }: Highlights, text: Text): DecorationSet {
  const mark = Decoration.mark({ class: "counterpart" });
  const lines = (numbers: readonly number[], name: string): ReturnType<Decoration["range"]>[] =>
    numbers.map((line) => Decoration.line({ class: name }).range(offsetOf({ line }, text)));
  const marks = ranges
    .filter(({ from, to }) => from < to && to <= text.length)
    .map(({ from, to }) => mark.range(from, to));
  return Decoration.set([...marks, ...lines(changedLines, "changed"), ...lines(shortenedLines, "shortened")], true);
}

/** The nearest offset, since a location may be that of an earlier text. */
export function offsetOf({ line = 1, column = 1 }: Location, text: Text): number {
  const { from, to } = text.line(Math.min(Math.max(line, 1), text.lines));
  return Math.min(from + column - 1, to);
}

/** Underlines from a problem's place to the end of the line, or the whole line if it is already at the end. */
export function diagnosticOf(problem: TextProblem, text: Text): Diagnostic {
  const offset = offsetOf(problem, text);
  const line = text.lineAt(offset);
  const from = offset < line.to ? offset : line.to - line.text.trimStart().length;
  return { from, to: line.to, severity: problem.severity, message: problem.message };
}

function decorating(matcher: MatchDecorator): Extension {
  return ViewPlugin.define(
    (view) => ({
      decorations: matcher.createDeco(view),
      update(update) {
        this.decorations = matcher.updateDeco(update, this.decorations);
      },
    }),
    { decorations: ({ decorations }) => decorations },
  );
}

/** Sets the actions of Go templates apart from the text around them. */
const templateActions = decorating(
  new MatchDecorator({ regexp: /\{\{.*?\}\}/g, decoration: Decoration.mark({ class: "token-action" }) }),
);

/** Indents the rest of a wrapped line, which at the margin would look like a key of the YAML's top level. */
const hangingIndents = decorating(
  new MatchDecorator({
    regexp: /^ +/g,
    decorate(add, from, to) {
      add(from, from, Decoration.line({ attributes: { style: `--indent: ${to - from}ch` } }));
    },
  }),
);

const colours = HighlightStyle.define([
  { tag: tags.propertyName, class: "token-key" },
  { tag: tags.comment, class: "token-comment" },
  { tag: tags.string, class: "token-string" },
  { tag: [tags.punctuation, tags.meta], class: "token-punctuation" },
]);

/** Tab is left to move the focus, so that the keyboard can always get out. */
export const commonExtensions: Extension = [
  EditorView.cspNonce.of(document.querySelector<HTMLElement>("[nonce]")?.nonce ?? ""),
  EditorView.lineWrapping,
  lineNumbers(),
  highlightSpecialChars(),
  history(),
  bracketMatching(),
  yaml(),
  syntaxHighlighting(colours),
  templateActions,
  hangingIndents,
  highlights,
  keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
];
