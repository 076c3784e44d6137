{{- /*
Runs before Helm deletes anything, while the replicas still answer. If it fails, Helm deletes nothing.
Its pod lacks the labels of the replicas, or the Service would send it requests.
*/}}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "cozyschema.name" . | trunc 53 | trimSuffix "-" }}-uninstall
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "cozyschema.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
spec:
  backoffLimit: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: cozyschema-uninstall
        app.kubernetes.io/instance: {{ .Release.Name | quote }}
    spec:
      restartPolicy: Never
      {{- include "cozyschema.pod" . | nindent 6 }}
      containers:
        - name: uninstall
          {{- include "cozyschema.container" . | nindent 10 }}
          args:
            - uninstall
            - --service-name={{ include "cozyschema.name" . }}
            - --group={{ .Values.group }}
