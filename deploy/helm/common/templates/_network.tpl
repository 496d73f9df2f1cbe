{{- define "toolgate.service" -}}
{{- $root := first . -}}
apiVersion: v1
kind: Service
metadata: {{- include "toolgate.metadata" . | nindent 2 }}
spec:
  type: {{ $root.Values.service.type }}
  selector: {{- include "toolgate.selector" . | nindent 4 }}
  ports:
    - { name: web, port: {{ include "toolgate.port" $root }}, targetPort: web }
{{- end }}

{{/* The third item is the chart's own annotations. They are those of ingress-nginx. */}}
{{- define "toolgate.ingress" -}}
{{- $values := (first .).Values -}}
{{- if $values.ingress.enabled }}
{{- $host := (urlParse (required "An ingress needs publicUrl." $values.publicUrl)).hostname }}
{{- if and $values.networkPolicy.enabled (not $values.ingress.controllerNamespace) }}
{{- fail "Set ingress.controllerNamespace, so that the network policy lets the controller in." }}
{{- end }}
{{- /* Streams must not be held back or cut, and a request that may have arrived must not be sent again. */}}
{{- $settings := merge (index . 2) (dict "proxy-buffering" "off" "proxy-read-timeout" "3600" "proxy-next-upstream" "error timeout" "backend-protocol" (ternary "HTTP" "HTTPS" (empty $values.tls.secretName))) }}
{{- $annotations := dict }}
{{- range $name, $value := $settings }}
{{- $_ := set $annotations (print "nginx.ingress.kubernetes.io/" $name) $value }}
{{- end -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "toolgate.metadata" . | nindent 2 }}
  annotations: {{- toYaml (mergeOverwrite $annotations $values.ingress.annotations) | nindent 4 }}
spec:
  ingressClassName: {{ $values.ingress.className }}
  tls:
    - hosts: [{{ quote $host }}]
      secretName: {{ required "An ingress needs ingress.tlsSecretName." $values.ingress.tlsSecretName | quote }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: {{ include "toolgate.name" . }}, port: { name: web } }
{{- end }}
{{- end }}

{{- define "toolgate.dns" -}}
- to:
    - namespaceSelector:
        matchLabels: { kubernetes.io/metadata.name: kube-system }
  ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
{{- end }}

{{/* `egress` comes last, so that a chart can add rules. */}}
{{- define "toolgate.networkPolicy" -}}
{{- $values := (first .).Values -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "toolgate.metadata" . | nindent 2 }}
  {{- /* The migration runs before anything else is installed, and a namespace may deny what no policy allows. */}}
  {{- if eq (last .) "migrate" }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
  {{- end }}
spec:
  podSelector:
    matchLabels: {{- include "toolgate.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- $from := $values.networkPolicy.from | default list }}
  {{- $route := $values.route | default dict }}
  {{- range compact (list (and $values.ingress.enabled $values.ingress.controllerNamespace) (and $route.enabled $route.proxyNamespace)) }}
  {{- $from = append $from (dict "namespaceSelector" (dict "matchLabels" (dict "kubernetes.io/metadata.name" .))) }}
  {{- end }}
  {{- /* A rule with an empty list would allow everything. */}}
  {{- with $from }}
  ingress:
    - from: {{ toJson . }}
      ports: [{ port: web }]
  {{- end }}
  egress:
    {{- include "toolgate.dns" . | nindent 4 }}
    {{- with $values.networkPolicy.egressPorts }}
    - to:
        - namespaceSelector: {}
        - ipBlock: { cidr: 0.0.0.0/0, except: [169.254.0.0/16, 100.100.100.200/32] }
        - ipBlock: { cidr: '::/0', except: ['fe80::/10', 'fd00:ec2::254/128'] }
      ports:
        {{- range . }}
        - port: {{ . }}
        {{- end }}
    {{- end }}
    {{- range $values.networkPolicy.egress }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
