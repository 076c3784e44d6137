import { type ReactNode, useMemo, useState } from "react";
import { INPUT, type Pane, type ReleaseStep } from "../../engine/types.js";
import { Badge, Notice, Panel, Picker, ProblemList } from "../controls.js";
import { Editor } from "../editor/editor.js";
import { useAnswer, useLastGood } from "../engine-client.js";
import { type CompiledPackage, outgoingVersion, type SampleFile, samplesIn } from "../project.js";

const PASTED = "pasted";
const EMPTY = "empty";

/**
 * One application, as each version sees it and as it is stored. All the typing in one version is a single write, made
 * anew after each keystroke. Otherwise a name that is half typed would count as a removed item.
 */
export function ReleaseTab({ compiled, isShown }: { compiled: CompiledPackage; isShown: boolean }): ReactNode {
  const { info, files } = compiled;
  const samples = samplesIn(compiled);
  const first = samples.find(({ version }) => version === outgoingVersion(info)) ?? samples[0];
  const opening = (sample: SampleFile | undefined): ReleaseStep => {
    return { kind: "open", text: sample?.text ?? "", version: sample?.version ?? outgoingVersion(info) };
  };
  const [source, setSource] = useState(first?.path ?? EMPTY);
  const [pasted, setPasted] = useState("");
  const [steps, setSteps] = useState([opening(first)]);
  const step = steps.at(-1);

  const answered = useAnswer(
    "release",
    useMemo(() => (isShown && step ? { files, step } : undefined), [isShown, files, step]),
  );
  const good = useLastGood(answered?.answer.state && answered);
  const state = good?.answer.state;
  const isStale = good !== answered;
  const problems = answered?.answer.problems ?? [];
  const inText = problems.filter(({ file }) => file === INPUT);
  const failedStep = answered?.request.step;

  function start(next: string, text = pasted): void {
    setSource(next);
    setPasted(text);
    setSteps([next === PASTED ? { kind: "open", text } : opening(samples.find(({ path }) => path === next))]);
  }
  /** A step that was refused leaves nothing behind. */
  function take(next: ReleaseStep): void {
    setSteps([...(isStale && steps.length > 1 ? steps.slice(0, -1) : steps), next]);
  }
  function write(version: string, text: string): void {
    if (step?.kind === "write" && step.version === version) setSteps(steps.with(-1, { ...step, text }));
    else if (state) take({ kind: "write", on: state.stored, version, text });
  }

  const names = info.versions.map(({ name }) => name);
  const sources = [
    ...samples.map(({ path, version, name }) => ({ value: path, label: `${version}/${name}` })),
    { value: EMPTY, label: "No values" },
    { value: PASTED, label: "A pasted HelmRelease" },
  ];
  return (
    <div className="release">
      <div className="toolbar">
        <Picker label="Start from" value={source} choices={sources} onChange={start} />
        {state &&
          names
            .filter((name) => name !== state.storedVersion)
            .map((name) => (
              <button key={name} onClick={() => take({ kind: "migrate", on: state.stored, to: name })}>
                {names.indexOf(name) > names.indexOf(state.storedVersion) ? "Migrate" : "Roll back"} to {name}
              </button>
            ))}
        <button aria-disabled={steps.length === 1} onClick={() => steps.length > 1 && setSteps(steps.slice(0, -1))}>
          Undo
        </button>
        <span className="hint">Edit any version. What a step changes lights up. Nothing here is saved.</span>
      </div>

      {source === PASTED && (
        <Panel title="HelmRelease" className="pasted">
          <Editor
            label="Pasted HelmRelease"
            text={pasted}
            placeholder="Paste the output of: kubectl get helmrelease NAME -o yaml"
            onChange={(text) => start(PASTED, text)}
            problems={failedStep?.kind === "open" ? inText : []}
          />
          <ProblemList problems={failedStep?.kind === "open" ? inText : []} />
        </Panel>
      )}
      {problems
        .filter(({ file }) => file !== INPUT || (failedStep?.kind === "open" && source !== PASTED))
        .map(({ message, file, line }) => (
          <Notice key={message} tone="error">
            {failedStep?.kind === "migrate" ? "The release is blocked: " : ""}
            {file?.includes("/") ? `${file}:${line}: ` : ""}
            {message}
          </Notice>
        ))}
      {!isStale &&
        state?.notes.map((note) => (
          <Notice key={note} tone="warning">
            {note}
          </Notice>
        ))}

      {state && (
        <>
          <div className="row views">
            {state.views.map(({ version, pane }) => {
              const typed = step?.kind === "write" && step.version === version ? step.text : undefined;
              const own = typed !== undefined && failedStep?.kind === "write" ? inText : [];
              return (
                <Panel
                  key={version}
                  title={`As ${version} sees it`}
                  isStale={isStale && typed === undefined}
                  tools={version === state.storedVersion && <Badge tone="plain">Stored in this version</Badge>}
                >
                  <Editor
                    label={`Spec in ${version}`}
                    text={typed ?? pane.text}
                    onChange={(text) => write(version, text)}
                    problems={own}
                    highlights={typed === undefined ? pane : undefined}
                  />
                  <ProblemList problems={own} />
                </Panel>
              );
            })}
          </div>
          <div className="row">
            <ReadOnlyPanel title="What is stored" hint="spec.values" pane={state.values} isStale={isStale} />
            <ReadOnlyPanel
              title="What is kept aside"
              hint="in an annotation"
              pane={state.keptAside}
              isStale={isStale}
            />
            <ReadOnlyPanel title="What the chart gets" hint="over values.yaml" pane={state.chart} isStale={isStale} />
          </div>
        </>
      )}
    </div>
  );
}

function ReadOnlyPanel({
  title,
  hint,
  pane,
  isStale,
}: {
  title: string;
  hint: string;
  pane: Pane;
  isStale: boolean;
}): ReactNode {
  return (
    <Panel title={title} isStale={isStale} tools={<span className="hint">{hint}</span>}>
      <Editor label={`${title}, as text`} text={pane.text} highlights={pane} placeholder="Nothing." />
    </Panel>
  );
}
