import { type ReactNode, useEffect, useState } from "react";
import { isSchemaFile } from "../../../definitions/package-source.js";
import type { TextProblem } from "../../engine/types.js";
import { isEditable } from "../../files.js";
import { Panel, ProblemList, Tabs } from "../controls.js";
import type { Reveal } from "../editor/editor.js";
import { FileEditor } from "../editor/file-editor.js";
import type { Project } from "../project.js";

interface PackageEditorProps {
  project: Project;
  route: { from: string; to: string } | undefined;
  /** What stops this conversion. */
  problems: readonly TextProblem[];
  /** What the search found. */
  findings: readonly TextProblem[];
  reveal: Reveal | undefined;
}

/** The package's rules, templates and schemas. It opens at the conversion that is being tried. */
export function PackageEditor({ project, route, problems, findings, reveal }: PackageEditorProps): ReactNode {
  const { workspace, compiled } = project;
  const [place, setPlace] = useState<Reveal>();
  const [tab, setTab] = useState<string>();
  function show(next: Reveal | undefined): void {
    if (next?.file === undefined || !workspace.drafts.has(next.file) || !isEditable(next.file)) return;
    setPlace(next);
    setTab(next.file);
  }

  const ends = compiled?.info.versions.filter(({ name }) => name === route?.from || name === route?.to) ?? [];
  const owner = ends.find(({ target }) => target !== undefined) ?? ends[0];
  useEffect(() => show(owner && { file: owner.file, line: owner.conversionLine, takesFocus: false }), [owner?.name]);
  useEffect(() => show(reveal), [reveal]);
  // A package that has never compiled opens at its mistake.
  const mistake = compiled ? undefined : problems[0];
  useEffect(() => show(mistake && tab === undefined ? { ...mistake, takesFocus: false } : undefined), [mistake]);

  const paths = [...workspace.drafts.keys()].filter((path) => isSchemaFile(path) || path === tab);
  const current = paths.find((path) => path === tab) ?? paths[0];
  const tabs = paths.map((path) => ({
    value: path,
    label: (
      <>
        {path}
        {workspace.edited.includes(path) && <i className="dot warning" role="img" aria-label="edited" />}
        {problems.some(({ file }) => file === path) && (
          <i className="dot error" role="img" aria-label="has a mistake" />
        )}
      </>
    ),
  }));
  return (
    <Panel
      title="Package"
      className="package"
      heading={<Tabs label="Files" tabs={tabs} value={current} onChange={setTab} />}
    >
      {paths.map((path) => (
        <div key={path} className="stack" hidden={path !== current}>
          <FileEditor workspace={workspace} path={path} problems={[...problems, ...findings]} reveal={place} />
        </div>
      ))}
      <ProblemList problems={problems} />
      {owner?.target !== undefined && owner.conversionLine === undefined && (
        <p className="hint">
          {owner.name} has no conversion yet, so its fields go to {owner.target} as they are. After you change the
          schema, <code>cozyschema diff {workspace.dir} --suggest --write</code> drafts one.
        </p>
      )}
    </Panel>
  );
}
