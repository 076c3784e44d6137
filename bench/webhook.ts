import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { WEBHOOK_PATH } from "../src/definitions/crd-conversion.js";
import { openPackage } from "../src/definitions/package.js";
import { startCluster } from "../test/support/cluster.js";
import { repository } from "../test/support/files.js";
import { freePort, startProcess } from "../test/support/process.js";
import { installCrds, startServe } from "../test/support/serve.js";
import { createCaller } from "./http.js";
import { everydayValues } from "./inputs.js";
import { medianTimes } from "./report.js";

const GROUP = "kvm.example.org";

/** Hypervisors with the metadata that kube-apiserver sends. */
function hypervisors(version, count: number) {
  return everydayValues(version.schema.properties.spec, count).map((spec, index) => {
    const apiVersion = `${GROUP}/${version.name}`;
    const time = "2026-01-01T00:00:00Z";
    const fieldsV1 = { "f:spec": Object.fromEntries(Object.keys(spec).map((key) => [`f:${key}`, {}])) };
    const managedFields = [
      { manager: "kubectl", operation: "Apply", apiVersion, time, fieldsType: "FieldsV1", fieldsV1 },
    ];
    const metadata = {
      name: `host-${index}`,
      uid: randomUUID(),
      resourceVersion: `${index}`,
      generation: 1,
      creationTimestamp: time,
      managedFields,
    };
    return { apiVersion, kind: "Hypervisor", metadata, ...version.compiled.normalize({ spec }) };
  });
}

export async function webhookRows() {
  const dir = join(repository, "examples/hypervisor");
  const { converter } = await openPackage(dir);
  const cluster = await startCluster({ crds: [] });
  const running = [];
  try {
    await installCrds(cluster);
    await cluster.apply(readFileSync(join(dir, "conversion.yaml"), "utf8"));
    const serve = await startServe(cluster);
    running.push(serve);

    const { data } = await cluster.client.request({
      method: "GET",
      path: "/api/v1/namespaces/default/secrets/cozyschema-tls",
    });
    const [port, pem] = [await freePort(), join(cluster.folder, "peer.pem")];
    writeFileSync(pem, [data["tls.key"], data["tls.crt"]].map((part) => Buffer.from(part, "base64")).join("\n"));
    const peer = startProcess(process.execPath, [
      join(import.meta.dirname, "peers/relabelling-webhook.js"),
      `${port}`,
      pem,
    ]);
    running.push(peer);
    await peer.waitFor("the peer", () => peer.stdout().includes("listening"));

    const [ours, theirs] = [serve.direct, { ...serve.direct, server: `https://127.0.0.1:${port}` }].map(createCaller);
    const rows = [];
    for (const [from, to] of [
      ["v2", "v1"],
      ["v1", "v2"],
    ]) {
      const request = {
        uid: "1",
        desiredAPIVersion: `${GROUP}/${to}`,
        objects: hypervisors(converter.version(from), 1000),
      };
      const body = JSON.stringify({ apiVersion: "apiextensions.k8s.io/v1", kind: "ConversionReview", request });
      const send = (call) => () => call("POST", WEBHOOK_PATH, body);
      if (JSON.parse(await send(ours)()).response.convertedObjects?.length !== 1000)
        throw new Error("the review failed");
      rows.push({
        work: `1,000 Hypervisors, ${from} to ${to}`,
        ...(await medianTimes(40, send(ours), send(theirs))),
        atMost: 5,
      });
    }
    return rows;
  } finally {
    await Promise.all(running.map((each) => each.stop()));
    await cluster.stop();
  }
}
