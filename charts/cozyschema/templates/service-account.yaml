apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "cozyschema.metadata" . | nindent 2 }}
