{{- if .Values.config }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "xrelay.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "xrelay.labels" . | nindent 4 }}
data:
  xrelay.yaml: {{ include "xrelay.config" . | quote }}
{{- end }}
