import type { Values } from "../../values/value.js";

export const text = (description: string, rest: Values = {}): Values => ({ type: "string", description, ...rest });
export const flag = (description: string): Values => ({ type: "boolean", description });
export const count = (description: string): Values => ({ type: "integer", description });

export function list(description: string, items: Values, rest: Values = {}): Values {
  return { type: "array", description, items, ...rest };
}

export function map(description: string, additionalProperties: Values): Values {
  return { type: "object", description, additionalProperties };
}

/** Every object keeps the fields that it does not name, so that a later platform's definitions lose nothing. */
export function object(description: string, properties?: Values, required?: string[]): Values {
  return {
    type: "object",
    description,
    ...(required && { required }),
    ...(properties && { properties }),
    "x-kubernetes-preserve-unknown-fields": true,
  };
}

export function conditions(description: string): Values {
  const condition = object("A condition.", { type: text("What it is about.") }, ["type"]);
  return list(description, condition, { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"] });
}

export const conditionColumn = (type: string): { name: string; type: string; jsonPath: string } => ({
  name: type,
  type: "string",
  jsonPath: `.status.conditions[?(@.type=="${type}")].status`,
});

export interface ClusterKind {
  group: string;
  version: string;
  plural: string;
  kind: string;
  schema: Values;
  columns: { name: string; type: string; jsonPath: string }[];
  hasStatus: boolean;
}

/** The CRD of a cluster-scoped kind with one version. */
export function clusterCrd({ group, version, plural, kind, schema, columns, hasStatus }: ClusterKind): Values {
  const age = { name: "Age", type: "date", jsonPath: ".metadata.creationTimestamp" };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      names: { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase() },
      scope: "Cluster",
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          additionalPrinterColumns: [...columns, age],
          ...(hasStatus && { subresources: { status: {} } }),
          schema: { openAPIV3Schema: schema },
        },
      ],
    },
  };
}
