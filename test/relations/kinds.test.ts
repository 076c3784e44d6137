import { describe, expect, test } from "vitest";
import { joinApiVersion, splitApiVersion } from "../../src/apimachinery/names.js";
import { resolveComponentKinds } from "../../src/relations/component-kinds.js";
import { findKind } from "../../src/relations/kind-names.js";
import { guessResource } from "../../src/relations/known-kinds.js";

function discovery(...lines: string[]) {
  const resources = lines.map((line) => {
    const [apiVersion, kind, ...shortNames] = line.split(" ");
    return { ...guessResource({ ...splitApiVersion(apiVersion), kind }, true), shortNames };
  });
  return { resources, failures: [{ group: "down.io", version: "v1", message: "no answer" }] };
}

const describeResource = (resource) => `${joinApiVersion(resource)} ${resource.kind}`;
const served = discovery(
  "v1 Service svc",
  "v1 Endpoints",
  "v1 PersistentVolume",
  "apps/v1 Deployment deploy",
  "apiextensions.k8s.io/v1 CustomResourceDefinition",
  "networking.k8s.io/v1 Ingress",
  "app.k8s.io/v1 Application",
  "app.k8s.io/v1beta1 Application",
  "serving.knative.dev/v1 Service",
  "longhorn.io/v1beta2 Volume",
  "example.org/v1 Gateway gw",
  "example.org/v1beta1 Gateway gw",
  "example.org/v1beta1 Old volume",
  "istio.io/v1 Gateway gw",
);

describe("component kinds", () => {
  test.each([
    ["", "Service", "v1 Service"],
    ["core", "Service", "v1 Service"],
    ["v1", "Service", "v1 Service"],
    ["core/v1", "Service", "v1 Service"],
    ["apps/v1", "Deployment", "apps/v1 Deployment"],
    ["example.org/v1beta1", "Gateway", "example.org/v1 Gateway"],
    ["example.org", "Old", "example.org/v1beta1 Old"],
    ["serving.knative.dev", "Service", "serving.knative.dev/v1 Service"],
    ["longhorn.io", "Volume", "longhorn.io/v1beta2 Volume"],
  ])("%j has %s", (group, kind, expected) => {
    const { resources, warnings } = resolveComponentKinds([{ group, kind }], served);
    expect([resources.map(describeResource), warnings]).toEqual([[expected], []]);
  });

  test.each([
    ["apps", "Service", "v1 Service"],
    ["extensions", "Deployment", "apps/v1 Deployment"],
    ["core", "Endpoint", "v1 Endpoints"],
    ["", "Volume", "v1 PersistentVolume"],
    ["extensions", "Ingress", "networking.k8s.io/v1 Ingress"],
    ["", "CustomResourceDefinition", "apiextensions.k8s.io/v1 CustomResourceDefinition"],
    ["nowhere", "Application", "app.k8s.io/v1beta1 Application"],
  ])("%j lacks %s, which falls back with a warning", (group, kind, expected) => {
    const { resources, warnings } = resolveComponentKinds([{ group, kind }], served);
    expect([resources.map(describeResource), warnings]).toEqual([[expected], [expect.stringContaining("using")]]);
  });

  test.each([
    ["nowhere", "Gateway", "is not served and is left out"],
    ["apps", "deployment", 'did you mean "Deployment.apps"?'],
    ["", "Route", "is not served and is left out"],
    ["", "constructor", "is not served and is left out"],
    ["down.io", "Service", "is left out: down.io/v1: no answer"],
  ])("%j %s is reported, and the rest still resolve, once each", (group, kind, warning) => {
    const rest = ["apps", "apps/v1"].map((spelling) => ({ group: spelling, kind: "Deployment" }));
    const { resources, warnings } = resolveComponentKinds([{ group, kind }, ...rest], served);
    expect(resources.map(describeResource)).toEqual(["apps/v1 Deployment"]);
    expect(warnings).toEqual([expect.stringContaining(warning)]);
  });
});

describe("a typed kind", () => {
  test.each([
    ["deploy", "apps/v1 Deployment"],
    ["DEPLOYMENTS.apps", "apps/v1 Deployment"],
    ["service", "v1 Service"],
    ["services.v1.", "v1 Service"],
    ["services.serving", "serving.knative.dev/v1 Service"],
    ["gateways.example.org", "example.org/v1 Gateway"],
    ["Gateway.v1beta1.example.org", "example.org/v1beta1 Gateway"],
    ["gw.istio.io", "istio.io/v1 Gateway"],
    ["volume", "longhorn.io/v1beta2 Volume"],
  ])("%s is %s", (text, expected) => {
    expect(describeResource(findKind(text, served))).toBe(expected);
  });

  test.each([
    ["gateways", '"gateways" is ambiguous; use one of gateways.example.org, gateways.istio.io'],
    ["gw", '"gw" is ambiguous'],
    ["deploymnet", 'there is no kind "deploymnet" (down.io/v1 did not answer); did you mean "deployment"?'],
  ])("%s is refused", (text, message) => {
    expect(() => findKind(text, served)).toThrow(message);
  });
});
