{{- /* `enabled` has no default, because Helm would then ignore a parent's `tags`. */}}
{{- if and (hasKey .Values "enabled") (not .Values.enabled) }}
{{- fail (printf "enabled: false works only in a parent chart whose dependency has `condition: %s.enabled`" .Chart.Name) }}
{{- end }}
{{- $annotations := .Values.podAnnotations }}
{{- $volumes := .Values.extraVolumes }}
{{- $mounts := .Values.extraVolumeMounts }}
{{- if .Values.config }}
{{- /* The file is read only at the start, so a change must replace the pods. */}}
{{- $annotations = merge (dict "checksum/config" (include "xrelay.config" . | sha256sum)) $annotations }}
{{- $volumes = append $volumes (dict "name" "xrelay-config" "configMap" (dict "name" (include "xrelay.name" .))) }}
{{- $mounts = append $mounts (dict "name" "xrelay-config" "mountPath" "/etc/xrelay" "readOnly" true) }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "xrelay.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "xrelay.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  progressDeadlineSeconds: {{ add .Values.startupSeconds 300 }}
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels: {{- include "xrelay.replicas" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "xrelay.replicas" . | nindent 8 }}
      {{- with $annotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "xrelay.pod" . | nindent 6 }}
      {{- with $volumes }}
      volumes: {{- toYaml . | nindent 8 }}
      {{- end }}
      # The period includes the pause. The shutdown itself takes at most 9 s.
      terminationGracePeriodSeconds: {{ add .Values.preStopSeconds 25 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "xrelay.replicas" . | nindent 14 }}
      containers:
        - name: xrelay
          {{- include "xrelay.container" . | nindent 10 }}
            {{- if .Values.config }}
            - name: CONFIG_FILE
              value: /etc/xrelay/xrelay.yaml
            {{- end }}
          {{- with $mounts }}
          volumeMounts: {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - name: http
              containerPort: 3000
            - name: ops
              containerPort: {{ .Values.opsPort }}
          startupProbe:
            httpGet: { path: /health/live, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: {{ div .Values.startupSeconds 2 }}
          livenessProbe:
            httpGet: { path: /health/live, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /health/ready, port: http }
            periodSeconds: 5
            timeoutSeconds: 4
            failureThreshold: 3
          lifecycle:
            preStop:
              exec:
                command: [sleep, {{ quote .Values.preStopSeconds }}]
