import type { ReactNode } from "react";
import type { Location } from "../../../errors/errors.js";
import type { SearchFinding, SearchAnswer } from "../../engine/types.js";
import { Badge, Panel } from "../controls.js";
import type { PageWorkspace } from "../workspace.js";

export type Example = NonNullable<SearchFinding["example"]>;

interface FindingsProps {
  /** The latest that has ended. */
  search: SearchAnswer | undefined;
  status: "searching" | "stopped" | "waiting" | "done";
  workspace: PageWorkspace;
  onLoad: (example: Example) => void;
  onReveal: (location: Location) => void;
}

/** What the search for breaking inputs has found. */
export function Findings({ search, status, ...actions }: FindingsProps): ReactNode {
  const findings = search?.findings ?? [];
  const hasErrors = findings.some(({ severity }) => severity === "error");
  const verdicts = {
    searching: <Badge tone="plain">Searching…</Badge>,
    stopped: <Badge tone="warning">Stopped before the end</Badge>,
    waiting: <Badge tone="plain">Waiting for the mistake to be mended</Badge>,
    done:
      findings.length === 0 ? (
        <Badge tone="good">None found</Badge>
      ) : (
        <Badge tone={hasErrors ? "error" : "warning"}>{findings.length} found</Badge>
      ),
  };
  return (
    <Panel
      title="Inputs that break"
      className="findings"
      isStale={status !== "done"}
      tools={<span role="status">{verdicts[status]}</span>}
    >
      {findings.length > 0 ? (
        <ul>
          {findings.map((finding, index) => (
            <FindingItem key={index} finding={finding} {...actions} />
          ))}
        </ul>
      ) : (
        <p className="hint">{summaryOf(search)}</p>
      )}
    </Panel>
  );
}

function summaryOf(search: SearchAnswer | undefined): ReactNode {
  if (search === undefined)
    return "Generated values are sent there and back, to find the smallest that loses something.";
  if (search.tried === 0)
    return (
      <>
        There is no conversion to try yet. <code>cozyschema bump</code> starts a second version.
      </>
    );
  return (
    <>
      {search.tried} generated values went there and back. <code>cozyschema check</code> tries more.
    </>
  );
}

type FindingProps = Pick<FindingsProps, "workspace" | "onLoad" | "onReveal"> & { finding: SearchFinding };

function FindingItem({ finding, workspace, onLoad, onReveal }: FindingProps): ReactNode {
  const { severity, message, details, example, file, line, column } = finding;
  const folder = `api/samples/${example?.from}/`;
  const samples = [...workspace.files].filter(([path]) => path.startsWith(folder));
  const [kept] = samples.find(([, text]) => text === example?.text) ?? [];
  function keep({ text }: Example): void {
    let number = 1;
    while (workspace.files.has(`${folder}found-${number}.yaml`)) number++;
    void workspace.create(`${folder}found-${number}.yaml`, text);
  }
  return (
    <li>
      <i className={`dot ${severity}`} role="img" aria-label={severity} />
      <div className="what">
        <p>{message}</p>
        {details.map((detail) => (
          <p key={detail} className="detail">
            {detail}
          </p>
        ))}
        {file !== undefined && (
          <button className="link" onClick={() => onReveal({ file, line, column })}>
            {line === undefined ? file : `${file}:${line}`}
          </button>
        )}
      </div>
      {example && (
        <>
          <pre>{example.text}</pre>
          <div className="tools">
            <button onClick={() => onLoad(example)}>Load</button>
            <button aria-disabled={kept !== undefined} title={kept} onClick={() => kept === undefined && keep(example)}>
              {kept === undefined ? "Keep as a sample" : `Kept as ${kept.slice(folder.length)}`}
            </button>
          </div>
        </>
      )}
    </li>
  );
}
