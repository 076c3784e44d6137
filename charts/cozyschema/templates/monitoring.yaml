{{- define "cozyschema.monitoringMetadata" -}}
{{ include "cozyschema.metadata" . }}
  {{- with .Values.monitoring.labels }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{- if .Values.monitoring.serviceMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "cozyschema.monitoringMetadata" . | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "cozyschema.selector" . | nindent 6 }}
  endpoints:
    - port: https
      scheme: https
      # Prometheus's own account, which must be allowed to get the non-resource URL /metrics.
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      tlsConfig:
        serverName: {{ include "cozyschema.name" . }}.{{ .Release.Namespace }}.svc
        ca:
          secret: { name: {{ include "cozyschema.name" . }}-tls, key: ca.crt }
{{- end }}

{{- if .Values.monitoring.rules }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "cozyschema.monitoringMetadata" . | nindent 2 }}
spec:
  {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}

{{- if .Values.monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "cozyschema.monitoringMetadata" . | nindent 2 }}
    # Grafana's sidecar finds dashboards by this label.
    grafana_dashboard: "1"
data:
  cozyschema.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
