import type { ReactNode } from "react";
import type { TextProblem } from "../../engine/types.js";
import { Notice } from "../controls.js";
import type { PageWorkspace } from "../workspace.js";
import { Editor, type Reveal } from "./editor.js";

interface FileEditorProps {
  workspace: PageWorkspace;
  path: string;
  /** Those of other files are ignored. */
  problems: readonly TextProblem[];
  reveal: Reveal | undefined;
}

/** Edits one file of the package. */
export function FileEditor({ workspace, path, problems, reveal }: FileEditorProps): ReactNode {
  const draft = workspace.drafts.get(path);
  if (draft === undefined) return null;
  const whatHappened = draft.conflict === null ? "was removed from the disk" : "changed on disk where you edited it";
  return (
    <>
      {draft.conflict !== undefined && (
        <Notice tone="warning">
          <span>
            {path} {whatHappened}, and will not be overwritten. Copy what you want to keep.
          </span>
          <button onClick={() => workspace.discard(path)}>Take the disk's version</button>
        </Notice>
      )}
      <Editor
        label={path}
        text={draft.text}
        onChange={(text) => workspace.edit(path, text)}
        problems={problems.filter(({ file }) => file === path)}
        reveal={reveal?.file === path ? reveal : undefined}
      />
    </>
  );
}
