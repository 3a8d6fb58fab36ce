image:
  # A released chart names its release's image here. With the chart in the repository, name an image that you pushed.
  repository: ''
  # Empty means the chart's appVersion.
  tag: ''
  pullPolicy: IfNotPresent
  pullSecrets: []

# Required. The name of a Secret whose keys are variables: DATABASE_URL, ADMIN_TOKEN, those that `config` names,
# and for CCTP, ETHEREUM_RPC_URL and RELAYER_PRIVATE_KEY, with ETHEREUM_SEND_RPC_URL to send privately.
# The chart creates no Secret.
existingSecret: ''

# The variables that are not secret. Quote every value: YAML would turn 10000000 into 1e+07.
env: {}

# xrelay.yaml (docs/chains.md), as a mapping with its addresses quoted, or as text: --set-file config=xrelay.yaml.
# It goes into a ConfigMap, so write RPC URLs and keys as ${NAME}, and put those in the Secret. A change rolls the pods.
# A client's keys and webhook secret go the same way: clients: { shop: { keys: '${SHOP_KEYS}' } }. A pod reads the
# Secret only when it starts, so after changing a key there, run `kubectl rollout restart`.
config:

replicas: 2

# The public API. The chart has no Ingress: point yours at this Service.
service:
  type: ClusterIP
  port: 80
  annotations: {}

# /admin, /console and /metrics, on a second Service that is always ClusterIP.
opsPort: 9464

# Nothing listens until migrations and a SQLite import have ended. The import takes about 30 s for 100,000 jobs.
startupSeconds: 600

# Requests still arrive while Kubernetes takes a pod out of its Services, so SIGTERM is held back this long.
preStopSeconds: 5

resources:
  requests:
    cpu: 250m
    memory: 256Mi
  limits:
    memory: 768Mi

podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# Runs `xrelay migrate` before an install or upgrade, so that a failed migration stops it before any pod is replaced.
# Without it, the first new pod migrates.
migrationJob:
  enabled: false

# These two need the Prometheus Operator. `labels` are those that your Prometheus selects by.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
  # Where your team reads docs/runbook.md. Each alert links to its own entry there.
  runbookUrl: docs/runbook.md

# An existing ServiceAccount, such as one that may use a KMS key.
serviceAccountName: ''

# For keystores, `_FILE` secrets and a SQLite file to import.
extraVolumes: []
extraVolumeMounts: []

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
