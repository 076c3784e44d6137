---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: applicationversions.cozystack.io
spec:
  group: cozystack.io
  names:
    kind: ApplicationVersions
    listKind: ApplicationVersionsList
    plural: applicationversions
    singular: applicationversions
  scope: Cluster
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Storage
      type: string
      jsonPath: .spec.versions[?(@.storage==true)].name
    - name: Legacy
      type: string
      jsonPath: .spec.legacyDefault
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        type: object
        description: The versions of a kind. It has the name of the ApplicationDefinition,
          which has no place for them.
        properties:
          spec:
            type: object
            description: Written by `cozyschema build`.
            properties:
              legacyDefault:
                type: string
                description: The version of a release whose values have no _version.
              versions:
                type: array
                description: Without this list the kind has one version, v1alpha1.
                items:
                  type: object
                  description: One version of the kind.
                  required:
                  - name
                  properties:
                    name:
                      type: string
                      description: Such as v1alpha1.
                    served:
                      type: boolean
                      description: Whether clients can use this version.
                    storage:
                      type: boolean
                      description: Whether releases are migrated to this version.
                        Exactly one version says so.
                    deprecated:
                      type: boolean
                      description: Whether clients of this version get a warning.
                    deprecationWarning:
                      type: string
                      description: The text of that warning.
                    schema:
                      type: object
                      description: The structural OpenAPI schema of the values.
                      x-kubernetes-preserve-unknown-fields: true
                    chartDefaults:
                      type: object
                      description: What the chart's values.yaml says beyond the schema's
                        defaults.
                      x-kubernetes-preserve-unknown-fields: true
                    conversion:
                      type: object
                      description: How this version converts to its target and back.
                      properties:
                        target:
                          type: string
                          description: The version that the rules and templates convert
                            to and from. The default is the storage version.
                        rules:
                          type: array
                          description: What changed, one line for both directions.
                          items:
                            type: object
                            description: A move, split, join, add or drop.
                            x-kubernetes-preserve-unknown-fields: true
                        to:
                          type: string
                          description: A Go template from this version's values to
                            the target's.
                        from:
                          type: string
                          description: A Go template from the target's values to this
                            version's.
                        losses:
                          type: array
                          description: What this version can say and its target cannot.
                          items:
                            type: object
                            description: A declared loss.
                            properties:
                              path:
                                type: string
                                description: The field.
                              reason:
                                type: string
                                description: Shown to whoever sets the field.
                            x-kubernetes-preserve-unknown-fields: true
                        tightened:
                          type: array
                          description: Fields of which the target refuses some values
                            that this version accepts, or that it newly requires.
                          items:
                            type: object
                            description: A tightened field.
                            properties:
                              path:
                                type: string
                                description: The field.
                              reason:
                                type: string
                                description: Why the target is stricter.
                            x-kubernetes-preserve-unknown-fields: true
                      x-kubernetes-preserve-unknown-fields: true
                  x-kubernetes-preserve-unknown-fields: true
              views:
                type: array
                description: How a form shows each version.
                items:
                  type: object
                  description: The spec of an ApplicationView.
                  x-kubernetes-preserve-unknown-fields: true
            x-kubernetes-preserve-unknown-fields: true
        x-kubernetes-preserve-unknown-fields: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: applicationrollouts.cozystack.io
spec:
  group: cozystack.io
  names:
    kind: ApplicationRollout
    listKind: ApplicationRolloutList
    plural: applicationrollouts
    singular: applicationrollout
  scope: Cluster
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Accepted
      type: string
      jsonPath: .status.conditions[?(@.type=="Accepted")].status
    - name: Migrated
      type: string
      jsonPath: .status.conditions[?(@.type=="Migrated")].status
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        type: object
        description: How far a kind's releases are migrated. It has the name of the
          ApplicationDefinition, and cozyschema creates it. Its annotations pause
          and limit the migration.
        properties:
          status:
            type: object
            description: Written by cozyschema.
            properties:
              conditions:
                type: array
                description: Accepted says whether this spec is in service, and Migrated
                  whether every release is migrated and Flux has upgraded it.
                items:
                  type: object
                  description: A condition.
                  required:
                  - type
                  properties:
                    type:
                      type: string
                      description: What it is about.
                  x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - type
              releases:
                type: object
                description: How many releases the kind has.
                properties:
                  goal:
                    type: string
                    description: The version that they are being migrated to.
                  total:
                    type: integer
                    description: All of them.
                  versions:
                    type: object
                    description: By the version that they are stored in.
                    additionalProperties:
                      type: integer
                  states:
                    type: object
                    description: By how far their migration is.
                    additionalProperties:
                      type: integer
                  upgrades:
                    type: object
                    description: 'Those that were migrated, by Flux''s verdict: awaiting,
                      ready or failed.'
                    additionalProperties:
                      type: integer
                  contested:
                    type: array
                    description: Some of those that another writer keeps changing
                      back.
                    items:
                      type: object
                      description: A release and the reason.
                      x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-preserve-unknown-fields: true
              charts:
                type: array
                description: The version that each chart in use expects.
                items:
                  type: object
                  description: An artifact's digest and expectsVersion.
                  x-kubernetes-preserve-unknown-fields: true
            x-kubernetes-preserve-unknown-fields: true
        x-kubernetes-preserve-unknown-fields: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: applicationdefinitionrevisions.cozystack.io
