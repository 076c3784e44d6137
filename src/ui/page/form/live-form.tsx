// The package's index would also pull in a validator that only its own tests use.
import RjsfForm from "@rjsf/core/lib/components/Form.js";
import { type ReactNode, useMemo, useState } from "react";
import { stringifyJson } from "../../../values/json.js";
import type { Values } from "../../../values/value.js";
import { createForm, type Form, type FormData } from "../../../view.js";
import { paneOf, yamlOf } from "../../engine/texts.js";
import type { VersionInfo } from "../../engine/types.js";
import { Badge, Notice, Panel } from "../controls.js";
import { Editor } from "../editor/editor.js";
import { useAnswer } from "../engine-client.js";
import type { CompiledPackage } from "../project.js";
import { HiddenValueContext, templates } from "./templates.js";
import { widgets } from "./widgets.js";
import "./form.css";

interface LiveFormProps {
  compiled: CompiledPackage;
  version: VersionInfo;
  variant: string | undefined;
  /** The spec that is being edited, if this is no new application. */
  stored: Values | undefined;
  isShown: boolean;
}

interface Session {
  /** The schema, view and variant that the form was made from. */
  design: string;
  form: Form;
  data: FormData;
  revealed: string[];
}

const OWN_WIDGETS = ["quantity"];

/** The form, made as a dashboard would make it, and the spec that it gives. */
export function LiveForm({ compiled, version, variant, stored, isShown }: LiveFormProps): ReactNode {
  const { schema, view, name } = version;
  const design = useMemo(() => stringifyJson([schema, view ?? null, variant ?? null]), [schema, view, variant]);
  function open(spec: Values | undefined): Session {
    const { schemaOptions } = compiled.info;
    const form = createForm({ schema, view, variant, stored, spec, schemaOptions, widgets: OWN_WIDGETS });
    return { design, form, data: form.initialData, revealed: [] };
  }
  const [session, setSession] = useState(() => open(stored));
  const { form, data, revealed } = session;
  const own = useMemo(() => form.evaluate(data, { revealed }), [form, data, revealed]);
  // What was filled in outlives a change to the view.
  if (session.design !== design) setSession(open(own.spec));

  const isValid = own.errors.length === 0;
  const submission = useMemo(
    () => (isShown && isValid ? { files: compiled.files, version: name, spec: own.spec, stored } : undefined),
    [isShown, isValid, compiled.files, name, own.spec, stored],
  );
  const submitted = useAnswer("submit", submission);
  const verdict = submission && submitted?.answer;
  const result = useMemo(
    () => (verdict?.errors.length ? form.evaluate(data, { revealed, serverErrors: verdict.errors }) : own),
    [own, verdict],
  );
  const pane = useMemo(() => paneOf(yamlOf(own.spec), stored && yamlOf(stored)), [own.spec, stored]);

  const hiddenValueActions = {
    show: (id: string) => setSession({ ...session, revealed: [...revealed, id] }),
    clear: (id: string) => setSession({ ...session, data: form.clear(data, id) }),
  };
  const count = result.errors.length;
  const errorBadge = <Badge tone="error">{count === 1 ? "1 error" : `${count} errors`}</Badge>;
  return (
    <>
      <Panel title="Live form" className="live" tools={<button onClick={() => setSession(open(stored))}>Reset</button>}>
        <HiddenValueContext value={hiddenValueActions}>
          <RjsfForm<FormData>
            {...result.props}
            templates={templates}
            widgets={widgets}
            extraErrors={result.errorSchema}
            showErrorList={false}
            noValidate
            noHtml5Validate
            autoComplete="off"
            onChange={({ formData = {} }) => setSession((before) => ({ ...before, data: formData }))}
          >
            <></>
          </RjsfForm>
        </HiddenValueContext>
      </Panel>
      <Panel
        title="Resulting spec"
        className="spec"
        tools={
          <>
            {count > 0 && <button onClick={goToFirstError}>Go to error</button>}
            <span role="status">{count > 0 ? errorBadge : <Badge tone="good">Valid</Badge>}</span>
          </>
        }
      >
        <Editor label="Spec text" text={pane.text} highlights={pane} />
        {verdict?.warnings.map((warning) => (
          <Notice key={warning} tone="warning">
            {warning}
          </Notice>
        ))}
      </Panel>
    </>
  );
}

/** In a long form the error may be far away, or in a group that is closed. */
function goToFirstError(): void {
  const error = document.querySelector(".live .field-error");
  error?.closest("details")?.setAttribute("open", "");
  error?.parentElement?.querySelector<HTMLElement>("input, select, textarea")?.focus({ preventScroll: true });
  error?.scrollIntoView({ block: "center" });
}
