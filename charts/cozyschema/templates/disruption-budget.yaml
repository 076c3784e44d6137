apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "cozyschema.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "cozyschema.selector" . | nindent 6 }}
