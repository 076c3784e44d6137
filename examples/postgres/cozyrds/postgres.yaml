# `cozyschema build` writes openAPISchema, legacyDefault and versions from api/. The rest is yours to edit.
#
# WARNING: never apply this to a live Cozystack. It has the name of the platform's own Postgres definition and not its
# fields, so it would replace that definition for every tenant.
apiVersion: cozystack.io/v1alpha1
kind: ApplicationDefinition
metadata:
  name: postgres
spec:
  application:
    kind: Postgres
    singular: postgres
    plural: postgreses
    openAPISchema: |-
      {"type":"object","properties":{"replicas":{"description":"How many servers to run. One is the primary.","type":"integer","default":2,"minimum":0},"size":{"description":"The size of each server's volume.","default":"10Gi","x-kubernetes-int-or-string":true,"pattern":"^[0-9]+(\\.[0-9]+)?([KMGTPE]i|[kMGTPE])?$"},"storageClass":{"description":"The StorageClass of the volumes. Leave it empty for the cluster's default.","type":"string","default":"","x-kubernetes-validations":[{"rule":"self == oldSelf","message":"storageClass is immutable"}]},"external":{"description":"Whether the primary can be reached from outside the cluster.","type":"boolean","default":false},"version":{"description":"The major version of PostgreSQL.","type":"string","default":"v18","enum":["v18","v17","v16","v15","v14","v13"]},"resources":{"description":"What each server may use.","type":"object","default":{},"properties":{"cpu":{"description":"Cores, such as 2 or 500m.","x-kubernetes-int-or-string":true,"pattern":"^[0-9]+(\\.[0-9]+)?m?$"},"memory":{"description":"Memory, such as 4Gi.","x-kubernetes-int-or-string":true,"pattern":"^[0-9]+(\\.[0-9]+)?([KMGTPE]i|[kMGTPE])?$"}}},"postgresql":{"description":"Settings of the server.","type":"object","default":{},"properties":{"parameters":{"description":"Lines of postgresql.conf, such as shared_buffers.","type":"object","default":{},"x-kubernetes-preserve-unknown-fields":true,"properties":{"max_connections":{"description":"How many clients may be connected at once.","type":"string","default":"100","pattern":"^[1-9][0-9]{0,5}$"}}}}},"users":{"description":"Accounts that can log in, by name.","type":"object","default":{},"additionalProperties":{"type":"object","properties":{"password":{"description":"The account's password.","type":"string"},"replication":{"description":"Whether the account may stream changes.","type":"boolean"}}}},"databases":{"description":"Databases to create, by name.","type":"object","default":{},"additionalProperties":{"type":"object","properties":{"roles":{"description":"Who may use the database.","type":"object","default":{},"properties":{"admin":{"description":"Users who may change it.","type":"array","items":{"type":"string"}},"readonly":{"description":"Users who may only read it.","type":"array","items":{"type":"string"}}}},"extensions":{"description":"Extensions to install in it.","type":"array","items":{"type":"string"}}}}}}}
    legacyDefault: v1alpha1
    versions:
      - name: v1alpha1
        served: true
        storage: false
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
              enum:
                - v18
                - v17
                - v16
                - v15
                - v14
                - v13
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
                        items:
                          type: string
                      readonly:
                        description: Users who may only read it.
                        type: array
                        items:
                          type: string
                  extensions:
                    description: Extensions to install in it.
                    type: array
                    items:
                      type: string
        conversion:
          rules:
            - move: postgresql.parameters.max_connections
              to: maxConnections
            - move: users
              key: name
            - move: databases.*.roles.admin
              to: databases.*.admins
            - move: databases.*.roles.readonly
              to: databases.*.readers
            - move: databases
              key: name
      - name: v1
        served: true
        storage: true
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
              enum:
                - v18
                - v17
                - v16
                - v15
                - v14
                - v13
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
            maxConnections:
              description: How many clients may be connected at once.
              type: integer
              default: 100
              minimum: 1
              maximum: 999999
            postgresql:
              description: Settings of the server.
              type: object
              default: {}
              properties:
                parameters:
                  description: Lines of postgresql.conf, such as shared_buffers. For max_connections, set maxConnections.
                  type: object
                  default: {}
                  x-kubernetes-preserve-unknown-fields: true
                  not:
                    required:
                      - max_connections
            users:
              description: Accounts that can log in.
              type: array
              default: []
              x-kubernetes-list-type: map
              x-kubernetes-list-map-keys:
                - name
              items:
                type: object
                required:
                  - name
                properties:
                  name:
                    description: The account's name.
                    type: string
                  password:
                    description: The account's password.
                    type: string
                  replication:
                    description: Whether the account may stream changes.
                    type: boolean
            databases:
              description: Databases to create.
              type: array
              default: []
              x-kubernetes-list-type: map
              x-kubernetes-list-map-keys:
                - name
              items:
                type: object
                required:
                  - name
                properties:
                  name:
                    description: The database's name.
                    type: string
                  admins:
                    description: Users who may change it.
                    type: array
                    items:
                      type: string
                  readers:
                    description: Users who may only read it.
                    type: array
                    items:
                      type: string
                  extensions:
                    description: Extensions to install in it.
                    type: array
                    items:
                      type: string
    views:
      - version: v1alpha1
        groups:
          - title: General
            fields:
              - version
              - replicas
              - size
              - storageClass
              - external
          - title: Users and databases
            fields:
              - users
              - databases
          - title: Tuning
            collapsed: true
            fields:
              - resources
              - postgresql
        fields:
          size:
            title: Volume size
            widget: quantity
          storageClass:
            options:
              source: storageclass
          resources.memory:
            widget: quantity
          postgresql:
            title: PostgreSQL
          users.*.password:
            widget: password
          databases.*.roles.admin:
            options:
              from: users.*
          databases.*.roles.readonly:
            options:
              from: users.*
      - version: v1
        groups:
          - title: General
            fields:
              - version
              - replicas
              - size
              - storageClass
              - external
          - title: Users and databases
            fields:
              - users
              - databases
          - title: Tuning
            collapsed: true
            fields:
              - resources
              - maxConnections
              - postgresql
        fields:
          size:
            title: Volume size
            widget: quantity
          storageClass:
            options:
              source: storageclass
          resources.memory:
            widget: quantity
          postgresql:
            title: PostgreSQL
          users:
            itemTitle: self.name
          users[].password:
            widget: password
          databases:
            itemTitle: self.name
          databases[].admins:
            showIf: size(root.users) > 0
            options:
              from: users[].name
          databases[].readers:
            showIf: size(root.users) > 0
            options:
              from: users[].name
        variants:
          tenant:
            hide:
              - storageClass
              - users[].replication
            readOnly:
              - maxConnections
  release:
    prefix: postgres-
    chartRef:
      kind: ExternalArtifact
      name: cozystack-postgres-application-default-postgres
      namespace: cozy-system
