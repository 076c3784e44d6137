import { type ReactNode, useContext, useMemo, useState } from "react";
import { messageOf } from "../../../errors/errors.js";
import { INPUT, type TextProblem, RESULT } from "../../engine/types.js";
import { Badge, Panel, Picker, ProblemList } from "../controls.js";
import { Editor, type Reveal } from "../editor/editor.js";
import { type Answered, askOnce, FailureContext, useAnswer, useLastGood } from "../engine-client.js";
import { type CompiledPackage, existingVersion, outgoingVersion, type Project, samplesIn } from "../project.js";
import { type Example, Findings } from "./findings.js";
import { PackageEditor } from "./package-editor.js";
import { WayBack } from "./way-back.js";

/** What is being converted. With no `text` it follows the sample's file, also when that changes on disk. */
interface ConvertChoice {
  from: string;
  to: string;
  sample: string | undefined;
  text: string | undefined;
}

interface EditorCursor {
  side: typeof INPUT | typeof RESULT;
  offset: number;
}

/** The choice among the samples that is none of them. */
const OWN_TEXT = "";

export function ConvertTab({
  project,
  search,
  isSearchStopped,
}: {
  project: Project;
  search: Answered<"search"> | undefined;
  isSearchStopped: boolean;
}): ReactNode {
  const { compiled, isBroken } = project;
  const [chosen, setChosen] = useState<ConvertChoice>();
  const [cursor, setCursor] = useState<EditorCursor>();
  const [reveal, setReveal] = useState<Reveal>();
  const [seed, setSeed] = useState(1);
  const reportFailure = useContext(FailureContext);

  const isUsable = compiled && chosen && [chosen.from, chosen.to].every((name) => existingVersion(compiled.info, name));
  if (compiled && !isUsable) setChosen(choiceFor(compiled, outgoingVersion(compiled.info)));
  const subject = isUsable ? chosen : undefined;
  const { from = "", to = "" } = subject ?? {};
  const input = subject?.text ?? compiled?.files.get(subject?.sample ?? "") ?? "";

  const request = useMemo(
    () => (compiled && from !== "" ? { files: compiled.files, from, to, input } : undefined),
    [compiled, from, to, input],
  );
  const converted = useAnswer("convert", request);
  const good = useLastGood(converted?.answer.output && converted);
  const output = good?.answer.output;
  const isStale = output !== undefined && (isBroken || good !== converted);

  const selection = useMemo(
    () => good?.answer.output && cursor && { ...good.request, result: good.answer.output.result, ...cursor },
    [good, cursor],
  );
  const marked = useAnswer("counterpartRanges", selection);
  const ranges = !isStale && selection && marked?.request.input === input ? marked.answer : undefined;
  const highlights = useMemo(
    () => ranges && { input: { ranges: ranges.input }, result: { ranges: ranges.result } },
    [ranges],
  );

  const immediate = [...project.problems, ...(isBroken ? [] : (converted?.answer.problems ?? []))];
  const inFile = (file: string): TextProblem[] => immediate.filter((problem) => problem.file === file);
  const inPackage = immediate.filter(({ file }) => file !== INPUT && file !== RESULT && !file?.includes("/views/"));
  const isSearchCurrent = !isBroken && search !== undefined && search.request.files === compiled?.files;
  const unfinished = isSearchStopped ? "stopped" : "searching";
  const searchProgress = isSearchCurrent ? "done" : unfinished;

  function choose(next: ConvertChoice): void {
    setChosen(next);
    setCursor(undefined);
  }
  function chooseSample(path: string): void {
    if (path === OWN_TEXT) choose({ from, to, sample: undefined, text: "" });
    else choose({ from, to, sample: path, text: undefined });
  }

  function generate(): void {
    if (compiled === undefined) return;
    setSeed(seed + 1);
    askOnce("generate", { files: compiled.files, version: from, seed }).then(
      (text) => choose({ from, to, sample: undefined, text }),
      (error: unknown) => reportFailure(messageOf(error)),
    );
  }
  /** A text that was typed or pasted stays, unless the other version has a sample to show. */
  function changeSource(name: string): void {
    if (compiled === undefined) return;
    const next = choiceFor(compiled, name);
    choose(next.sample === undefined ? { ...next, text: subject?.text } : next);
  }
  const statedVersion = compiled && existingVersion(compiled.info, converted?.answer.statedVersion);
  const versions = compiled?.info.versions.map(({ name }) => name) ?? [];
  const samples = compiled ? samplesIn(compiled).filter(({ version }) => version === from) : [];
  const sources = [
    ...samples.map(({ path, name }) => ({ value: path, label: name })),
    { value: OWN_TEXT, label: "Your own text" },
  ];

  return (
    <div className="convert">
      <Panel
        title="Input"
        className="input"
        heading={
          <h2>
            Input
            <Picker label="From version" isBare value={from} choices={versions} onChange={changeSource} />
          </h2>
        }
        tools={
          <>
            <Picker
              label="Sample"
              isBare
              value={subject?.sample ?? OWN_TEXT}
              choices={sources}
              onChange={chooseSample}
            />
            <button onClick={generate}>Generate</button>
          </>
        }
      >
        <Editor
          label="Input text"
          text={input}
          placeholder="Paste values, a manifest or a HelmRelease. With no input, the result shows the defaults."
          onChange={(text) => setChosen({ from, to, sample: undefined, text })}
          onCursor={(offset) => setCursor({ side: INPUT, offset })}
          problems={inFile(INPUT)}
          highlights={highlights?.input}
        />
        <ProblemList problems={inFile(INPUT)} />
        {compiled && statedVersion !== undefined && statedVersion !== from && (
          <p className="hint">
            <button onClick={() => choose({ ...choiceFor(compiled, statedVersion), sample: undefined, text: input })}>
              Convert from {statedVersion}
            </button>
          </p>
        )}
      </Panel>

      <PackageEditor
        project={project}
        route={subject}
        problems={inPackage}
        findings={isSearchCurrent ? search.answer.findings : []}
        reveal={reveal}
      />

      <Panel
        title="Result"
        className="result"
        isStale={isStale}
        heading={
          <h2>
            Result
            <Picker
              label="To version"
              isBare
              value={to}
              choices={versions}
              onChange={(name) => subject && choose({ ...subject, to: name })}
            />
          </h2>
        }
        tools={isStale && <Badge tone="warning">Last good result</Badge>}
      >
        <Editor
          label="Result text"
          text={output?.result ?? ""}
          placeholder="The result appears here once nothing is underlined."
          onCursor={(offset) => setCursor({ side: RESULT, offset })}
          problems={isStale ? [] : inFile(RESULT)}
          highlights={highlights?.result}
        />
        <ProblemList problems={isStale ? [] : inFile(RESULT)} />
      </Panel>

      <WayBack lines={output?.wayBack} version={good?.request.from} isStale={isStale} />

      <Findings
        search={search?.answer}
        status={isBroken ? "waiting" : searchProgress}
        workspace={project.workspace}
        onLoad={(example: Example) => choose({ ...example, sample: undefined })}
        onReveal={(location) => setReveal({ ...location, takesFocus: true })}
      />
    </div>
  );
}

/** Starts from a version's fullest sample, and goes to its target. The storage version goes back. */
function choiceFor(compiled: CompiledPackage, from: string): ConvertChoice {
  const { info } = compiled;
  const to = info.versions.find(({ name }) => name === from)?.target ?? outgoingVersion(info);
  const sample = samplesIn(compiled).find(({ version }) => version === from)?.path;
  return { from, to, sample, text: undefined };
}
