{{- range $name, $_ := .Values.services }}
{{- $service := include "lakegate.serviceValues" (list $ $name) | fromJson }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "lakegate.name" $ }}-{{ $name }}
  labels:
    {{- include "lakegate.labels" $ | nindent 4 }}
    app.kubernetes.io/component: {{ $name }}
spec:
  replicas: {{ int $service.replicas }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels:
      {{- include "lakegate.selector" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $name }}
  template:
    metadata:
      labels:
        {{- include "lakegate.labels" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $name }}
        {{- with $service.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations: {{ toJson $service.podAnnotations }}
    spec:
      serviceAccountName: {{ $.Values.serviceAccount.name | default (include "lakegate.name" $) }}
      automountServiceAccountToken: false
      # Otherwise each Service of the namespace adds variables, such as KAFKA_PORT, to those that Lakegate reads.
      enableServiceLinks: false
      # 5 s to leave the Service, the 25 s after which a service ends itself, and 5 s to spare.
      terminationGracePeriodSeconds: 35
      securityContext: {{ merge (dict "runAsNonRoot" true) $.Values.podSecurityContext (dict "seccompProfile" (dict "type" "RuntimeDefault")) | toJson }}
      {{- with $.Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      nodeSelector: {{ toJson $service.nodeSelector }}
      tolerations: {{ toJson $service.tolerations }}
      affinity: {{ toJson $service.affinity }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "lakegate.selector" $ | nindent 14 }}
              app.kubernetes.io/component: {{ $name }}
      containers:
        - name: {{ $name }}
          image: "{{ required "Set image.repository to where you pushed the image of deploy/Dockerfile." $.Values.image.repository }}:{{ $.Values.image.tag | default $.Chart.AppVersion }}"
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          command: [node, dist/{{ $name }}.js]
          env:
            {{- include "lakegate.environment" (list $ $service) | trim | nindent 12 }}
          ports:
            - { name: http, containerPort: 8090 }
          # A service is live while it waits for a dependency or migrates, so neither restarts it.
          startupProbe:
            httpGet: { path: /health/live, port: http }
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /health/live, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: "/health/ready{{ with $service.readinessIgnores }}?ignore={{ join "," . }}{{ end }}"
              port: http
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 3
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
          resources:
            {{- include "lakegate.resources" $service | nindent 12 }}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: scratch, mountPath: /var/lib/lakegate }
            {{- if $.Values.extraCaCertificates }}
            - { name: ca, mountPath: /etc/lakegate, readOnly: true }
            {{- end }}
            {{- $pipelines := eq $name "orchestrator" | ternary $.Values.pipelinesVolume dict }}
            {{- if $pipelines }}
            - { name: pipelines, mountPath: /var/lib/pipelines, readOnly: true }
            {{- end }}
      volumes:
        {{- with $pipelines }}
        - {{ merge (dict "name" "pipelines") . | toJson }}
        {{- end }}
        - name: scratch
          emptyDir: { sizeLimit: {{ include "lakegate.scratchMegabytes" $service }}Mi }
        {{- with $.Values.extraCaCertificates }}
        - name: ca
          configMap:
            name: {{ required "Set extraCaCertificates.name to a ConfigMap." .name | quote }}
            items:
              - { key: {{ required "Set extraCaCertificates.key." .key | quote }}, path: ca.pem }
        {{- end }}
{{- end }}
