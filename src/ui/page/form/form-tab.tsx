import { type ReactNode, useMemo, useState } from "react";
import { withoutReservedKeys } from "../../../conversion/fields.js";
import { unlessRefused } from "../../../errors/errors.js";
import { mapAt } from "../../../values/path.js";
import { parseValues } from "../../../values/yaml/index.js";
import type { VersionInfo } from "../../engine/types.js";
import { Boundary, Notice, Panel, Picker, ProblemList } from "../controls.js";
import { FileEditor } from "../editor/file-editor.js";
import { type Answered, useLastGood } from "../engine-client.js";
import { type CompiledPackage, existingVersion, type Project, samplesIn } from "../project.js";
import { LiveForm } from "./live-form.js";

interface FormTabProps {
  project: Project;
  compiled: CompiledPackage;
  search: Answered<"search"> | undefined;
  isShown: boolean;
}

const NONE = "";

/** A version's view beside the form that it makes, and the spec that the form gives. */
export function FormTab({ project, compiled, search, isShown }: FormTabProps): ReactNode {
  const { info } = compiled;
  const [chosen, setChosen] = useState({ version: info.storageVersion, variant: NONE, sample: NONE });
  const name = existingVersion(info, chosen.version) ?? info.storageVersion;
  const version = info.versions.find((candidate) => candidate.name === name);
  // While the view's file cannot be read, its last good form stays, and with it the masks on its passwords.
  const isViewReadable = version?.viewFile === undefined || version.view !== undefined;
  const lastGood = useLastGood(isViewReadable && isShown ? version : undefined);
  const shown: VersionInfo | undefined = lastGood?.name === name ? lastGood : undefined;

  const variants = Object.keys(mapAt(shown?.view, "variants") ?? {});
  const variant = variants.find((candidate) => candidate === chosen.variant);
  const samples = samplesIn(compiled).filter((sample) => sample.version === name);
  const sample = samples.find(({ path }) => path === chosen.sample);
  const stored = useMemo(
    () => sample && unlessRefused(() => withoutReservedKeys(parseValues(sample.text))),
    [sample?.text],
  );

  const path = version?.viewFile;
  const isSearchCurrent = search?.request.files === project.workspace.files;
  const found = isSearchCurrent && !project.isBroken ? search.answer.findings : project.problems;
  const problems = found.filter(({ file }) => file === path);
  return (
    <div className="form-tab">
      <div className="toolbar">
        <Picker
          label="Version"
          value={name}
          choices={info.versions.map((other) => other.name)}
          onChange={(next) => setChosen({ ...chosen, version: next, sample: NONE })}
        />
        <Picker
          label="Variant"
          value={variant ?? NONE}
          choices={[{ value: NONE, label: "The whole form" }, ...variants]}
          onChange={(next) => setChosen({ ...chosen, variant: next })}
        />
        <Picker
          label="Application"
          value={sample?.path ?? NONE}
          choices={[
            { value: NONE, label: "A new one" },
            ...samples.map((one) => ({ value: one.path, label: `Edit ${one.name}` })),
          ]}
          onChange={(next) => setChosen({ ...chosen, sample: next })}
        />
      </div>
      {sample && stored === undefined && (
        <Notice tone="error">{sample.path} is not a map in YAML, so the form starts empty.</Notice>
      )}
      <div className="row">
        <Panel title="View" className="view" tools={<span className="hint">{path}</span>}>
          {path === undefined ? (
            <p className="hint">
              {name} has no view, so its form follows the schema. Run{" "}
              <code>cozyschema view {project.workspace.dir}</code> and the new file appears here.
            </p>
          ) : (
            <FileEditor key={path} workspace={project.workspace} path={path} problems={problems} reveal={undefined} />
          )}
          <ProblemList problems={problems} />
        </Panel>
        {shown ? (
          <Boundary resetKey={shown}>
            <LiveForm
              key={`${name} ${sample?.text}`}
              compiled={compiled}
              version={shown}
              variant={variant}
              stored={stored}
              isShown={isShown}
            />
          </Boundary>
        ) : (
          <Panel title="Live form" className="live">
            <p className="hint">The form appears once the view can be read.</p>
          </Panel>
        )}
      </div>
    </div>
  );
}
