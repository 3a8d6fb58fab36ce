{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "xrelay.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- merge (dict) .Values.serviceMonitor.labels (include "xrelay.labels" . | fromYaml) | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "xrelay.release" . | nindent 6 }}
      app.kubernetes.io/component: ops
  endpoints:
    - port: ops
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
      # The operator adds a target label named "endpoint", which would rename the RPC metric's own.
      honorLabels: true
{{- end }}
