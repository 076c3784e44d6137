{{- range .Values.databases }}
---
apiVersion: postgresql.cnpg.io/v1
kind: Database
metadata:
  name: {{ include "postgres.objectName" (list $ "database" .name) }}
  annotations:
    example.com/admins: {{ join "," .admins | quote }}
    example.com/readers: {{ join "," .readers | quote }}
spec:
  cluster:
    name: {{ $.Release.Name }}
  name: {{ quote .name }}
  owner: {{ default (list "postgres") .admins | first | quote }}
  {{- with .extensions }}
  extensions:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
{{- end }}
