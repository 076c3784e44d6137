import { expect, test } from "vitest";
import { createKubeClient } from "../../src/kube/client.js";
import { syncApiServices } from "../../src/server/cluster/registration.js";
import { OWN_LABELS } from "../../src/server/cluster/objects.js";
import { mockServer } from "../kube/mock-server.js";

const group = "apps.example.org";
const service = { namespace: "default", name: "cozyschema", port: 443 };

test("a version that cannot be registered does not keep the APIService of a retired one", async () => {
  const foreign = {
    metadata: { name: `v2.${group}` },
    spec: { group, version: "v2", service: { ...service, name: "other" } },
  };
  const retired = { metadata: { name: `v1.${group}`, labels: OWN_LABELS }, spec: { group, version: "v1", service } };
  const { server, requests } = await mockServer((response, _, { url }) =>
    response.end(JSON.stringify(url.endsWith(`/v2.${group}`) ? foreign : { items: [foreign, retired] })),
  );
  const catalog = {
    definitions: () => [{ converter: { versions: [{ name: "v2", served: true }] } }],
    broken: () => [],
  };

  const registration = { client: createKubeClient({ server }), catalog, group, service, takeOver: false };
  await expect(syncApiServices(registration, "")).rejects.toThrow("belongs to the Service default/other");
  const writes = requests.flatMap(({ request: { method, url } }) => (method === "GET" ? [] : `${method} ${url}`));
  expect(writes).toEqual([`DELETE /apis/apiregistration.k8s.io/v1/apiservices/v1.${group}`]);
});
