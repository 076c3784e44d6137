apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "cozyschema.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  selector:
    matchLabels:
      {{- include "cozyschema.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "cozyschema.labels" . | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "cozyschema.pod" . | nindent 6 }}
      # The shutdown delay, then 20 seconds for requests in progress.
      terminationGracePeriodSeconds: 40
      containers:
        - name: cozyschema
          {{- include "cozyschema.container" . | nindent 10 }}
          args:
            - serve
            - --port=8443
            - --service-name={{ include "cozyschema.name" . }}
            - --service-port={{ .Values.service.port }}
            - --group={{ .Values.group }}
            - --owner-cluster-role={{ include "cozyschema.clusterName" . }}
            {{- if .Values.cozystack }}
            - --cozystack
            {{- end }}
            {{- if .Values.takeOver }}
            - --take-over
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - name: https
              containerPort: 8443
          startupProbe:
            httpGet: { path: /livez, port: https, scheme: HTTPS }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /readyz, port: https, scheme: HTTPS }
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /livez, port: https, scheme: HTTPS }
            timeoutSeconds: 10
            failureThreshold: 6
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "cozyschema.selector" . | nindent 14 }}
