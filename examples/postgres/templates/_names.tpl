{{/* Users and databases may have any name, and Kubernetes objects may not. Takes (list $ ROLE NAME). */}}
{{- define "postgres.objectName" -}}
{{ (first .).Release.Name }}-{{ index . 1 }}-{{ last . | sha256sum | trunc 8 }}
{{- end }}
