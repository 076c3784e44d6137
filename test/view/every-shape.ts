/** A schema with a field of each kind that a form must handle. */
export const EVERY_SHAPE = `
type: object
properties:
  replicas: { type: integer, default: 2, minimum: 0 }
  quota: { type: integer, format: int64 }
  ratio: { type: number }
  size: { x-kubernetes-int-or-string: true, default: 10Gi }
  name: { type: string, default: app, description: "<img src=x onerror=alert(1)> is text" }
  token: { type: string, default: changeme }
  tier: { type: integer, enum: [1, 2] }
  external: { type: boolean, default: false }
  host: { type: string }
  a.b: { type: string }
  constructor: { type: string }
  storageClass:
    type: string
    default: ""
    x-kubernetes-validations: [{ rule: self == oldSelf, message: is immutable }]
  resources:
    type: object
    properties:
      cpu: { x-kubernetes-int-or-string: true }
  zones: { type: array, default: [a], items: { type: string } }
  admins: { type: array, items: { type: string } }
  users:
    type: array
    default: []
    items:
      type: object
      required: [name]
      properties:
        name: { type: string }
        password: { type: string }
        replication: { type: boolean }
  ports: { type: object, additionalProperties: { type: integer, minimum: 1 } }
  config: { type: object, x-kubernetes-preserve-unknown-fields: true }
  tuning:
    type: object
    x-kubernetes-preserve-unknown-fields: true
    properties:
      level: { type: integer }
  source:
    type: object
    x-cozystack-union: true
    properties:
      image: { type: string }
      disk: { type: object, properties: { name: { type: string } } }
`;

export const EVERY_SHAPE_VIEW = `
version: v1
groups:
  - { title: General, fields: [size, replicas, quota, external, host] }
  - { title: Accounts, fields: [users, admins] }
  - { title: Placement, showIf: root.replicas > 0, fields: [zones] }
fields:
  size: { title: Volume size, widget: quantity }
  token: { widget: password }
  host: { showIf: self.external }
  users: { itemTitle: self.name }
  users[].password: { widget: password }
  admins: { options: { from: "users[].name" } }
variants:
  tenant: { hide: [storageClass, "users[].replication"], readOnly: [quota] }
`;
