# docs/kubernetes.md explains these. A secret is never a value: it is named as { name: SECRET, key: KEY }.

image:
  # Required: where you pushed the image of deploy/Dockerfile.
  repository: ''
  # The default is the chart's appVersion.
  tag: ''
  pullPolicy: IfNotPresent
  pullSecrets: []

# Environment variables of every service. KAFKA_BROKERS and OIDC_ISSUER are required.
settings:
  STORAGE_TYPE: s3
  # Memory and disk limits are worked out from these.
  ENGINE_MEMORY_MB: 4096
  QUERY_MEMORY_MB: 2048
  QUERY_CONCURRENCY: 2
  QUERY_RESULT_MB: 10000
  PROFILE_MEMORY_MB: 256
  CACHE_MB: 10000

# Environment variables of every service that come from Secrets. DATABASE_URL is required, and the storage's key.
secrets: {}

# Required: the Secret with each service's OAuth client secret, under the service's name.
clientSecretsName: ''

# Required: { name, key } of at least 32 characters. Only gateway and skip-validation get it.
commitSigningKey: {}

# The ConfigMap of PEM certificates to trust beside Node's own, as { name, key }.
extraCaCertificates: {}

# The volume with the pipelines' definitions, such as { configMap: { name: pipelines } }. Only the orchestrator mounts it.
pipelinesVolume: {}

serviceAccount:
  # Without a name, the chart makes one.
  name: ''
  # True if S3 is reached by a role of the account or the node, in place of a key.
  hasStorageRole: false
  annotations: {}

# For each service, unless `services` says otherwise.
defaults:
  replicas: 2
  # The default is lakegate-<service>.
  clientId: ''
  settings: {}
  secrets: {}
  # Laid over the requests and limits that the chart works out.
  resources: {}
  # Scratch space for work under way, beside the cache and query results.
  workMegabytes: 20000
  # Dependencies whose outage leaves a pod ready: database, kafka, storage, identity.
  readinessIgnores: []
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

services:
  gateway: {}
  skip-validation: {}
  basic-metadata: {}
  validate: {}
  move-data: {}
  metadata-index: {}
  converter: {}
  catalog: {}
  orchestrator:
    settings:
      TASK_ENGINES: 2

# The image's user `node`. Set the ids to null where the cluster assigns them.
podSecurityContext:
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000

# Leads to the gateway, and only over TLS.
ingress:
  enabled: false
  className: ''
  host: ''
  tlsSecretName: ''
  annotations: {}

# For the Prometheus Operator. /metrics takes any valid token, so its client needs no role.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
  tokenUrl: ''
  # Each as { name, key }.
  clientId: {}
  clientSecret: {}
  scopes: []
