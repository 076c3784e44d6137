{{- range .Values.users }}
{{- if .password }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "postgres.objectName" (list $ "user" .name) }}
type: kubernetes.io/basic-auth
stringData:
  username: {{ quote .name }}
  password: {{ quote .password }}
{{- end }}
{{- end }}
