import { type ReactNode, useEffect, useEffectEvent, useMemo, useState } from "react";
import { Badge, Boundary, Notice, Picker, Tabs } from "./controls.js";
import { ConvertTab } from "./convert/convert-tab.js";
import { FailureContext, useAnswer, useLastGood } from "./engine-client.js";
import { FormTab } from "./form/form-tab.js";
import type { Project } from "./project.js";
import { ReleaseTab } from "./release/release-tab.js";
import { useWorkspace, type PageWorkspace } from "./workspace.js";

export function App(): ReactNode {
  const [failure, setFailure] = useState<string>();
  return (
    <FailureContext value={setFailure}>
      <PageLayout>
        {failure !== undefined && (
          <Notice tone="error">
            <span>{failure}</span>
            <button onClick={() => setFailure(undefined)}>Dismiss</button>
          </Notice>
        )}
      </PageLayout>
    </FailureContext>
  );
}

function PageLayout({ children: notices }: { children: ReactNode }): ReactNode {
  const project = useProject();
  const { workspace, compiled, isBroken } = project;
  const searchRequest = useMemo(() => compiled && { files: compiled.files }, [compiled]);
  const [stoppedRequest, setStoppedRequest] = useState<unknown>();
  const search = useAnswer("search", searchRequest, setStoppedRequest);
  const isSearchStopped = searchRequest !== undefined && searchRequest === stoppedRequest;
  useSaveShortcut(workspace);
  const name = compiled?.info.name ?? workspace.dir;
  useEffect(() => {
    document.title = name === undefined ? "cozyschema" : `${name} · cozyschema`;
  }, [name]);

  // A tab stays mounted once it has been opened, so that what was typed into it is still there.
  const [opened, setOpened] = useState(["Convert"]);
  const current = opened.at(-1);
  const open = (tab: string): void => setOpened([...opened.filter((other) => other !== tab), tab]);
  const tabs: Record<string, ReactNode> = {
    Convert: <ConvertTab project={project} search={search} isSearchStopped={isSearchStopped} />,
  };
  if (compiled && !compiled.info.isCrd)
    tabs.Release = <ReleaseTab compiled={compiled} isShown={current === "Release"} />;
  if (compiled)
    tabs.Form = <FormTab project={project} compiled={compiled} search={search} isShown={current === "Form"} />;

  return (
    <>
      <header className="top">
        <h1>
          <span className="brand">cozyschema</span> {name}
        </h1>
        <Tabs
          label="Tools"
          tabs={Object.keys(tabs).map((tab) => ({ value: tab, label: tab }))}
          value={current}
          onChange={open}
        />
        <div className="tools">
          <SaveButton workspace={workspace} />
          <ThemePicker />
        </div>
      </header>
      {notices}
      {workspace.diskErrors.map((message) => (
        <Notice key={message} tone="error">
          {message}
        </Notice>
      ))}
      {isBroken && current !== "Convert" && (
        <Notice tone="warning">
          <span>The package has a mistake, so this shows its last good form.</span>
          <button onClick={() => open("Convert")}>Show the mistake</button>
        </Notice>
      )}
      {workspace.dir !== undefined &&
        Object.entries(tabs).map(([tab, content]) => (
          <main key={tab} role="tabpanel" aria-label={tab} hidden={tab !== current}>
            {opened.includes(tab) && <Boundary resetKey={workspace.files}>{content}</Boundary>}
          </main>
        ))}
    </>
  );
}

function useProject(): Project {
  const workspace = useWorkspace();
  const { files, dir } = workspace;
  const inspected = useAnswer(
    "inspect",
    useMemo(() => (dir === undefined ? undefined : { files }), [dir, files]),
  );
  const latest = useMemo(
    () => inspected?.answer.info && { info: inspected.answer.info, files: inspected.request.files },
    [inspected],
  );
  const isBroken = inspected !== undefined && latest === undefined;
  return { workspace, compiled: useLastGood(latest), isBroken, problems: inspected?.answer.problems ?? [] };
}

function SaveButton({ workspace: { edited, save } }: { workspace: PageWorkspace }): ReactNode {
  return (
    <>
      <span role="status">
        {edited.length > 0 && (
          <Badge tone="warning">{edited.length === 1 ? edited[0] : `${edited.length} files`} edited</Badge>
        )}
      </span>
      <button
        className="primary"
        aria-disabled={edited.length === 0}
        aria-keyshortcuts="Control+S Meta+S"
        onClick={save}
      >
        {edited.length === 0 ? "Saved" : "Save"}
      </button>
    </>
  );
}

/** Ctrl-S saves, and the browser asks before it drops unsaved edits. */
function useSaveShortcut(workspace: PageWorkspace): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    workspace.save();
  });
  const onLeave = useEffectEvent((event: Event) => {
    if (workspace.edited.length > 0) event.preventDefault();
  });
  useEffect(() => {
    const listening = new AbortController();
    addEventListener("keydown", (event) => onKey(event), { signal: listening.signal });
    addEventListener("beforeunload", (event) => onLeave(event), { signal: listening.signal });
    return () => listening.abort();
  }, []);
}

const THEMES = [
  { value: "light dark", label: "System theme" },
  { value: "light", label: "Light" },
  { value: "dark", label: "Dark" },
];

function ThemePicker(): ReactNode {
  const [theme, setTheme] = useState(() => localStorage.getItem("theme") ?? "light dark");
  useEffect(() => {
    document.documentElement.style.colorScheme = theme;
    localStorage.setItem("theme", theme);
  }, [theme]);
  return <Picker label="Theme" isBare value={theme} choices={THEMES} onChange={setTheme} />;
}
