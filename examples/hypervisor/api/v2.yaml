# `spec.groups` is the only source of traits and aggregates.
apiVersion: cozystack.io/v1
kind: ApplicationSchema
metadata:
  name: hypervisor
  annotations:
    cozystack.io/crd: crd.yaml
spec:
  version: v2
  served: true
  storage: true
  schema:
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
              x-cozystack-union: true
              x-cozystack-union-message: exactly one group type must be set
              properties:
                trait:
                  type: object
                  description: The hypervisors that have one capability.
                  required: [name]
                  properties:
                    name:
                      type: string
                      description: The capability, such as HW_CPU_X86_AVX2.
                      minLength: 1
                aggregate:
                  type: object
                  description: The hypervisors that an administrator has put together.
                  required: [name, uuid]
                  properties:
                    name:
                      type: string
                      description: What people call the aggregate.
                      minLength: 1
                    uuid:
                      type: string
                      description: The aggregate's RFC 4122 UUID.
                      # `format: uuid` would let a UUID without its dashes pass.
                      pattern: ^[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-[0-9a-fA-F]{12}$
                    metadata:
                      type: object
                      description: Facts about the aggregate that a scheduler may use.
                      additionalProperties:
                        type: string
