import { createInterface } from "node:readline";
import { type Cluster, waitFor } from "../support/cluster.js";
import { clusterEndpoint, GROUP, openRaw, raw, type RawOptions } from "../support/serve.js";

export const NAMESPACE = "tenant-acme";
export const pathOf = (plural: string, name = "") =>
  `/apis/${GROUP}/v1alpha1/namespaces/${NAMESPACE}/${plural}${name && `/${name}`}`;
export const application = (kind: string, name: string, spec: object, labels?: object) => ({
  apiVersion: `${GROUP}/v1alpha1`,
  kind,
  metadata: { name, namespace: NAMESPACE, ...(labels && { labels }) },
  spec,
});

const PROTECTION = "platform.cozystack.io/no-delete";
/** What differs between two runs against the same server. */
const VOLATILE = new Set(["uid", "resourceVersion", "creationTimestamp"]);
const stable = (body: unknown) =>
  JSON.parse(JSON.stringify(body ?? null), (key, value) => (VOLATILE.has(key) ? undefined : value));

/** What a tenant and the dashboard ask of the platform. Gives each answer by its step, and leaves nothing behind. */
export async function runTenantScript(cluster: Cluster) {
  const answers: Record<string, { code: number; body }> = {};
  const [tenant, admin] = [clusterEndpoint(cluster, "tenant"), clusterEndpoint(cluster)];

  async function ask(step: string, method: string, path: string, options: RawOptions & { as?: typeof tenant } = {}) {
    const { code, body } = await raw(options.as ?? tenant, method, path, options);
    answers[step] = { code, body: stable(body) };
    if (method === "GET" || code >= 300) return;
    // Cozystack's server reads from a cache, which the next step must find up to date.
    const own = method === "POST" ? `${path}/${body.metadata.name}` : path;
    await waitFor(`the cache after "${step}"`, async () => {
      const now = await raw(tenant, "GET", own);
      return method === "DELETE"
        ? now.code === 404
        : now.body.metadata.resourceVersion >= body.metadata.resourceVersion;
    });
  }

  const tenants = pathOf("tenants");
  const quota = (cpu: number) => ({ resourceQuotas: { cpu } });
  await ask("create a Tenant", "POST", tenants, { body: application("Tenant", "shop", quota(4)) });
  await ask("exceed the parent's quota", "POST", tenants, { body: application("Tenant", "big", quota(7)) });
  await ask("misname a Tenant", "POST", tenants, { body: application("Tenant", "my-shop", {}) });
  const host = { body: { spec: { host: "example.org" } } };
  await ask("set spec.host as a tenant", "PATCH", `${tenants}/shop`, host);
  await ask("set spec.host as an administrator", "PATCH", `${tenants}/shop`, { ...host, as: admin });
  await ask("list Tenants", "GET", tenants);
  await ask("list another tenant's Tenants", "GET", tenants.replace(NAMESPACE, "default"));
  await ask("delete the Tenant", "DELETE", `${tenants}/shop`);

  const kinds = { redises: ["Redis", {}], postgreses: ["Postgres", { users: { amy: { password: "s3cret" } } }] };
  for (const [plural, [kind, spec]] of Object.entries(kinds)) {
    const [all, one] = [pathOf(plural), pathOf(plural, "demo")];
    const watch = await openRaw(tenant, "GET", `${all}?watch=true&fieldSelector=metadata.name%3Ddemo`);
    const events = collectUntilDeleted(watch);
    await ask(`${kind}: get before it exists`, "GET", one);
    await ask(`${kind}: create`, "POST", all, { body: application(kind, "demo", spec) });
    await ask(`${kind}: get`, "GET", one);
    await ask(`${kind}: save in the dashboard`, "PUT", one, {
      body: application(kind, "demo", { ...spec, replicas: 3 }),
    });
    const headers = { "content-type": "application/strategic-merge-patch+json" };
    await ask(`${kind}: kubectl patch`, "PATCH", one, { body: { spec: { size: "20Gi" } }, headers });
    await ask(`${kind}: protect`, "PATCH", one, { body: { metadata: { labels: { [PROTECTION]: "true" } } } });
    await ask(`${kind}: delete while protected`, "DELETE", one);
    await ask(`${kind}: unprotect`, "PATCH", one, { body: { metadata: { labels: { [PROTECTION]: null } } } });
    await ask(`${kind}: list`, "GET", all);
    await ask(`${kind}: delete`, "DELETE", one);
    answers[`${kind}: watch`] = { code: watch.statusCode, body: await events };
  }
  return answers;
}

/**
 * The answers without what docs/api.md lists as different for a kind that we serve: fields that we add, as a CRD does,
 * and two things that Cozystack's server adds, a bookmark that nobody asked for and its own wording of a delete's Status.
 */
export function withoutKnownDifferences(answers: Awaited<ReturnType<typeof runTenantScript>>) {
  const added = new Set(["managedFields", "generation", "observedGeneration", "continue"]);
  const entries = Object.entries(answers).map(([step, answer]) => {
    if (!step.startsWith("Postgres")) return [step, answer];
    let body = JSON.parse(JSON.stringify(answer.body), (key, value) => (added.has(key) ? undefined : value));
    if (step === "Postgres: watch") body = body.filter(({ type }) => type !== "BOOKMARK");
    if (step === "Postgres: delete") body = { status: body.status, name: body.details.name };
    return [step, { code: answer.code, body }];
  });
  return Object.fromEntries(entries);
}

async function collectUntilDeleted(watch: Awaited<ReturnType<typeof openRaw>>) {
  const events = [];
  for await (const line of createInterface({ input: watch })) {
    events.push(stable(JSON.parse(line)));
    if (events.at(-1).type === "DELETED") break;
  }
  watch.on("error", () => {}).destroy();
  return events;
}
