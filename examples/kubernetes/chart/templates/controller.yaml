{{- $maintenance := .Values.maintenance }}
apiVersion: apps/v1
kind: Deployment
metadata: {name: rackfit-controller, namespace: {{ .Release.Namespace | quote }}}
spec:
  replicas: {{ ternary 2 1 .Values.apply }}
  selector:
    matchLabels: {app.kubernetes.io/name: rackfit-controller}
  template:
    metadata:
      labels: {app.kubernetes.io/name: rackfit-controller}
    spec:
      serviceAccountName: rackfit-controller
      {{- range list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
      {{ . }}: {{ toJson (get $.Values .) }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: controller
          image: {{ .Values.image | quote }}
          args:
            - kubernetes
            - {{ print "--namespace=" .Release.Namespace | quote }}
            - {{ print "--address=" .Values.metrics.address | quote }}
            - --port={{ int .Values.metrics.port }}
            {{- if .Values.apply }}
            - --apply
            {{- end }}
            {{- if $maintenance.name }}
            - {{ print "--maintain=" $maintenance.name | quote }}
            - --at-once={{ int $maintenance.atOnce }}
            - --hook=/etc/rackfit/hook
            {{- end }}
            {{- range .Values.flags }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: {{ int .Values.metrics.port }}}
          livenessProbe: # The kubelet cannot reach the pod's loopback from outside.
            exec:
              command:
                - python3
                - -c
                - >-
                  import http.client as http; server = http.HTTPConnection("localhost", {{ int .Values.metrics.port }});
                  server.request("GET", "/healthz"); exit(server.getresponse().status != 200)
            periodSeconds: 30
            timeoutSeconds: 10
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          {{- if $maintenance.name }}
          volumeMounts:
            - {name: hook, mountPath: /etc/rackfit}
      volumes:
        - name: hook
          configMap: {name: rackfit-hook, defaultMode: 0555}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: rackfit-hook, namespace: {{ .Release.Namespace | quote }}}
data:
  hook: {{ required "maintenance.name needs maintenance.hook" $maintenance.hook | toJson }}
{{- end }}
