{{/* "xrelay", or the alias that a parent chart gave it, in a form that Kubernetes takes as a name. */}}
{{- define "xrelay.alias" -}}
{{- .Chart.Name | lower | replace "_" "-" | trunc 40 | trimAll "-" -}}
{{- end }}

{{/*
Short enough for the longest suffix, "-migrate", within Kubernetes' 63 characters.
An alias is always kept, because it is all that tells two copies in one release apart.
*/}}
{{- define "xrelay.name" -}}
{{- $alias := include "xrelay.alias" . }}
{{- if eq $alias "xrelay" }}
{{- ternary .Release.Name (printf "%s-xrelay" .Release.Name) (contains "xrelay" .Release.Name) | trunc 55 | trimSuffix "-" -}}
{{- else }}
{{- printf "%s-%s" (.Release.Name | trunc (sub 54 (len $alias) | int) | trimSuffix "-") $alias -}}
{{- end }}
{{- end }}

{{- define "xrelay.release" -}}
app.kubernetes.io/name: {{ include "xrelay.alias" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "xrelay.labels" -}}
{{ include "xrelay.release" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: xrelay-{{ .Chart.Version }}
{{- end }}

{{/* The component keeps the migration's pod out of the Services and the disruption budget. */}}
{{- define "xrelay.replicas" -}}
{{ include "xrelay.release" . }}
app.kubernetes.io/component: server
{{- end }}

{{/* What the replicas' pods and the migration's have in common. */}}
{{- define "xrelay.pod" -}}
# A Service named "api" in the namespace would otherwise set API_PORT=tcp://...
enableServiceLinks: false
automountServiceAccountToken: false
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  seccompProfile:
    type: RuntimeDefault
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- range $field, $value := pick .Values "serviceAccountName" "nodeSelector" "tolerations" "affinity" }}
{{- if $value }}
{{ dict $field $value | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{- define "xrelay.config" -}}
{{- $text := kindIs "string" .Values.config | ternary .Values.config (toYaml .Values.config) }}
{{- if regexMatch "(?m)^[^#\\n]*(Keys:|-) *[\\[\"' ]*(0x)?[0-9a-fA-F]{64}" $text }}
{{- fail "config holds a private key: write ${NAME}, and put it in existingSecret" }}
{{- end }}
{{- range $name, $client := (fromYaml $text).clients }}
{{- /* Once every ${NAME} is taken out, only the signs of a list may be left. */}}
{{- $secrets := list (get $client "keys") (dig "webhook" "secret" "" $client) | compact | toJson }}
{{- if regexMatch "[^\\[\\]\", ]" (regexReplaceAll "\\$\\{\\w+\\}" $secrets "") }}
{{- fail (printf "config holds a key or a webhook secret of client %s: write ${NAME}, and put it in existingSecret" $name) }}
{{- end }}
{{- end }}
{{- with (fromYaml $text).interop }}
{{- $secrets := list (get . "keystorePassword") (dig "webhook" "secret" "" .) | compact | toJson }}
{{- if regexMatch "[^\\[\\]\", ]" (regexReplaceAll "\\$\\{\\w+\\}" $secrets "") }}
{{- fail "config holds interop's keystore password or webhook secret: write ${NAME}, and put it in existingSecret" }}
{{- end }}
{{- end }}
{{- if hasKey .Values.env "CONFIG_FILE" }}
{{- fail "env.CONFIG_FILE is set by the chart when there is a config" }}
{{- end }}
{{- $text }}
{{- end }}

{{/* It ends with `env`, to which a workload may add. */}}
{{- define "xrelay.container" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
resources: {{- toYaml .Values.resources | nindent 2 }}
envFrom:
  - secretRef:
      name: {{ quote .Values.existingSecret }}
env:
  - name: API_HOST
    value: 0.0.0.0
  - name: API_PORT
    value: "3000"
  - name: OPS_PORT
    value: {{ quote .Values.opsPort }}
  {{- range $name, $value := .Values.env }}
  {{- if has $name (list "API_HOST" "API_PORT" "OPS_PORT") }}
  {{- fail (printf "env.%s is set by the chart: use service.port or opsPort" $name) }}
  {{- end }}
  {{- if has $name (list "DATABASE_URL" "SCRAPER_DATABASE_URL" "ETHEREUM_RPC_URL" "ETHEREUM_SEND_RPC_URL" "RELAYER_PRIVATE_KEY" "RELAYER_KEYSTORE_PASSWORD" "WEBHOOK_URL" "WEBHOOK_SECRET" "ADMIN_TOKEN") }}
  {{- fail (printf "env.%s is a secret: put it in existingSecret" $name) }}
  {{- end }}
  - name: {{ quote $name }}
    value: {{ quote $value }}
  {{- end }}
{{- end }}
