{{ include "toolgate.service" (list . "api") }}
---
{{- /* The control plane has its own limit for each route. */}}
{{ include "toolgate.ingress" (list . "api" (dict "proxy-body-size" "0" "proxy-request-buffering" "off")) }}
{{ include "toolgate.route" (list . "api" "") }}
{{- if .Values.networkPolicy.enabled }}
{{- range list "api" "worker" "migrate" }}
---
{{ include "toolgate.networkPolicy" (list $ .) }}
{{- end }}
{{- end }}
