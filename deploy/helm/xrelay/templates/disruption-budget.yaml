{{- if .Values.podDisruptionBudget.enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "xrelay.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "xrelay.labels" . | nindent 4 }}
spec:
  maxUnavailable: {{ .Values.podDisruptionBudget.maxUnavailable }}
  selector:
    matchLabels: {{- include "xrelay.replicas" . | nindent 6 }}
{{- end }}
