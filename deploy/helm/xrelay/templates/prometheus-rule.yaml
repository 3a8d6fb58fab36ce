{{- if .Values.prometheusRule.enabled }}
{{- /* The operator names a job after its Service. With the namespace, each release's alerts see only its own pods. */}}
{{- $target := printf "job=\"%s-ops\", namespace=%q" (include "xrelay.name" .) .Release.Namespace }}
{{- $alerts := .Files.Get "alerts.yml" | fromYaml }}
{{- range $alerts.groups }}
{{- range .rules }}
{{- $_ := set . "expr" (replace "job=\"xrelay\"" $target .expr) }}
{{- $_ = set .labels "namespace" $.Release.Namespace }}
{{- $_ = set .annotations "runbook_url" (replace "docs/runbook.md" $.Values.prometheusRule.runbookUrl .annotations.runbook_url) }}
{{- end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "xrelay.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- merge (dict) .Values.prometheusRule.labels (include "xrelay.labels" . | fromYaml) | toYaml | nindent 4 }}
spec: {{- toYaml $alerts | nindent 2 }}
{{- end }}
