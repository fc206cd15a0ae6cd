apiVersion: apps/v1
kind: Deployment
metadata:
  name: statehook
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "statehook.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "statehook.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "statehook.labels" . | nindent 8 }}
      annotations:
        statehook.dev/credentials-hash: {{ include "statehook.serviceHash" . | quote }}
        # Kustomize can replace an image in an annotation, but not inside an argument.
        statehook.dev/operator-image: {{ include "statehook.image" . | quote }}
    spec:
      automountServiceAccountToken: false
      # The sleep, then up to 10 seconds for open calls and 15 for running SQL.
      terminationGracePeriodSeconds: 35
      {{- include "statehook.podSettings" . | nindent 6 }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              {{- include "statehook.labels" . | nindent 14 }}
      containers:
        - name: statehook
          {{- include "statehook.containerSettings" . | nindent 10 }}
          args:
            - serve
            - --listen=:8443
            - --tls-cert=/etc/statehook/tls.crt
            - --tls-key=/etc/statehook/tls.key
            - --token-file=/etc/statehook/token
            - --namespace={{ .Release.Namespace }}
            - --operator-image=$(OPERATOR_IMAGE)
            - --log-level={{ .Values.logLevel }}
            {{- with .Values.defaultPostgresImage }}
            - {{ printf "--default-postgres-image=%s" . | quote }}
            {{- end }}
            {{- if .Values.createAnyService }}
            - --create-any-service
            {{- end }}
            {{- if .Values.assignedUsers }}
            - --assigned-users
            {{- end }}
            {{- with .Values.clusterDomain }}
            - --cluster-domain={{ . }}
            {{- end }}
            {{- if dig "events" true .Values.AsMap }}
            - --events
            {{- end }}
            {{- with .Values.faultNamespacePrefix }}
            - --fault-namespace-prefix={{ . }}
            {{- end }}
          env:
            - name: OPERATOR_IMAGE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.annotations['statehook.dev/operator-image']
          ports:
            - name: https
              containerPort: 8443
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            timeoutSeconds: 5
            failureThreshold: 6
          lifecycle:
            # Calls keep coming until every node has heard that this Pod is leaving.
            preStop:
              sleep:
                seconds: 3
          volumeMounts:
            - name: credentials
              mountPath: /etc/statehook
              readOnly: true
      volumes:
        - name: credentials
          secret:
            secretName: {{ include "statehook.secretName" . | quote }}
            {{- /* Without an fsGroup the files belong to root's group. Only the one container mounts them. */}}
            defaultMode: {{ if .Values.assignedUsers }}0444{{ else }}0440{{ end }}
