import { isolateHistory } from "@codemirror/commands";
import { setDiagnostics } from "@codemirror/lint";
import { Annotation, type ChangeSpec, EditorState } from "@codemirror/state";
import { EditorView, placeholder as showPlaceholder } from "@codemirror/view";
import { type ReactNode, useEffectEvent, useLayoutEffect, useRef } from "react";
import type { Location } from "../../../errors/errors.js";
import type { TextProblem } from "../../engine/types.js";
import { commonExtensions, diagnosticOf, type Highlights, offsetOf, setHighlights } from "./extensions.js";
import "./editor.css";

/** A request to scroll to a place. Each new object is a new request. */
export interface Reveal extends Location {
  takesFocus: boolean;
}

interface EditorProps {
  /** Names it to a screen reader. */
  label: string;
  text: string;
  /** Without this the text can be selected, but not changed. */
  onChange?: (text: string) => void;
  onCursor?: (offset: number) => void;
  problems?: readonly TextProblem[];
  highlights?: Highlights | undefined;
  reveal?: Reveal | undefined;
  placeholder?: string;
}

/** Marks the changes that come from the `text` property, and not from the user. */
const fromProperty = Annotation.define<boolean>();

export function Editor(props: EditorProps): ReactNode {
  const { label, text, problems = [], highlights, reveal, placeholder = "" } = props;
  const isReadOnly = props.onChange === undefined;
  const element = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(undefined);
  const report = useEffectEvent((state: EditorState, hasChanged: boolean) => {
    if (hasChanged) props.onChange?.(state.doc.toString());
    props.onCursor?.(state.selection.main.head);
  });

  useLayoutEffect(() => {
    const listener = EditorView.updateListener.of(({ state, docChanged, selectionSet, transactions }) => {
      const isUsers = !transactions.some((transaction) => transaction.annotation(fromProperty));
      if (isUsers && (docChanged || selectionSet)) report(state, docChanged);
    });
    const extensions = [
      commonExtensions,
      listener,
      showPlaceholder(placeholder),
      EditorState.readOnly.of(isReadOnly),
      EditorView.contentAttributes.of({ "aria-label": label }),
    ];
    const view = new EditorView({ doc: text, extensions, parent: element.current ?? document.body });
    editor.current = view;
    return () => view.destroy();
  }, [label, isReadOnly, placeholder]);

  useLayoutEffect(() => {
    const shown = editor.current?.state.doc.toString();
    if (shown === undefined || shown === text) return;
    const annotations = [fromProperty.of(true), isolateHistory.of("full")];
    editor.current?.dispatch({ changes: changeBetween(shown, text), annotations });
  }, [text]);

  const problemsKey = JSON.stringify(problems);
  useLayoutEffect(() => {
    const view = editor.current;
    if (view === undefined) return;
    const diagnostics = problems.map((problem) => diagnosticOf(problem, view.state.doc));
    view.dispatch(setDiagnostics(view.state, diagnostics));
  }, [problemsKey, label]);

  useLayoutEffect(() => {
    const view = editor.current;
    if (view === undefined) return;
    view.dispatch({ effects: setHighlights.of(highlights ?? {}) });
    const line = highlights?.changedLines?.[0] ?? highlights?.shortenedLines?.[0];
    const first = highlights?.ranges?.[0]?.from ?? (line && offsetOf({ line }, view.state.doc));
    if (first !== undefined && !view.hasFocus) scrollWithin(view, first, { always: false });
  }, [highlights, label]);

  useLayoutEffect(() => {
    const view = editor.current;
    if (view === undefined || reveal === undefined) return;
    const anchor = offsetOf(reveal, view.state.doc);
    view.dispatch({ selection: { anchor }, annotations: fromProperty.of(true) });
    if (reveal.takesFocus) view.focus();
    if (reveal.takesFocus) view.dispatch({ effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    else scrollWithin(view, anchor, { always: true });
  }, [reveal]);

  return <div className="editor" ref={element} />;
}

/** Scrolls the editor and nothing around it. CodeMirror's own scrolling would move a narrow window's page, too. */
function scrollWithin(view: EditorView, offset: number, { always }: { always: boolean }): void {
  view.requestMeasure({
    read: () => view.lineBlockAt(Math.min(offset, view.state.doc.length)),
    write({ top, bottom }) {
      const { scrollTop, clientHeight } = view.scrollDOM;
      const isVisible = top >= scrollTop && bottom + 8 <= scrollTop + clientHeight;
      if (always || !isVisible) view.scrollDOM.scrollTop = top - (always ? 0 : clientHeight / 3);
    },
  });
}

/** One change that leaves the common start and end alone, so that the cursor and the scroll position stay. */
function changeBetween(before: string, after: string): ChangeSpec {
  const shortest = Math.min(before.length, after.length);
  let head = 0;
  while (head < shortest && before[head] === after[head]) head++;
  let tail = 0;
  while (head + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return { from: head, to: before.length - tail, insert: after.slice(head, after.length - tail) };
}
