apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata:
  name: {{ .Release.Name }}
spec:
  instances: {{ int .Values.replicas }}
  imageName: cloudnative-pg/postgresql:{{ trimPrefix "v" .Values.version }}
  storage:
    size: {{ .Values.size | toJson | trimAll "\"" | quote }}
    {{- with .Values.storageClass }}
    storageClass: {{ quote . }}
    {{- end }}
  {{- with .Values.resources }}
  resources:
    limits: {{ toJson . }}
  {{- end }}
  postgresql:
    parameters:
      max_connections: {{ int .Values.maxConnections | quote }}
      {{- range $name, $value := .Values.postgresql.parameters }}
      {{ quote $name }}: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
      {{- end }}
  {{- with .Values.users }}
  managed:
    roles:
      {{- range . }}
      - name: {{ quote .name }}
        login: true
        replication: {{ default false .replication }}
        {{- if .password }}
        passwordSecret:
          name: {{ include "postgres.objectName" (list $ "user" .name) }}
        {{- end }}
      {{- end }}
  {{- end }}
