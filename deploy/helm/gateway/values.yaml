image:
  # Build it from deploy/Dockerfile, and push it to your registry.
  repository: ''
  # By default the chart's appVersion.
  tag: ''
  # Such as [{ name: registry }].
  pullSecrets: []

# A Secret whose keys become variables. It must have TOOLGATE_ENROLL_TOKEN, made with --reusable, and TOOLGATE_GROUP_KEY.
# With REDIS_URL, the replicas share rate limits and flow marks.
existingSecret: ''

# A Secret with one key for each of the config's secrets. It is mounted as the secrets folder.
serverSecrets: ''

# Where MCP clients reach it. People's tokens are issued for this address.
publicUrl: ''

# What toolgate.yaml has under groups.NAME.replicas. The chart refuses to run more, which could exceed a rate limit.
declaredReplicas: 1
replicas: 1
autoscaling: { enabled: false, minReplicas: 2, maxReplicas: 4, cpuPercent: 70 }

resources:
  requests: { cpu: 500m, memory: 256Mi }
  limits: { memory: 1Gi }

# Each replica's identity and audit spool. The volume outlives its pod, and must be larger than TOOLGATE_MAX_SPOOL_BYTES.
storage:
  size: 2Gi
  className: ''

# Lets the gateway run unverified commands in its own sandbox. The pod then has a user namespace, an unmasked /proc and
# no seccomp or AppArmor profile, which needs Kubernetes 1.33 and a namespace whose policy allows that.
sandbox:
  enabled: false

# The other way to confine a server: one that speaks HTTP, and that only the gateways can reach, at http://RELEASE-NAME:PORT.
# Each has a pod of its own, because a network policy cannot tell one pod's containers apart.
sidecars: {}
#  crm:
#    image: crm-server:1.2.3
#    port: 8080
#    args: []
#    existingSecret: crm
#    resources: { limits: { memory: 512Mi } }
#    dns: false # lookups can carry data out
#    egress: # without it, it reaches nothing
#      - to: [{ ipBlock: { cidr: 192.0.2.10/32 } }]
#        ports: [{ port: 443 }]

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
  egressPorts: [443, 4400, 5432, 6379]
  # Further rules, as in a NetworkPolicy.
  egress: []

terminationGracePeriodSeconds: 60
podAnnotations: {}
nodeSelector: {}
tolerations: []
