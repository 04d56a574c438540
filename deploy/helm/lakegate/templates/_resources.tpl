{{/* Each takes a service's values. */}}

{{- define "lakegate.scratchMegabytes" -}}
{{- $settings := .settings -}}
{{- $results := eq .name "catalog" | ternary (mul $settings.QUERY_CONCURRENCY $settings.QUERY_RESULT_MB) 0 -}}
{{- add .workMegabytes $settings.CACHE_MB $results -}}
{{- end }}

{{/*
The memory limit is all that the service's DuckDB may take, two threads that read files, and 1 GiB for Node.
There is no CPU limit: throttling would stall the renewal of leases.
*/}}
{{- define "lakegate.resources" -}}
{{- $settings := .settings -}}
{{- $engine := 0 -}}
{{- if has .name (list "basic-metadata" "validate" "converter") -}}
{{- $engine = add $settings.ENGINE_MEMORY_MB (mul 2 704) -}}
{{- else if eq .name "orchestrator" -}}
{{- $engine = add (mul (add1 $settings.TASK_ENGINES) $settings.ENGINE_MEMORY_MB) (mul 2 704) -}}
{{- else if eq .name "catalog" -}}
{{- $engine = add (mul $settings.QUERY_CONCURRENCY $settings.QUERY_MEMORY_MB) (mul 2 $settings.PROFILE_MEMORY_MB) -}}
{{- end -}}
{{- $scratch := include "lakegate.scratchMegabytes" . | int -}}
{{- $requests := dict "cpu" (gt $engine 0 | ternary "500m" "100m") "memory" (printf "%dMi" (add 256 (min $engine 768))) "ephemeral-storage" (printf "%dMi" (min $scratch 2048)) -}}
{{- $limits := dict "memory" (printf "%dMi" (add 1024 $engine)) "ephemeral-storage" (printf "%dMi" (add 512 $scratch)) -}}
{{- mergeOverwrite (dict "requests" $requests "limits" $limits) .resources | toYaml -}}
{{- end }}
