{{/* The Gateway API's way in. The third item is a header whose value keeps requests on one pod, or empty. */}}
{{- define "toolgate.route" -}}
{{- $values := (first .).Values -}}
{{- $route := $values.route | default dict -}}
{{- if $route.enabled }}
{{- $name := include "toolgate.name" . }}
{{- $host := (urlParse (required "A route needs publicUrl." $values.publicUrl)).hostname }}
{{- if not $route.parentRefs }}
{{- fail "Set route.parentRefs to the HTTPS listener of your Gateway: see values.yaml." }}
{{- end }}
{{- if and $values.networkPolicy.enabled (not $route.proxyNamespace) }}
{{- fail "Set route.proxyNamespace, so that the network policy lets the Gateway's pods in." }}
{{- end }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {{- include "toolgate.metadata" . | nindent 2 }}
spec:
  parentRefs: {{ toJson $route.parentRefs }}
  hostnames: [{{ quote $host }}]
  rules:
    - backendRefs: [{ name: {{ $name }}, port: {{ include "toolgate.port" (first .) }} }]
      {{- /* It covers the whole response, so any limit would cut streams. */}}
      timeouts: { request: 0s }
{{- if $values.tls.secretName }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: BackendTLSPolicy
metadata: {{- include "toolgate.metadata" . | nindent 2 }}
spec:
  targetRefs: [{ group: '', kind: Service, name: {{ $name }} }]
  validation:
    hostname: {{ quote $host }}
    {{- with $values.tls.caConfigMap }}
    caCertificateRefs: [{ group: '', kind: ConfigMap, name: {{ quote . }} }]
    {{- else }}
    wellKnownCACertificates: System
    {{- end }}
{{- end }}
{{- if $route.envoyGateway }}
---
apiVersion: gateway.envoyproxy.io/v1alpha1
kind: BackendTrafficPolicy
metadata: {{- include "toolgate.metadata" . | nindent 2 }}
spec:
  targetRefs: [{ group: gateway.networking.k8s.io, kind: HTTPRoute, name: {{ $name }} }]
  {{- /* Each open stream counts, and the default is 1,024. */}}
  circuitBreaker: { maxConnections: 100000, maxParallelRequests: 100000 }
  {{- /* Sooner than the pods close an idle connection, which would fail a request sent at that moment. */}}
  timeout:
    http: { connectionIdleTimeout: 60s }
  {{- with index . 2 }}
  loadBalancer:
    type: ConsistentHash
    consistentHash: { type: Headers, headers: [{ name: {{ . }} }] }
  {{- end }}
{{- end }}
{{- end }}
{{- end }}
