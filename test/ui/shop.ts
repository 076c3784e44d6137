import { chartFile, scratchPackage } from "../authoring/packages.js";

const header = "apiVersion: cozystack.io/v1\nkind: ApplicationSchema\nmetadata: { name: shop }\n";

export const SHOP = {
  "Chart.yaml": chartFile(),
  "values.yaml": "replicas: 2\nvolume: { size: 1Gi }\n",
  "api/v1alpha1.yaml": `${header}spec:
  version: v1alpha1
  legacyDefault: true
  conversion:
    rules:
      - { move: size, to: volume.size }
      - { move: users, key: name }
  schema:
    type: object
    properties:
      replicas: { type: integer, default: 2 }
      size: { type: string, default: 1Gi }
      users:
        type: object
        additionalProperties:
          type: object
          properties:
            password: { type: string }
`,
  "api/v1.yaml": `${header}spec:
  version: v1
  storage: true
  schema:
    type: object
    properties:
      replicas:
        type: integer
        default: 2
      tier: { type: string }
      volume:
        type: object
        default: {}
        properties:
          size: { type: string, default: 1Gi }
      users:
        type: array
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [name]
        items:
          type: object
          required: [name]
          properties:
            name: { type: string }
            password: { type: string }
`,
  "api/samples/v1alpha1/two-users.yaml": "size: 5Gi\nusers:\n  bob:\n    password: sample-secret\n  amy: {}\n",
};

/** A small package of two versions, with some of its files replaced. */
export const shop = (files = {}) => scratchPackage({ ...SHOP, ...files });
