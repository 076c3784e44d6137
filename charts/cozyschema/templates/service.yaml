apiVersion: v1
kind: Service
metadata:
  {{- include "cozyschema.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "cozyschema.selector" . | nindent 4 }}
  ports:
    - name: https
      port: {{ .Values.service.port }}
      targetPort: https
