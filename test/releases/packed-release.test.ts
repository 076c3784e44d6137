import { expect, test } from "vitest";
import { describeOtherWriter } from "../../src/migration/other-writer.js";
import { isStalled, wasFailing } from "../../src/migration/verdict.js";
import { platformOwners } from "../../src/releases/application-owners.js";
import { readApplicationShell } from "../../src/releases/application.js";
import { PackedRelease } from "../../src/releases/packed-release.js";

const owner = { apiVersion: "v1", kind: "ConfigMap", name: "owner", uid: "1" };
const entry = (manager: string, fieldsV1: object) => ({ manager, time: "2026-01-01T00:00:00Z", fieldsV1 });
const release = {
  metadata: {
    name: "db-a",
    generation: 3,
    ownerReferences: [owner],
    managedFields: [
      entry("platform", { "f:metadata": { "f:ownerReferences": { 'k:{"uid":"1"}': {} } } }),
      entry("gitops", { "f:spec": { "f:values": { "f:bulk": {} } } }),
      entry("helm-controller", { "f:status": { "f:bulk": {} } }),
    ],
  },
  spec: { values: { id: 2n ** 60n } },
  status: {
    observedGeneration: 3,
    lastAttemptedGeneration: 2,
    lastAttemptedRevision: "1.2.3",
    conditions: [
      { type: "Ready", status: "False", reason: "UpgradeFailed", observedGeneration: 3 },
      { type: "Stalled", status: "True", observedGeneration: 3 },
    ],
    history: [{ status: "failed", digest: "bulk" }],
    inventory: { entries: ["bulk"] },
  },
};
const unpacked = new PackedRelease(release).unpack();
const shell = (one) =>
  readApplicationShell(one, { group: "g", version: "v1", definition: { kind: "Db", prefix: "db-" } });

test.each([shell, platformOwners, describeOtherWriter, wasFailing, isStalled])(
  "a packed release gives the same answer as the whole one: %o",
  (read) => expect(read(unpacked)).toEqual(read(release)),
);

test("a packed release keeps its spec exactly, and not the bulk", () => {
  expect(unpacked.spec).toEqual(release.spec);
  expect(JSON.stringify([unpacked.metadata, unpacked.status])).not.toContain("bulk");
});

test("releases of any size and text come back as they were, whatever was packed in between", () => {
  const withValues = (index: number) => {
    const values = { text: `é😀\ud800\u0000${index}`.repeat(index % 100 === 0 ? 20_000 : index) };
    return { metadata: { name: `db-${index}` }, spec: { values }, status: {} };
  };
  const releases = Array.from({ length: 450 }, (_, index) => withValues(index));
  expect(releases.map((one) => new PackedRelease(one)).map((packed) => packed.unpack())).toEqual(releases);
});
