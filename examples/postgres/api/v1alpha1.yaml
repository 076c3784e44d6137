# yaml-language-server: $schema=../../../schemas/application-schema.json
apiVersion: cozystack.io/v1
kind: ApplicationSchema
metadata:
  name: postgres
spec:
  version: v1alpha1
  served: true
  storage: false
  # Releases made before there were versions have no _version, and are of this one.
  legacyDefault: true
  # Each rule works in both directions. Every other field is carried over, and the target's schema decides whether a
  # value is a string or a number.
  conversion:
    rules:
      - { move: postgresql.parameters.max_connections, to: maxConnections }
      - { move: users, key: name }
      - { move: "databases.*.roles.admin", to: "databases.*.admins" }
      - { move: "databases.*.roles.readonly", to: "databases.*.readers" }
      - { move: databases, key: name }
  schema:
    type: object
    properties:
      replicas:
        description: How many servers to run. One is the primary.
        type: integer
        default: 2
        minimum: 0
      size:
        description: The size of each server's volume.
        default: 10Gi
        x-kubernetes-int-or-string: true
        pattern: ^[0-9]+(\.[0-9]+)?([KMGTPE]i|[kMGTPE])?$
      storageClass:
        description: The StorageClass of the volumes. Leave it empty for the cluster's default.
        type: string
        default: ""
        x-kubernetes-validations:
          - rule: self == oldSelf
            message: storageClass is immutable
      external:
        description: Whether the primary can be reached from outside the cluster.
        type: boolean
        default: false
      version:
        description: The major version of PostgreSQL.
        type: string
        default: v18
        enum: [v18, v17, v16, v15, v14, v13]
      resources:
        description: What each server may use.
        type: object
        default: {}
        properties:
          cpu:
            description: Cores, such as 2 or 500m.
            x-kubernetes-int-or-string: true
            pattern: ^[0-9]+(\.[0-9]+)?m?$
          memory:
            description: Memory, such as 4Gi.
            x-kubernetes-int-or-string: true
            pattern: ^[0-9]+(\.[0-9]+)?([KMGTPE]i|[kMGTPE])?$
      postgresql:
        description: Settings of the server.
        type: object
        default: {}
        properties:
          parameters:
            description: Lines of postgresql.conf, such as shared_buffers.
            type: object
            default: {}
            x-kubernetes-preserve-unknown-fields: true
            properties:
              max_connections:
                description: How many clients may be connected at once.
                type: string
                default: "100"
                pattern: ^[1-9][0-9]{0,5}$
      users:
        description: Accounts that can log in, by name.
        type: object
        default: {}
        additionalProperties:
          type: object
          properties:
            password:
              description: The account's password.
              type: string
            replication:
              description: Whether the account may stream changes.
              type: boolean
      databases:
        description: Databases to create, by name.
        type: object
        default: {}
        additionalProperties:
          type: object
          properties:
            roles:
              description: Who may use the database.
              type: object
              default: {}
              properties:
                admin:
                  description: Users who may change it.
                  type: array
                  items: { type: string }
                readonly:
                  description: Users who may only read it.
                  type: array
                  items: { type: string }
            extensions:
              description: Extensions to install in it.
              type: array
              items: { type: string }
