import { X509Certificate } from "node:crypto";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { compileDefinition } from "../../src/definitions/compile.js";
import { parseCrdConversion } from "../../src/definitions/crd-conversion.js";
import { listRevisions, revisionNameOf } from "../../src/definitions/revisions.js";
import { loadPackage, parseValues } from "../../src/index.js";
import { applyMove } from "../../src/migration/move.js";
import { assess } from "../../src/migration/state.js";
import { convertObject } from "../../src/releases/custom-object.js";
import { storedOf } from "../../src/releases/stored.js";
import { readManagedFields } from "../../src/server/apply/managed-fields.js";
import { secretAddress, syncCertificates } from "../../src/server/cluster/certificate-secret.js";
import { loadCredentials } from "../../src/server/dev/credentials.js";
import { scratchFolder } from "../support/files.js";
import { cozyschema } from "../support/run.js";
import { raw, startDev } from "../support/serve.js";
import { MAILERS } from "./mailers.js";
import { fixturesOf, RELEASES } from "./releases.js";

const VERSIONS = ["v1alpha1", "v1"];
const DAY_MS = 86_400_000;
const nameOf = (release) => release.metadata.name.replace(/^mailer-/, "");

/** The fixtures' certificates run out, so their tests go back to a day on which they had this long left. */
function travelToDaysBeforeEnd(certificate: string, days: number) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.parse(new X509Certificate(certificate).validTo) - days * DAY_MS });
  onTestFinished(() => void vi.useRealTimers());
}

