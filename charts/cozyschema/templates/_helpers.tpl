{{/* The name of every namespaced object. It is fit for a Service, and leaves room for the Secret's "-tls". */}}
{{- define "cozyschema.name" -}}
{{- $name := .Release.Name | replace "." "-" -}}
{{- hasPrefix "cozyschema" $name | ternary $name (printf "cozyschema-%s" $name) | trunc 59 | trimSuffix "-" -}}
{{- end }}

{{/* The name of the objects outside the release's namespace, where two releases of one name would meet. */}}
{{- define "cozyschema.clusterName" -}}
{{ include "cozyschema.name" . }}.{{ .Release.Namespace }}
{{- end }}

{{- define "cozyschema.selector" -}}
app.kubernetes.io/name: cozyschema
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "cozyschema.labels" -}}
{{ include "cozyschema.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "cozyschema.metadata" -}}
name: {{ include "cozyschema.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "cozyschema.labels" . | nindent 2 }}
{{- end }}

{{- define "cozyschema.subjects" -}}
- kind: ServiceAccount
  name: {{ include "cozyschema.name" . }}
  namespace: {{ .Release.Namespace | quote }}
{{- end }}

{{/* What the replicas' pods have in common with that of the uninstall hook. */}}
{{- define "cozyschema.pod" -}}
serviceAccountName: {{ include "cozyschema.name" . }}
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  seccompProfile:
    type: RuntimeDefault
{{- range $field := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
{{- with get $.Values $field }}
{{ dict $field . | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{- define "cozyschema.container" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
resources:
  {{- toYaml .Values.resources | nindent 2 }}
{{- end }}
