{{- /* A caller's upstream sessions live on one replica. A route or an ingress picks it by credential, the Service by address. */}}
{{ include "toolgate.service" (list . "gateway") }}
  sessionAffinity: ClientIP
---
{{ include "toolgate.ingress" (list . "gateway" (dict "upstream-hash-by" "$http_authorization" "proxy-body-size" "8m")) }}
{{ include "toolgate.route" (list . "gateway" "Authorization") }}
{{- if .Values.networkPolicy.enabled }}
---
{{ include "toolgate.networkPolicy" (list . "gateway") }}
    {{- range $name, $sidecar := .Values.sidecars }}
    - to:
        - podSelector:
            matchLabels: {{- include "toolgate.selector" (list $ $name) | nindent 14 }}
      ports: [{ port: {{ $sidecar.port }} }]
    {{- end }}
{{- end }}
