import { type ReactNode, useDeferredValue, useMemo, useState } from "react";
import { convertText } from "../../../authoring/convert/convert-text.js";
import type { OpenPackage } from "../../../definitions/package-source.js";
import { messageOf } from "../../../errors/errors.js";
import { decodeText } from "../../../host/text.js";
import { Notice, Panel, Picker } from "../controls.js";

const AS_STATED = "";

export function Site({ pkg: { name, converter } }: { pkg: OpenPackage }): ReactNode {
  const [file, setFile] = useState({ name: "values.yaml", text: "" });
  const [from, setFrom] = useState(AS_STATED);
  const [to, setTo] = useState(converter.storageVersion);
  const [notice, setNotice] = useState<{ tone: "good" | "error"; text: string }>();
  const text = useDeferredValue(file.text);
  const outcome = useMemo(
    () =>
      text.trim() === "" ? undefined : convertText(converter, text, { name, to, ...(from !== AS_STATED && { from }) }),
    [converter, name, text, from, to],
  );
  const result = outcome?.text;
  const fail = (error: unknown): void => setNotice({ tone: "error", text: messageOf(error) });

  function edit(next: typeof file): void {
    setNotice(undefined);
    setFile(next);
  }
  async function open(chosen: File | undefined): Promise<void> {
    if (chosen === undefined) return;
    // If it cannot be read, the result of the file before it must not stay on offer.
    edit({ name: chosen.name, text: "" });
    edit({ name: chosen.name, text: decodeText(new Uint8Array(await chosen.arrayBuffer()), chosen.name) });
  }
  async function copy(converted: string): Promise<void> {
    await navigator.clipboard.writeText(converted);
    setNotice({ tone: "good", text: "Copied." });
  }
  function download(converted: string): void {
    const href = URL.createObjectURL(new Blob([converted], { type: "application/yaml" }));
    Object.assign(document.createElement("a"), { href, download: file.name }).click();
    URL.revokeObjectURL(href);
  }

  const versions = converter.versions.map((version) => version.name);
  return (
    <main className="site">
      <h1>Convert your {name} values</h1>
      <p className="lead">
        Paste a values file or a manifest, and get it back in another version with your comments kept. The conversion
        runs in this page. Nothing is sent anywhere.
      </p>
      <div className="sides">
        <Panel
          title="Your file"
          tools={
            <>
              <Picker
                label="From"
                value={from}
                choices={[{ value: AS_STATED, label: "as the file says" }, ...versions]}
                onChange={setFrom}
              />
              <label className="button">
                Open…
                <input type="file" onChange={({ target }) => void open(target.files?.[0]).catch(fail)} />
              </label>
            </>
          }
        >
          <textarea
            aria-label="Text of your file"
            placeholder="Paste YAML here."
            spellCheck={false}
            value={file.text}
            onChange={({ target }) => edit({ ...file, text: target.value })}
          />
        </Panel>
        <Panel
          title="Converted"
          tools={
            <>
              <Picker label="To" value={to} choices={versions} onChange={setTo} />
              <button disabled={result === undefined} onClick={() => void copy(result ?? "").catch(fail)}>
                Copy
              </button>
              <button className="primary" disabled={result === undefined} onClick={() => download(result ?? "")}>
                Download
              </button>
            </>
          }
        >
          <textarea aria-label="Converted text" readOnly spellCheck={false} value={result ?? ""} />
        </Panel>
      </div>
      {notice && <Notice tone={notice.tone}>{notice.text}</Notice>}
      {outcome?.remarks.map(({ severity, message }, index) => (
        <Notice key={index} tone={severity}>
          {message.replace(/^input:(\d+)(:\d+)?/, "Line $1")}
        </Notice>
      ))}
      {outcome?.remarks.some(({ message }) => message.includes(" --")) && (
        <p className="hint">
          The flags are those of <code>cozyschema convert</code>, which does the same on the command line. Here, the
          From menu stands for <code>--from</code>.
        </p>
      )}
    </main>
  );
}