describe.each(RELEASES)("what %s stored", (commit) => {
  const { path, json, lines } = fixturesOf(commit);
  const yaml = (name: string) => parseValues(readFileSync(path(name), "utf8"));
  const releases = lines("cluster/releases.jsonl");
  const answers = lines("cluster/answers.jsonl");
  /** The application as that release's server showed it. */
  const shown = (release, version: string) =>
    answers.find(({ apiVersion, metadata }) => metadata.name === nameOf(release) && apiVersion.endsWith(`/${version}`));
  const { definition } = compileDefinition(json("cluster/definition.json"), []);
  const { converter } = definition;

  function expectSameSpecs(release, reader = converter, stored = storedOf(release)) {
    for (const version of VERSIONS) {
      expect(reader.read(stored, version), `${nameOf(release)} in ${version}`).toEqual(shown(release, version).spec);
    }
  }

  /** What the migration controller makes of a release. */
  function migrated(release, inService) {
    const state = assess({ definition: inService, release, chart: { kind: "no-source" }, setAside: true });
    expect(state, nameOf(release)).toMatchObject({ kind: "pending" });
    return applyMove(inService, release, state.move);
  }

  describe("in a package", () => {
    it.each(["adopted", "mailer", "hypervisor"])("is built again with the same versions: %s", async (name) => {
      const folder = join(scratchFolder(), name);
      cpSync(path(name), folder, { recursive: true });
      expect(await cozyschema(["build", folder])).toMatchObject({ code: 0 });
      const delivered = name === "hypervisor" ? "conversion.yaml" : `cozyrds/${name}.yaml`;
      const built = parseValues(readFileSync(join(folder, delivered), "utf8"));
      expect(built.spec).toMatchObject(yaml(`${name}/${delivered}`).spec);
    });

    it("reads every release as before, from the ApplicationSchemas and from the definition's file", async () => {
      const fromSchemas = await loadPackage(path("mailer"));
      const fromDefinition = compileDefinition(yaml("mailer/cozyrds/mailer.yaml"), []).definition.converter;
      for (const reader of [fromSchemas, fromDefinition]) for (const one of releases) expectSameSpecs(one, reader);
    });
  });

  describe("on a release", () => {
    it("has every part of the format of preserved data, and both forms of managed fields", () => {
      expect(releases.map(nameOf).sort()).toEqual([...MAILERS.map(({ name }) => name), "migrated"].sort());
      const text = releases.flatMap(({ metadata }) => Object.values(metadata.annotations ?? {})).join();
      const parts = ["of", "keys", "show", "was", "splices", "items", "by", "places", "order", "add", "again"];
      for (const part of [...parts, "entries", "deflated"]) expect(text).toContain(`"${part}":`);
    });

    describe.each(releases.map((release) => [nameOf(release), release]))("%s", (name, release) => {
      it("reads as it did and as it was written, and needs no migration", () => {
        expectSameSpecs(release);
        const written = MAILERS.find((mailer) => mailer.name === name);
        if (written) {
          expect(converter.read(storedOf(release), written.version)).toMatchObject({ ...written.spec, replicas: 3 });
        }
        expect(assess({ definition, release, chart: { kind: "no-source" } })).toEqual({ kind: "current" });
      });

      it.each(VERSIONS)("keeps everything through a write in %s", (version) => {
        const previous = storedOf(release);
        const { spec } = shown(release, version);
        const saved = converter.write({ spec, version, previous }).stored;
        expect(saved.values).toEqual(previous.values);
        expectSameSpecs(release, converter, saved);

        const { stored } = converter.write({ spec: { ...spec, replicas: 9 }, version, previous });
        expect(stored.values).toEqual({ ...previous.values, replicas: 9 });
        for (const other of VERSIONS) {
          expect(converter.read(stored, other)).toEqual({ ...shown(release, other).spec, replicas: 9 });
        }
      });

      it("has the same managers", () => {
        const managers = (shown(release, "v1").metadata.managedFields ?? []).map((entry) => {
          const { manager, operation, apiVersion, time, fieldsV1 } = entry;
          return { manager, operation, version: apiVersion.split("/")[1], time, fields: fieldsV1 };
        });
        expect(managers).toHaveLength(name === "migrated" ? 0 : 2);
        expect(readManagedFields(release)).toEqual(managers);
      });
    });
  });

  describe("before a rollback", () => {
    const kept = () =>
      listRevisions({ request: async () => ({ metadata: {}, items: lines("cluster/revisions.jsonl") }) });

    it("has revisions under the names that they would get today, the latest first", async () => {
      const forms = ["cluster/rolled-back-definition.json", "cluster/definition.json"].map(json);
      expect((await kept()).map(({ name }) => name)).toEqual(forms.map(revisionNameOf));
    });

    it("goes back by its revisions and forward again, and nothing is lost", async () => {
      const old = compileDefinition(json("cluster/rolled-back-definition.json"), await kept()).definition;
      for (const release of releases) {
        expectSameSpecs(release, old.converter);
        const back = migrated(release, old);
        expect(back.spec.values._version).toBe("v1alpha1");
        expectSameSpecs(back, old.converter);
        expectSameSpecs(migrated(back, definition));
      }
    });

    it("gets back the values that the rollback set aside", () => {
      const rolledBack = lines("cluster/rolled-back-releases.jsonl");
      expect(rolledBack.map(nameOf)).toEqual(releases.map(nameOf));
      for (const release of rolledBack) {
        expect(release.spec.values._version).toBe("v1alpha1");
        expectSameSpecs(release);
        expectSameSpecs(migrated(release, definition));
      }
    });
  });

  describe("for a CRD", () => {
    const [v1, v2] = ["v1", "v2"].map((version) => json(`cluster/hypervisor-${version}.json`));

    it.each(["spec", "lastGood"])("converts with the %s of its CRDConversion", (part) => {
      const conversion = parseCrdConversion(json("cluster/crd-conversion.json"), part);
      expect(v2.metadata.annotations).toHaveProperty(["cozystack.io/preserved"]);
      const inV1 = convertObject(conversion.converter, v2, v1.apiVersion);
      expect(inV1.spec).toEqual(v1.spec);
      expect(inV1.spec.aggregates).toEqual(["fast", "quiet"]);
      // A client may still hold the object as that release's webhook gave it out.
      for (const object of [inV1, v1]) {
        const stored = convertObject(conversion.converter, object, v2.apiVersion);
        expect(stored.spec).toEqual(v2.spec);
        expect(convertObject(conversion.converter, stored, v1.apiVersion).spec).toEqual(v1.spec);
      }
    });
  });

  describe("in the state folder of dev", () => {
    it("is served whole, and its managers still own their fields", async () => {
      const state = scratchFolder({ "store/releases.mdb": gunzipSync(readFileSync(path("dev/releases.mdb.gz"))) });
      const dev = await startDev([path("mailer")], state);
      onTestFinished(() => dev.stop());
      const mailers = (version: string) => `/apis/apps.cozystack.io/${version}/namespaces/default/mailers`;
      const lists = await Promise.all(VERSIONS.map((version) => raw(dev.endpoint, "GET", mailers(version))));
      const content = ({ apiVersion, metadata, spec }) => ({ apiVersion, metadata, spec });
      expect(lists.flatMap(({ body }) => body.items).map(content)).toEqual(lines("dev/answers.jsonl").map(content));

      const spec = { users: { amy: { password: "another" } } };
      const body = { apiVersion: "apps.cozystack.io/v1alpha1", kind: "Mailer", metadata: { name: "maps" }, spec };
      const headers = { "content-type": "application/apply-patch+yaml" };
      const applied = await raw(dev.endpoint, "PATCH", `${mailers("v1alpha1")}/maps?fieldManager=new`, {
        body,
        headers,
      });
      expect(applied).toMatchObject({ code: 409, body: { message: expect.stringContaining('"author"') } });
    });

    it("gives the same credentials", async () => {
      const { format, ...credentials } = json("dev/credentials.json");
      expect(format).toBe(1);
      travelToDaysBeforeEnd(credentials.certificate, 200);
      const state = scratchFolder({ "credentials.json": readFileSync(path("dev/credentials.json")) });
      expect(await loadCredentials(join(state, "credentials.json"))).toEqual(credentials);
    });
  });

  describe("in the certificate's Secret", () => {
    const secret = json("cluster/certificate-secret.json");
    const read = (key: string) => Buffer.from(secret.data[key], "base64").toString();
    const serving = { certificate: read("tls.crt"), key: read("tls.key") };

    async function syncWithDaysLeft(days: number) {
      travelToDaysBeforeEnd(serving.certificate, days);
      const writes = [];
      const request = async ({ method, body }) => {
        if (method === "GET") return secret;
        writes.push(body);
        return body;
      };
      const address = secretAddress({ namespace: "default", name: "cozyschema" });
      expect(address.name).toBe(secret.metadata.name);
      return { certificates: await syncCertificates({ request }, address, ["cozyschema.default.svc"]), writes };
    }

    it("is served as it is", async () => {
      expect(await syncWithDaysLeft(200)).toEqual({ certificates: { serving, caBundle: read("ca.crt") }, writes: [] });
    });

    it("is still taken for ours, and renewed when that is due", async () => {
      const { certificates, writes } = await syncWithDaysLeft(30);
      expect(certificates).toMatchObject({ serving, caBundle: expect.stringContaining(read("ca.crt").trim()) });
      expect(writes).toMatchObject([{ data: { "next.crt": expect.any(String) } }]);
    });
  });
});
