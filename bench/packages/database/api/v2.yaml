apiVersion: cozystack.io/v1
kind: ApplicationSchema
metadata: { name: database, annotations: { cozystack.io/crd: crd.yaml } }
spec:
  version: v2
  storage: true
  schema:
    type: object
    properties:
      spec:
        type: object
        required: [storage, pools, users]
        properties:
          storage:
            type: object
            required: [size]
            properties: { size: { type: string } }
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
              required: [zone, instanceType, nodeCount]
              properties: { zone: { type: string }, instanceType: { type: string }, nodeCount: { type: integer } }
          users:
            type: array
            x-kubernetes-list-type: map
            x-kubernetes-list-map-keys: [name]
            items:
              type: object
              required: [name]
              properties: { name: { type: string }, secretName: { type: string }, replication: { type: boolean } }
