rules:
  - { move: replicas, to: volume.replicas }
  - { move: size, to: volume.size }
  - { move: storageClass, to: volume.storageClass }
  - { move: zones, to: volume.zones }
# v1alpha1 requires both fields of a zone, where a v1 zone inherits them from the volume. No rule says that.
from: |
  {{- $volume := .volume }}
  {{- with $volume.zones }}
  zones:
    {{- range $name, $zone := . }}
    {{ $name }}:
      replicas: {{ dig "replicas" $volume.replicas $zone }}
      size: {{ dig "size" $volume.size $zone }}
    {{- end }}
  {{- end }}
