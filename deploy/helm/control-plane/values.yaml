image:
  # Build it from deploy/Dockerfile, and push it to your registry.
  repository: ''
  # By default the chart's appVersion.
  tag: ''
  # Such as [{ name: registry }].
  pullSecrets: []

# A Secret whose keys become variables. It must have DATABASE_URL and TOOLGATE_ENCRYPTION_KEY, and may have REDIS_URL,
# SMTP_URL and others.
existingSecret: ''

# Where people and gateways reach it, starting with https://.
publicUrl: ''

api:
  replicas: 2
  autoscaling: { enabled: false, minReplicas: 2, maxReplicas: 6, cpuPercent: 70 }
  resources:
    requests: { cpu: 500m, memory: 512Mi }
    limits: { memory: 2Gi }

worker:
  replicas: 2
  autoscaling: { enabled: false, minReplicas: 2, maxReplicas: 4, cpuPercent: 70 }
  resources:
    requests: { cpu: 250m, memory: 512Mi }
    limits: { memory: 2Gi }

# Other settings, by variable. A list gives several values for a repeatable option.
env: {}

# How many proxies stand in front, or their addresses. A number needs networkPolicy.from to let nobody past them.
trustProxy: ''

tls:
  # A kubernetes.io/tls Secret, to serve HTTPS from the pods. A renewal needs no restart.
  secretName: ''
  # A ConfigMap whose ca.crt holds private authorities to trust.
  caConfigMap: ''

metrics:
  # A Secret whose key "token" opens /metrics. Without it there are none.
  existingSecret: ''

service:
  type: ClusterIP

# An HTTPRoute of the Gateway API, for the host of publicUrl.
route:
  enabled: false
  # Your Gateway's HTTPS listener, such as [{ name: public, namespace: edge, sectionName: https }].
  parentRefs: []
  # Where that Gateway's pods run.
  proxyNamespace: envoy-gateway-system
  # Adds a BackendTrafficPolicy, for Envoy Gateway 1.6 or later. With another implementation, see docs/topics/install.md.
  envoyGateway: true

# Or an Ingress. The chart's own annotations are those of ingress-nginx, which is retired.
ingress:
  enabled: false
  className: nginx
  controllerNamespace: ''
  tlsSecretName: ''
  annotations: {}

networkPolicy:
  enabled: true
  # Who may connect, besides the Gateway's pods or the ingress controller. Add Prometheus here.
  from:
    - podSelector: {}
  # TCP ports that it may dial at any address but those of cloud metadata services.
  egressPorts: [443, 465, 587, 5432, 6379, 6514]
  # Further rules, as in a NetworkPolicy.
  egress: []

terminationGracePeriodSeconds: 60
podAnnotations: {}
nodeSelector: {}
tolerations: []
