# A package for a plain CRD, so the schema is that of the whole object and not of Helm values.
# Its shape follows the Hypervisor of cobaltcore-dev/openstack-hypervisor-operator.
apiVersion: cozystack.io/v1
kind: ApplicationSchema
metadata:
  name: hypervisor
  annotations:
    cozystack.io/crd: crd.yaml
spec:
  version: v1
  served: true
  storage: false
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
  conversion:
    to: |
      {{- $groups := .spec.groups | default list }}
      {{- range .spec.customTraits }}
        {{- $group := dict "trait" (dict "name" .) }}
        {{- if and . (not (has $group $groups)) }}{{ $groups = append $groups $group }}{{ end }}
      {{- end }}
      {{- with $groups }}
      spec:
        groups: {{ toJson . }}
      {{- end }}
    # The groups are carried over. A client that wrote the older lists gets them back from what was kept aside.
    from: "{}"
    losses:
      - path: spec.customTraits
        reason: Custom traits are trait groups in v2.
      - path: spec.groups
        reason: In v2 the groups include the custom traits.
      - path: spec.aggregates
        reason: An aggregate group needs a UUID, so v2 does not show aggregates that have only a name.
