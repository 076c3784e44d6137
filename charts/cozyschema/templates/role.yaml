{{- $name := include "cozyschema.name" . -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "cozyschema.metadata" . | nindent 2 }}
rules:
  # The certificate that the replicas share. RBAC cannot limit `create` to a name.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ $name }}-tls]
    verbs: [get, list, watch, update]
  # `uninstall` tells the replicas to let go through an annotation on their Service.
  - apiGroups: [""]
    resources: [services]
    resourceNames: [{{ $name }}]
    verbs: [get, list, watch, patch]
  {{- if .Values.cozystack }}
  # The platform's API is taken only once a replica is ready to answer for it.
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list]
  {{- end }}
  # The election of the replica that migrates.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [cozyschema-migration.{{ .Values.group }}]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "cozyschema.metadata" . | nindent 2 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }} }
subjects:
  {{- include "cozyschema.subjects" . | nindent 2 }}
---
# Lets the server read which certificate kube-apiserver forwards requests with.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "cozyschema.clusterName" . }}-authentication
  namespace: kube-system
  labels:
    {{- include "cozyschema.labels" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: extension-apiserver-authentication-reader }
subjects:
  {{- include "cozyschema.subjects" . | nindent 2 }}
