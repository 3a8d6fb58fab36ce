apiVersion: v1
kind: Service
metadata:
  name: {{ include "xrelay.name" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "xrelay.labels" . | nindent 4 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "xrelay.replicas" . | nindent 4 }}
  ports:
    - name: http
      port: {{ .Values.service.port }}
      targetPort: http
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "xrelay.name" . }}-ops
  namespace: {{ quote .Release.Namespace }}
  labels:
    {{- include "xrelay.labels" . | nindent 4 }}
    app.kubernetes.io/component: ops
spec:
  type: ClusterIP
  selector: {{- include "xrelay.replicas" . | nindent 4 }}
  ports:
    - name: ops
      port: {{ .Values.opsPort }}
      targetPort: ops
