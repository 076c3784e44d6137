{{- if .Values.external }}
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-external
spec:
  type: LoadBalancer
  selector:
    cnpg.io/cluster: {{ .Release.Name }}
    cnpg.io/instanceRole: primary
  ports:
    - name: postgres
      port: 5432
{{- end }}
