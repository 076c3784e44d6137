import { mapAt } from "../../values/path.js";
import { isEqual, isMap, type Values } from "../../values/value.js";
import { runMutatingWebhooks } from "../admission/mutating.js";
import type { AdmissionRequest } from "../admission/request.js";
import { unownedMetadata } from "../apply/snapshot.js";
import { inVersion, readWholeOrShell } from "../resource/read.js";
import { readSubmitted } from "../resource/submitted.js";
import type { NamespacedScope } from "../types.js";
import { work } from "../work/work.js";
import { leavesValuesAlone, type ProposedWrite, type SpecEdit, type WriteTarget } from "./change.js";
import { specAfterEdits } from "./preview.js";

/**
 * Lets the mutating webhooks edit a change. Each sees the application in the version that its rule names, and its patch
 * counts as an edit through that version, so it loses nothing that only other versions can express.
 */
export async function mutate(
  request: Omit<AdmissionRequest, "object">,
  { change, target }: { change: ProposedWrite; target: WriteTarget },
): Promise<ProposedWrite> {
  const { scope } = request;
  const { previous, application, options } = change;
  const spec = application.spec ?? {};
  // Validation refuses this next.
  if (!isMap(spec)) return change;

  const edits: SpecEdit[] = leavesValuesAlone(change) ? [] : [{ version: scope.version.name, spec }];
  const editsOfCaller = edits.length;
  let metadata: Values = {
    ...unownedMetadata(previous ?? {}),
    ...mapAt(application, "metadata"),
    name: target.name,
    namespace: scope.namespace,
  };

  async function specIn(versioned: NamespacedScope): Promise<Values | undefined> {
    const [first, ...others] = edits;
    if (first === undefined) return mapAt(await readWholeOrShell(versioned, target.release), "spec");
    return work(versioned, specAfterEdits, { target, edits: [first, ...others] });
  }

  async function objectIn(version: string): Promise<Values> {
    const shown = await specIn(inVersion(scope, version));
    const type = { apiVersion: `${scope.backend.group}/${version}`, kind: scope.definition.kind };
    return { ...type, metadata, ...(shown && { spec: shown }), ...(previous?.status && { status: previous.status }) };
  }

  function takePatched(version: string, { before, after }: { before: Values; after: Values }): void {
    const lenient = { ...options, fieldValidation: "Ignore" };
    const patched = readSubmitted(inVersion(scope, version), { value: after, strictErrors: [] }, lenient);
    metadata = mapAt(patched, "metadata") ?? {};
    if (!isEqual(patched.spec, before.spec)) edits.push({ version, spec: mapAt(patched, "spec") ?? {} });
  }

  const object = { metadata: () => metadata, inVersion: objectIn };
  await runMutatingWebhooks({ ...request, object }, takePatched);

  const laterEdits: SpecEdit[] = [];
  const mutated: Values = { ...application, metadata };
  const versions = new Set(edits.slice(editsOfCaller).map(({ version }) => version));
  // The caller's version is validated first, and should by then have what the webhooks supplied.
  if (versions.size > 0 && !leavesValuesAlone(change)) {
    mutated.spec = (await specIn(scope)) ?? {};
    versions.delete(scope.version.name);
  }
  for (const version of versions) {
    const edited = await specIn(inVersion(scope, version));
    laterEdits.push({ version, spec: edited ?? {} });
  }
  return { ...change, application: mutated, laterEdits };
}
