{{/* Takes a list of the root and a service's values. */}}
{{- define "lakegate.environment" -}}
{{- $root := first . -}}
{{- $service := last . -}}
{{- $values := $root.Values -}}
{{- $prefix := include "lakegate.name" $root -}}

{{- $own := dict "HOST" "0.0.0.0" "PORT" "8090" "SCRATCH_DIR" "/var/lib/lakegate" -}}
{{- $_ := set $own "CLIENT_ID" ($service.clientId | default (printf "lakegate-%s" $service.name)) -}}
{{- range $name := concat (keys $service.settings) (keys $service.secrets) -}}
{{- if or (hasKey $own $name) (has $name (list "CLIENT_SECRET" "COMMIT_SIGNING_KEY")) -}}
{{- fail (printf "The chart sets %s itself: remove it. See clientId, clientSecretsName and commitSigningKey." $name) -}}
{{- end -}}
{{- end -}}
{{- range $name, $_ := $service.settings -}}
{{- if regexMatch "DATABASE_URL$|(SECRET|PASSWORD|TOKEN|KEY|CONNECTION_STRING|HEADERS)$" $name -}}
{{- fail (printf "%s is a secret. Move it from settings to secrets, as { name: SECRET, key: KEY }." $name) -}}
{{- end -}}
{{- end -}}

{{- $plain := dict "UV_THREADPOOL_SIZE" "32" -}}
{{- range $name := list "gateway" "catalog" "metadata-index" "orchestrator" -}}
{{- $_ := set $plain (printf "%s_URL" (upper $name | replace "-" "_")) (printf "http://%s-%s:8090" $prefix $name) -}}
{{- end -}}
{{- if $values.extraCaCertificates }}{{ $_ := set $plain "NODE_EXTRA_CA_CERTS" "/etc/lakegate/ca.pem" }}{{ end -}}
{{- if and $values.pipelinesVolume (eq $service.name "orchestrator") }}{{ $_ := set $plain "PIPELINES_DIR" "/var/lib/pipelines" }}{{ end -}}
{{- range $name, $value := $service.settings -}}
{{- /* As JSON, because toString would write a million as 1e+06. */ -}}
{{- $_ := set $plain $name (kindIs "string" $value | ternary $value (toJson $value)) -}}
{{- end -}}
{{- $plain = merge $own $plain -}}
{{- range $name := list "KAFKA_BROKERS" "OIDC_ISSUER" -}}
{{- if not (or (get $plain $name) (get $service.secrets $name)) }}{{ fail (printf "Set settings.%s." $name) }}{{ end -}}
{{- end -}}

{{- $needed := list "DATABASE_URL" -}}
{{- if eq $plain.STORAGE_TYPE "azure" -}}
{{- $needed = append $needed (empty $plain.AZURE_STORAGE_ACCOUNT | ternary "AZURE_STORAGE_CONNECTION_STRING" "AZURE_STORAGE_KEY") -}}
{{- else if not $values.serviceAccount.hasStorageRole -}}
{{- $needed = concat $needed (list "AWS_ACCESS_KEY_ID" "AWS_SECRET_ACCESS_KEY") -}}
{{- end -}}
{{- if ne ($plain.KAFKA_SASL_MECHANISM | default "OAUTHBEARER") "OAUTHBEARER" -}}
{{- $needed = append $needed "KAFKA_SASL_PASSWORD" -}}
{{- end -}}
{{- $references := dict -}}
{{- range $name := concat $needed (keys $service.secrets) -}}
{{- $_ := set $references $name (list (get $service.secrets $name) (printf "secrets.%s" $name)) -}}
{{- end -}}
{{- $clients := required "Set clientSecretsName to a Secret with each service's client secret under the service's name." $values.clientSecretsName -}}
{{- $_ := set $references "CLIENT_SECRET" (list (dict "name" $clients "key" $service.name) "clientSecretsName") -}}
{{- if has $service.name (list "gateway" "skip-validation") -}}
{{- $_ := set $references "COMMIT_SIGNING_KEY" (list $values.commitSigningKey "commitSigningKey") -}}
{{- end -}}

{{- range $name, $value := $plain }}
{{- if not (hasKey $references $name) }}
- name: {{ $name | quote }}
  {{- /* Kubernetes expands $(NAME), and reads $$ as $. */}}
  value: {{ $value | replace "$" "$$" | quote }}
{{- end }}
{{- end }}
{{- range $name, $reference := $references }}
- name: {{ $name | quote }}
  valueFrom:
    secretKeyRef: {{ include "lakegate.reference" $reference }}
{{- end }}
{{- end }}