spec:
  group: cozystack.io
  names:
    kind: ApplicationDefinitionRevision
    listKind: ApplicationDefinitionRevisionList
    plural: applicationdefinitionrevisions
    singular: applicationdefinitionrevision
  scope: Cluster
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Kind
      type: string
      jsonPath: .spec.application.kind
    - name: Sequence
      type: integer
      jsonPath: .spec.sequence
    - name: Storage
      type: string
      jsonPath: .spec.application.versions[?(@.storage==true)].name
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        type: object
        description: A form of an ApplicationDefinition that has been in service.
          A rollback needs it.
        properties:
          spec:
            type: object
            description: Written by cozyschema.
            required:
            - format
            properties:
              format:
                type: integer
                description: The version of this layout.
              definition:
                type: string
                description: The name of the ApplicationDefinition.
              sequence:
                type: integer
                description: Among the revisions of one kind, the highest was in service
                  last.
              uid:
                type: string
                description: The uid of the ApplicationDefinition when this revision
                  was last in service.
              generation:
                type: integer
                description: Its generation at that time.
              application:
                type: object
                description: Its spec.application.
                x-kubernetes-preserve-unknown-fields: true
              release:
                type: object
                description: Its spec.release.
                x-kubernetes-preserve-unknown-fields: true
            x-kubernetes-preserve-unknown-fields: true
        x-kubernetes-preserve-unknown-fields: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: crdconversions.cozystack.io
spec:
  group: cozystack.io
  names:
    kind: CRDConversion
    listKind: CRDConversionList
    plural: crdconversions
    singular: crdconversion
  scope: Cluster
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Kind
      type: string
      jsonPath: .spec.kind
    - name: Accepted
      type: string
      jsonPath: .status.conditions[?(@.type=="Accepted")].status
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        type: object
        description: How the versions of a CRD convert. It has the name of that CRD.
        properties:
          spec:
            type: object
            description: Written by `cozyschema build`.
            required:
            - group
            - kind
            - versions
            properties:
              group:
                type: string
                description: The CRD's API group.
              kind:
                type: string
                description: The CRD's kind.
              versions:
                type: array
                description: The CRD's versions. Each schema is that of a whole object.
                items:
                  type: object
                  description: One version of the kind.
                  required:
                  - name
                  properties:
                    name:
                      type: string
                      description: Such as v1alpha1.
                    served:
                      type: boolean
                      description: Whether clients can use this version.
                    storage:
                      type: boolean
                      description: Whether releases are migrated to this version.
                        Exactly one version says so.
                    deprecated:
                      type: boolean
                      description: Whether clients of this version get a warning.
                    deprecationWarning:
                      type: string
                      description: The text of that warning.
                    schema:
                      type: object
                      description: The structural OpenAPI schema of the values.
                      x-kubernetes-preserve-unknown-fields: true
                    chartDefaults:
                      type: object
                      description: What the chart's values.yaml says beyond the schema's
                        defaults.
                      x-kubernetes-preserve-unknown-fields: true
                    conversion:
                      type: object
                      description: How this version converts to its target and back.
                      properties:
                        target:
                          type: string
                          description: The version that the rules and templates convert
                            to and from. The default is the storage version.
                        rules:
                          type: array
                          description: What changed, one line for both directions.
                          items:
                            type: object
                            description: A move, split, join, add or drop.
                            x-kubernetes-preserve-unknown-fields: true
                        to:
                          type: string
                          description: A Go template from this version's values to
                            the target's.
                        from:
                          type: string
                          description: A Go template from the target's values to this
                            version's.
                        losses:
                          type: array
                          description: What this version can say and its target cannot.
                          items:
                            type: object
                            description: A declared loss.
                            properties:
                              path:
                                type: string
                                description: The field.
                              reason:
                                type: string
                                description: Shown to whoever sets the field.
                            x-kubernetes-preserve-unknown-fields: true
                        tightened:
                          type: array
                          description: Fields of which the target refuses some values
                            that this version accepts, or that it newly requires.
                          items:
                            type: object
                            description: A tightened field.
                            properties:
                              path:
                                type: string
                                description: The field.
                              reason:
                                type: string
                                description: Why the target is stricter.
                            x-kubernetes-preserve-unknown-fields: true
                      x-kubernetes-preserve-unknown-fields: true
                  x-kubernetes-preserve-unknown-fields: true
            x-kubernetes-preserve-unknown-fields: true
          status:
            type: object
            description: Written by cozyschema.
            properties:
              conditions:
                type: array
                description: Accepted says whether this spec is in service.
                items:
                  type: object
                  description: A condition.
                  required:
                  - type
                  properties:
                    type:
                      type: string
                      description: What it is about.
                  x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - type
              lastGood:
                type: object
                description: The last spec that loaded. It stays in service while
                  a later one does not, also after a restart.
                x-kubernetes-preserve-unknown-fields: true
            x-kubernetes-preserve-unknown-fields: true
        x-kubernetes-preserve-unknown-fields: true
