{{- if .Values.cozystack }}
{{- if ne .Values.group "apps.cozystack.io" }}
{{- fail "cozystack: true serves Cozystack's own group; leave group at apps.cozystack.io" }}
{{- end }}
{{- $name := printf "%s-cozystack" (include "cozyschema.clusterName" .) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "cozyschema.labels" . | nindent 4 }}
rules:
  # Versions arrive beside Cozystack's definitions. Status, pause and hold live on objects that the server creates.
  - apiGroups: [cozystack.io]
    resources: [applicationversions]
    verbs: [list, watch]
  - apiGroups: [cozystack.io]
    resources: [applicationrollouts]
    verbs: [get, list, watch, create, patch]
  - apiGroups: [cozystack.io]
    resources: [applicationrollouts/status]
    verbs: [update]
  # Finds Cozystack's server, and forwards requests to it as their callers. RBAC has no narrower pattern than "*" for
  # a user's uid and extra fields.
  - apiGroups: [""]
    resources: [services]
    verbs: [get]
  - apiGroups: [""]
    resources: [users, groups, serviceaccounts]
    verbs: [impersonate]
  - apiGroups: [authentication.k8s.io]
    resources: ["*"]
    verbs: [impersonate]
  # The fence. RBAC cannot limit `create` to a name.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    verbs: [create]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    resourceNames: [cozyschema-fence]
    verbs: [get, list, watch, update]
  # The webhook with which the APIService stays ours through an upgrade of the platform.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    verbs: [create]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [cozyschema-api-service]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "cozyschema.labels" . | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }} }
subjects:
  {{- include "cozyschema.subjects" . | nindent 2 }}
{{- end }}
