{{- $name := include "cozyschema.clusterName" . -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "cozyschema.labels" . | nindent 4 }}
rules:
  # Applications are stored as HelmReleases, in the version that their chart expects.
  - apiGroups: [helm.toolkit.fluxcd.io]
    resources: [helmreleases]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [source.toolkit.fluxcd.io]
    resources: [externalartifacts, helmcharts, ocirepositories]
    verbs: [get]
  - apiGroups: [cozystack.io]
    resources: [applicationdefinitions]
    verbs: [get, list, watch]
  {{- if not .Values.cozystack }}
  # A patch pauses a migration whose upgrades fail. Cozystack's own definitions are never written.
  - apiGroups: [cozystack.io]
    resources: [applicationdefinitions]
    verbs: [patch]
  - apiGroups: [cozystack.io]
    resources: [applicationdefinitions/status]
    verbs: [update]
  {{- end }}
  - apiGroups: [cozystack.io]
    resources: [applicationdefinitionrevisions]
    verbs: [list, watch, create, update]
  # Patches the finalizer that keeps a conversion while its CRD needs it.
  - apiGroups: [cozystack.io]
    resources: [crdconversions]
    verbs: [get, list, watch, patch]
  - apiGroups: [cozystack.io]
    resources: [crdconversions/status]
    verbs: [update]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  # Tells a definition that was rolled back from one that an older CRD pruned.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [applicationdefinitions.cozystack.io]
    verbs: [get]
  # One APIService for each served version. This role owns them, so they go when it does.
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [get, list, watch, create, update, patch, delete]
  # `uninstall` removes what this or an earlier installation put in front of Cozystack's server.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings, mutatingwebhookconfigurations]
    resourceNames: [cozyschema-fence, cozyschema-api-service]
    verbs: [delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [{{ $name }}]
    verbs: [get]
  # Who the caller is, what they may do, and which admission rules apply.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  - apiGroups: [admissionregistration.k8s.io]
    resources:
      - validatingadmissionpolicies
      - validatingadmissionpolicybindings
      - mutatingadmissionpolicies
      - mutatingadmissionpolicybindings
      - validatingwebhookconfigurations
      - mutatingwebhookconfigurations
    verbs: [list, watch]
  # Admission selects by namespace, counts against quotas, finds webhooks, and reads the parameters of policies.
  - apiGroups: [""]
    resources: [namespaces, resourcequotas]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [resourcequotas/status]
    verbs: [update]
  - apiGroups: [""]
    resources: [services]
    verbs: [get]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list]
  # The condition WorkloadsReady.
  - apiGroups: [cozystack.io]
    resources: [workloadmonitors]
    verbs: [list, watch]
  {{- with .Values.convertedCRDs }}
  # Keeps the webhook's address and certificate in the CRDs that it converts.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    {{- if not (has "*" .) }}
    resourceNames: {{ toJson . }}
    {{- end }}
    verbs: [get, patch]
  {{- end }}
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
