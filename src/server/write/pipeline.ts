import { hasStatus } from "../../kube/errors.js";
import { formatTime } from "../../kube/time.js";
import { keptOwners } from "../../releases/application-owners.js";
import { mapAt, valueAt } from "../../values/path.js";
import { isEqual, type Values } from "../../values/value.js";
import { admit, assertNamespaceTakesCreates } from "../admission/admit.js";
import { hasMutatingWebhooks } from "../admission/mutating.js";
import { type AdmissionRequest, storedObject } from "../admission/request.js";
import { contentTypeOf, syntaxOf } from "../resource/decode.js";
import type { WriteOptions } from "../resource/options.js";
import { present, presentItemOrShell, presentWithSpec } from "../resource/present.js";
import { haveSameValues, storeFailure } from "../resource/releases.js";
import type { NamespacedScope } from "../types.js";
import { fitsMainThread, work } from "../work/work.js";
import type { WriteTarget } from "./change.js";
import { convertWrite, type Converted, proposeAndConvert, type Storage } from "./convert.js";
import { decodeEdit, type RequestedEdit } from "./edit.js";
import { mutate } from "./mutate.js";
import { setsAside } from "./preview.js";
import { propose } from "./propose.js";
import { assertCurrent } from "./watched-target.js";

const OWNERS_ASIDE =
  "metadata.ownerReferences is kept, but on this cluster the application is not deleted with its owners";

export interface ApplicationWrite {
  edit: RequestedEdit;
  target: WriteTarget;
  options: WriteOptions;
}

/** The first stage of a write. It runs once, while the others run again if another writer comes between. */
export async function readEdit(
  scope: NamespacedScope,
  request: { kind: RequestedEdit["kind"]; name: string | undefined; options: WriteOptions },
): Promise<RequestedEdit> {
  const bytes = await scope.call.readBody();
  const isWhole = request.kind === "create" || request.kind === "replace";
  const syntax = isWhole ? syntaxOf(contentTypeOf(scope.call)) : "json";
  return work(scope, decodeEdit, { ...request, bytes, syntax });
}

/**
 * Every create, update, patch and apply goes through these stages, in the order that kube-apiserver has them: propose,
 * mutate, validate and convert, admit, store. Nothing is stored before the last. Returns the answer for the client.
 */
export async function writeApplication(scope: NamespacedScope, request: ApplicationWrite): Promise<Values> {
  const { target } = request;
  const { release, spec } = await prepare(scope, request).catch(async (error: unknown) => {
    await assertCurrent(scope, target);
    throw error;
  });

  let stored = release;
  const changesNothing = release === target.release && !target.isNew;
  if (changesNothing) {
    await assertCurrent(scope, target);
  } else {
    const recorded = await withMigrationRecord(scope, release, target);
    stored = await store(scope, recorded, request);
  }
  // A webhook for HelmReleases may have changed the values on their way in.
  if (spec !== undefined && haveSameValues(stored, release)) return presentWithSpec(scope, stored, spec);
  return present(scope, stored, presentItemOrShell);
}

/** The stages up to admission. They give the release to store, which is the target's own if nothing changes. */
async function prepare(
  scope: NamespacedScope,
  { edit, target, options }: ApplicationWrite,
): Promise<{ release: Values; spec: Values | undefined }> {
  const { backend, definition, representation } = scope;
  const request = admissionRequest(scope, target, options);
  if (target.isNew) await assertNamespaceTakesCreates(scope, target.name);

  const proposal = { edit, target, options, wantsMetadataOnly: representation.form === "metadata" };
  const storage: Storage = {
    version: await backend.charts.versionToStore(definition, target.release, (version) =>
      work(scope, setsAside, { release: target.release, version }),
    ),
    keepsOwnersAside: backend.keepsOwnersAside(),
  };
  let converted: Converted;
  if (hasMutatingWebhooks(request)) {
    const proposed = await work(scope, propose, proposal);
    const change = await mutate(request, { change: proposed, target });
    converted = await work(scope, convertWrite, { change, storage });
  } else {
    converted = await work(scope, proposeAndConvert, { proposal, storage });
  }

  const { release = target.release, spec, finishesDeletion } = converted;
  await admit({ ...request, finishesDeletion, object: storedObject(scope, asIfStored(release, target), spec) });
  if (keptOwners(release).length > keptOwners(target.release).length) scope.call.warnings.add(OWNERS_ASIDE);
  return { release, spec };
}

async function withMigrationRecord(scope: NamespacedScope, after: Values, target: WriteTarget): Promise<Values> {
  const { backend, call, definition, version } = scope;
  const before = target.isNew ? undefined : target.release;
  const noted = await backend.rollout?.noteWrite({ definition, version: version.name, before, after }, fitsMainThread);
  for (const warning of noted?.warnings ?? []) call.warnings.add(warning);
  return noted?.release ?? after;
}

async function store(
  scope: NamespacedScope,
  release: Values,
  { target, options }: Omit<ApplicationWrite, "edit">,
): Promise<Values> {
  const { store: releases } = scope.backend;
  const { dryRun } = options;
  try {
    return await (target.isNew ? releases.create(release, { dryRun }) : releases.update(release, { dryRun }));
  } catch (error) {
    // After a 5xx the write may have been made, and must not be made twice.
    if (hasStatus(error, 400, 403, 404, 422)) await assertCurrent(scope, target);
    throw storeFailure(scope, target.name, error);
  }
}

function admissionRequest(
  scope: NamespacedScope,
  { name, release, isNew }: WriteTarget,
  { dryRun }: WriteOptions,
): Omit<AdmissionRequest, "object"> {
  const { fieldManager, fieldValidation } = scope.call.query;
  return {
    scope,
    name,
    operation: isNew ? "CREATE" : "UPDATE",
    options: {
      ...(dryRun && { dryRun: ["All"] }),
      ...(fieldManager !== undefined && { fieldManager }),
      ...(fieldValidation !== undefined && { fieldValidation }),
    },
    oldObject: isNew ? undefined : storedObject(scope, release),
  };
}

/** The release with the metadata that storing it will set, as far as that can be foreseen. Validating rules see it. */
function asIfStored(release: Values, target: WriteTarget): Values {
  const metadata = mapAt(release, "metadata");
  if (target.isNew) {
    return { ...release, metadata: { ...metadata, generation: 1, creationTimestamp: formatTime(new Date()) } };
  }
  if (isEqual(release.spec, target.release.spec)) return release;
  return { ...release, metadata: { ...metadata, generation: Number(valueAt(metadata, "generation")) + 1 } };
}
