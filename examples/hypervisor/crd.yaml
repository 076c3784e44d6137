# `cozyschema build` writes spec.versions and spec.conversion from api/. The rest is yours to edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: hypervisors.kvm.example.org
spec:
  group: kvm.example.org
  names:
    kind: Hypervisor
    listKind: HypervisorList
    plural: hypervisors
    singular: hypervisor
  scope: Cluster
  versions:
    - name: v1
      served: true
      storage: false
      schema:
        openAPIV3Schema:
          type: object
          description: A host that runs virtual machines.
          properties:
            spec:
              type: object
              description: What the hypervisor should be.
              properties:
                groups:
                  type: array
                  description: The groups that this hypervisor belongs to.
                  items:
                    type: object
                    description: One membership. To add a type of group, add a property.
                    properties:
                      trait:
                        type: object
                        description: The hypervisors that have one capability.
                        required:
                          - name
                        properties:
                          name:
                            type: string
                            description: The capability, such as HW_CPU_X86_AVX2.
                            minLength: 1
                      aggregate:
                        type: object
                        description: The hypervisors that an administrator has put together.
                        required:
                          - name
                          - uuid
                        properties:
                          name:
                            type: string
                            description: What people call the aggregate.
                            minLength: 1
                          uuid:
                            type: string
                            description: The aggregate's RFC 4122 UUID.
                            pattern: ^[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{12}$
                          metadata:
                            type: object
                            description: Facts about the aggregate that a scheduler may use.
                            additionalProperties:
                              type: string
                    x-kubernetes-validations:
                      - rule: "(has(self.trait) ? 1 : 0) + (has(self.aggregate) ? 1 : 0) == 1"
                        message: exactly one group type must be set
                customTraits:
                  type: array
                  description: Traits by name, the older form. It is independent of `groups`.
                  default: []
                  items:
                    type: string
                aggregates:
                  type: array
                  description: Aggregates by name, the older form. It is independent of `groups`.
                  default: []
                  items:
                    type: string
    - name: v2
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          description: A host that runs virtual machines.
          properties:
            spec:
              type: object
              description: What the hypervisor should be.
              properties:
                groups:
                  type: array
                  description: The groups that this hypervisor belongs to.
                  items:
                    type: object
                    description: One membership. To add a type of group, add a property.
                    properties:
                      trait:
                        type: object
                        description: The hypervisors that have one capability.
                        required:
                          - name
                        properties:
                          name:
                            type: string
                            description: The capability, such as HW_CPU_X86_AVX2.
                            minLength: 1
                      aggregate:
                        type: object
                        description: The hypervisors that an administrator has put together.
                        required:
                          - name
                          - uuid
                        properties:
                          name:
                            type: string
                            description: What people call the aggregate.
                            minLength: 1
                          uuid:
                            type: string
                            description: The aggregate's RFC 4122 UUID.
                            pattern: ^[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{12}$
                          metadata:
                            type: object
                            description: Facts about the aggregate that a scheduler may use.
                            additionalProperties:
                              type: string
                    x-kubernetes-validations:
                      - rule: "(has(self.trait) ? 1 : 0) + (has(self.aggregate) ? 1 : 0) == 1"
                        message: exactly one group type must be set
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions:
        - v1
      clientConfig:
        service:
          namespace: cozy-system
          name: cozyschema
          path: /cozyschema/convert
