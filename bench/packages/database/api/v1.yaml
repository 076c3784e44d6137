# A change that every declarative webhook can express: a move, two renames inside list items, and a map that becomes a list.
apiVersion: cozystack.io/v1
kind: ApplicationSchema
metadata: { name: database, annotations: { cozystack.io/crd: crd.yaml } }
spec:
  version: v1
  conversion:
    rules:
      - { move: spec.size, to: spec.storage.size }
      - { move: "spec.pools[].machineType", to: "spec.pools[].instanceType" }
      - { move: "spec.pools[].replicas", to: "spec.pools[].nodeCount" }
      - { move: spec.users, key: name }
  schema:
    type: object
    properties:
      spec:
        type: object
        required: [size, pools, users]
        properties:
          size: { type: string }
          engine: { type: string, enum: [postgres, mysql] }
          external: { type: boolean }
          backup:
            type: object
            required: [enabled]
            properties: { enabled: { type: boolean }, schedule: { type: string }, keep: { type: integer } }
          pools:
            type: array
            items:
              type: object
              required: [zone, machineType, replicas]
              properties: { zone: { type: string }, machineType: { type: string }, replicas: { type: integer } }
          users:
            type: object
            additionalProperties:
              type: object
              properties: { secretName: { type: string }, replication: { type: boolean } }
