children:
- apiVersion: v1
  data:
    ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJXVENDQVFDZ0F3SUJBZ0lRYllwQlpPWnA2ZlRjMU4wenVxdlFIREFLQmdncWhrak9QUVFEQWpBTk1Rc3cKQ1FZRFZRUURFd0p3WnpBZUZ3MHlPVEV5TXpFeU16QXdNREZhRncwek9URXlNekF3TURBd01ERmFNQTB4Q3pBSgpCZ05WQkFNVEFuQm5NRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBEQVFjRFFnQUVOR2ZUUUdPWDNoVWhYZ21pCmNkakZPeXhwNXNWR0t3d04rNW93ekNWSTdoak5aQllpQ2FTNzlrRE9yNTJYYWsxZzVPS3o1Mm9QaVRaMUswOWkKSUJTVXc2TkNNRUF3RGdZRFZSMFBBUUgvQkFRREFnSUVNQThHQTFVZEV3RUIvd1FGTUFNQkFmOHdIUVlEVlIwTwpCQllFRkZvYUpxZXRIOTU5MUprYk1jcjFZWGltVWFIc01Bb0dDQ3FHU000OUJBTUNBMGNBTUVRQ0h3dGp4aURmCnQ5NHJmNU5ybXZhUkRhU2ZiYW1oZ0c1dU5oK2krOGdLMDRjQ0lRQ2ljb3psc0pQNXNWZzR2Z3lPUklvQW1WT3IKL0hkRWNMMmVTVFM1bFNlV1dBPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    lookup.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJkVENDQVJxZ0F3SUJBZ0lSQVBOVmVWNVZLeUgxM0dVckowL2FYZkV3Q2dZSUtvWkl6ajBFQXdJd0RURUwKTUFrR0ExVUVBeE1DY0djd0hoY05Namt4TWpNeE1qTXdNREE0V2hjTk16QXdOREF4TURBd01EQTRXakFnTVI0dwpIQVlEVlFRRERCVmpibkJuWDNCdmIyeGxjbDl3WjJKdmRXNWpaWEl3V1RBVEJnY3Foa2pPUFFJQkJnZ3Foa2pPClBRTUJCd05DQUFTTkF4L1VRSjhTQ0lpcURGV1ZGNEZTWEJ1R0dmTlNwODBMRFhkZmY5cmplMHFoRnpVQW1VMHEKbytmb0lvaHhhM3pnTk1DQS9hS1l4TFhhRUJuMUtjeElvMGd3UmpBT0JnTlZIUThCQWY4RUJBTUNCNEF3RXdZRApWUjBsQkF3d0NnWUlLd1lCQlFVSEF3SXdId1lEVlIwakJCZ3dGb0FVV2hvbXA2MGYzbjNVbVJzeHl2VmhlS1pSCm9ld3dDZ1lJS29aSXpqMEVBd0lEU1FBd1JnSWhBUENFS0NkTnJ4UjlrZzN2SWJEdFFteG1LZXU3bU9uZFp2WjkKNUZpbHVDK2lBaUVBcVRLSGFOWjBRMzdtUU1ZUG1RWXNvb204VHhudXVFVENxb3ErclZGM003Yz0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    lookup.key: LS0tLS1CRUdJTiBQUklWQVRFIEtFWS0tLS0tCk1JR0hBZ0VBTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEJHMHdhd0lCQVFRZy9yZWdxM0FLVmdTWUUzOG4KMjRyTmJuUkxsUWl3TlUzc3FsZmNMSWNhOHBTaFJBTkNBQVNOQXgvVVFKOFNDSWlxREZXVkY0RlNYQnVHR2ZOUwpwODBMRFhkZmY5cmplMHFoRnpVQW1VMHFvK2ZvSW9oeGEzemdOTUNBL2FLWXhMWGFFQm4xS2N4SQotLS0tLUVORCBQUklWQVRFIEtFWS0tLS0tCg==
    pooler.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJkVENDQVJxZ0F3SUJBZ0lSQVBOVmVWNVZLeUgxM0dVckowL2FYZkV3Q2dZSUtvWkl6ajBFQXdJd0RURUwKTUFrR0ExVUVBeE1DY0djd0hoY05Namt4TWpNeE1qTXdNREE0V2hjTk16QXdOREF4TURBd01EQTRXakFnTVI0dwpIQVlEVlFRRERCVmpibkJuWDNCdmIyeGxjbDl3WjJKdmRXNWpaWEl3V1RBVEJnY3Foa2pPUFFJQkJnZ3Foa2pPClBRTUJCd05DQUFTTkF4L1VRSjhTQ0lpcURGV1ZGNEZTWEJ1R0dmTlNwODBMRFhkZmY5cmplMHFoRnpVQW1VMHEKbytmb0lvaHhhM3pnTk1DQS9hS1l4TFhhRUJuMUtjeElvMGd3UmpBT0JnTlZIUThCQWY4RUJBTUNCNEF3RXdZRApWUjBsQkF3d0NnWUlLd1lCQlFVSEF3SXdId1lEVlIwakJCZ3dGb0FVV2hvbXA2MGYzbjNVbVJzeHl2VmhlS1pSCm9ld3dDZ1lJS29aSXpqMEVBd0lEU1FBd1JnSWhBUENFS0NkTnJ4UjlrZzN2SWJEdFFteG1LZXU3bU9uZFp2WjkKNUZpbHVDK2lBaUVBcVRLSGFOWjBRMzdtUU1ZUG1RWXNvb204VHhudXVFVENxb3ErclZGM003Yz0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    pooler.key: LS0tLS1CRUdJTiBQUklWQVRFIEtFWS0tLS0tCk1JR0hBZ0VBTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEJHMHdhd0lCQVFRZy9yZWdxM0FLVmdTWUUzOG4KMjRyTmJuUkxsUWl3TlUzc3FsZmNMSWNhOHBTaFJBTkNBQVNOQXgvVVFKOFNDSWlxREZXVkY0RlNYQnVHR2ZOUwpwODBMRFhkZmY5cmplMHFoRnpVQW1VMHFvK2ZvSW9oeGEzemdOTUNBL2FLWXhMWGFFQm4xS2N4SQotLS0tLUVORCBQUklWQVRFIEtFWS0tLS0tCg==
    server-ca.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJXVENDQVFDZ0F3SUJBZ0lRYllwQlpPWnA2ZlRjMU4wenVxdlFIREFLQmdncWhrak9QUVFEQWpBTk1Rc3cKQ1FZRFZRUURFd0p3WnpBZUZ3MHlPVEV5TXpFeU16QXdNREZhRncwek9URXlNekF3TURBd01ERmFNQTB4Q3pBSgpCZ05WQkFNVEFuQm5NRmt3RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBEQVFjRFFnQUVOR2ZUUUdPWDNoVWhYZ21pCmNkakZPeXhwNXNWR0t3d04rNW93ekNWSTdoak5aQllpQ2FTNzlrRE9yNTJYYWsxZzVPS3o1Mm9QaVRaMUswOWkKSUJTVXc2TkNNRUF3RGdZRFZSMFBBUUgvQkFRREFnSUVNQThHQTFVZEV3RUIvd1FGTUFNQkFmOHdIUVlEVlIwTwpCQllFRkZvYUpxZXRIOTU5MUprYk1jcjFZWGltVWFIc01Bb0dDQ3FHU000OUJBTUNBMGNBTUVRQ0h3dGp4aURmCnQ5NHJmNU5ybXZhUkRhU2ZiYW1oZ0c1dU5oK2krOGdLMDRjQ0lRQ2ljb3psc0pQNXNWZzR2Z3lPUklvQW1WT3IKL0hkRWNMMmVTVFM1bFNlV1dBPT0KLS0tLS1FTkQgQ0VSVElGSUNBVEUtLS0tLQo=
    settings.json: eyJob3N0IjoicGctcnciLCJ0eXBlIjoicnciLCJwb29sTW9kZSI6InRyYW5zYWN0aW9uIiwicGFyYW1ldGVycyI6eyJtYXhfY2xpZW50X2Nvbm4iOiI5In0sImxvb2t1cFVzZXIiOiJjbnBnX3Bvb2xlcl9wZ2JvdW5jZXIiLCJsb29rdXBRdWVyeSI6IlNFTEVDVCB1c2VuYW1lLCBwYXNzd2QgRlJPTSB1c2VyX3NlYXJjaCgkMSkgV0hFUkUgcGFzc3dkIElTIE5PVCBOVUxMIiwibWV0cmljc1RMUyI6dHJ1ZX0=
    tls.crt: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURS0tLS0tCk1JSUJyRENDQVZPZ0F3SUJBZ0lSQU03QngvUFBNNHVTVlJFTlYwdnc4UHd3Q2dZSUtvWkl6ajBFQXdJd0RURUwKTUFrR0ExVUVBeE1DY0djd0hoY05Namt4TWpNeE1qTXdNREE0V2hjTk16QXdOREF4TURBd01EQTRXakFQTVEwdwpDd1lEVlFRREV3UndiMjlzTUZrd0V3WUhLb1pJemowQ0FRWUlLb1pJemowREFRY0RRZ0FFSVdIZnlnUEdER3cvCmgxb0FjR2ZNL296b2RqUTFjZE5LSm9wMHZXUDVyd1p5UWE2c1FqdmVkWVFGSjl6RDBxVGo0Y1BrR0Z4dGNVVkYKdE5uRm9LUXJmcU9Ca1RDQmpqQU9CZ05WSFE4QkFmOEVCQU1DQjRBd0V3WURWUjBsQkF3d0NnWUlLd1lCQlFVSApBd0V3SHdZRFZSMGpCQmd3Rm9BVVdob21wNjBmM24zVW1Sc3h5dlZoZUtaUm9ld3dSZ1lEVlIwUkJEOHdQWUlFCmNHOXZiSUlKY0c5dmJDNWtaVzF2Z2cxd2IyOXNMbVJsYlc4dWMzWmpnaHR3YjI5c0xtUmxiVzh1YzNaakxtTnMKZFhOMFpYSXViRzlqWVd3d0NnWUlLb1pJemowRUF3SURSd0F3UkFJZ05jL1FsSEJHU3R4eHpjQ3B4VjhFWG5uMwpNdmJ3Ukh6cFNGYlFHK3VKSEtJQ0lFNUFBYUJncldhR0FONmxQQWFBZXQvZjBxY0tSdVdrOUpEVkExOVBjbVFBCi0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS0K
    tls.key: LS0tLS1CRUdJTiBQUklWQVRFIEtFWS0tLS0tCk1JR0hBZ0VBTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEJHMHdhd0lCQVFRZ01HR1J4alR3ZHltMzVSTk8KUXcvdFdYYjcrRHRFdWdDanE0b2tvTEZXTDBDaFJBTkNBQVFoWWQvS0E4WU1iRCtIV2dCd1o4eitqT2gyTkRWeAowMG9taW5TOVkvbXZCbkpCcnF4Q085NTFoQVVuM01QU3BPUGh3K1FZWEcxeFJVVzAyY1dncEN0KwotLS0tLUVORCBQUklWQVRFIEtFWS0tLS0tCg==
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/component: pooler
      app.kubernetes.io/instance: pool
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: pgbouncer
      cnpg.io/cluster: pg
      cnpg.io/poolerName: pool
      controller-uid: 968666d5-b2cf-6e1c-a1f8-ab651d937d67
      statehook.dev/pooler: pool
    name: pool-pooler-input
    namespace: demo
- apiVersion: v1
  data:
    spec.json: eyJjbHVzdGVyIjp7Im5hbWUiOiJwZyJ9LCJ0eXBlIjoicnciLCJwZ2JvdW5jZXIiOnsicG9vbE1vZGUiOiJ0cmFuc2FjdGlvbiIsInBhcmFtZXRlcnMiOnsibWF4X2NsaWVudF9jb25uIjoiOSIsInBrdF9idWYiOiI4MTkyIn19LCJtb25pdG9yaW5nIjp7InRscyI6eyJlbmFibGVkIjp0cnVlfX19
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/component: pooler
      app.kubernetes.io/instance: pool
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: pgbouncer
      cnpg.io/cluster: pg
      cnpg.io/poolerName: pool
      controller-uid: 968666d5-b2cf-6e1c-a1f8-ab651d937d67
      statehook.dev/cluster: pg
      statehook.dev/for-kind: Cluster
      statehook.dev/pooler: pool
      statehook.dev/pooler-of: pg
    name: pool-pooler-request
    namespace: demo
- apiVersion: v1
  kind: ConfigMap
  metadata:
    annotations:
      kubernetes.io/description: Each Pod of the Pooler reports in an annotation of
        this ConfigMap.
    labels:
      app.kubernetes.io/component: pooler
      app.kubernetes.io/instance: pool
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: pgbouncer
      cnpg.io/cluster: pg
      cnpg.io/poolerName: pool
      controller-uid: 968666d5-b2cf-6e1c-a1f8-ab651d937d67
      statehook.dev/pooler: pool
    name: pool-pooler-reports
    namespace: demo
- apiVersion: v1
  kind: Service
  metadata:
    annotations:
      statehook.dev/spec-hash: 81be515c
    labels:
      a: b
      app.kubernetes.io/component: pooler
      app.kubernetes.io/instance: pool
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: pgbouncer
      cnpg.io/cluster: pg
      cnpg.io/poolerName: pool
      controller-uid: 968666d5-b2cf-6e1c-a1f8-ab651d937d67
      statehook.dev/pooler: pool
    name: pool
    namespace: demo
  spec:
    ports:
    - name: pgbouncer
      port: 6432
      targetPort: pgbouncer
    selector:
      statehook.dev/pooler: pool
    type: NodePort
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    labels:
      app.kubernetes.io/component: pooler
      app.kubernetes.io/instance: pool
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: pgbouncer
      cnpg.io/cluster: pg
      cnpg.io/poolerName: pool
      controller-uid: 968666d5-b2cf-6e1c-a1f8-ab651d937d67
      statehook.dev/pooler: pool
    name: pool
    namespace: demo
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/component: pooler
      app.kubernetes.io/instance: pool
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: pgbouncer
      cnpg.io/cluster: pg
      cnpg.io/poolerName: pool
      controller-uid: 968666d5-b2cf-6e1c-a1f8-ab651d937d67
      statehook.dev/pooler: pool
    name: pool
    namespace: demo
  rules:
  - apiGroups:
    - ""
    resourceNames:
    - pool-pooler-input
    resources:
    - secrets
    verbs:
    - get
    - watch
  - apiGroups:
    - ""
    resourceNames:
    - pool-pooler-reports
    resources:
    - configmaps
    verbs:
    - patch
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/component: pooler
      app.kubernetes.io/instance: pool
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: pgbouncer
      cnpg.io/cluster: pg
      cnpg.io/poolerName: pool
      controller-uid: 968666d5-b2cf-6e1c-a1f8-ab651d937d67
      statehook.dev/pooler: pool
    name: pool
    namespace: demo
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: pool
  subjects:
  - kind: ServiceAccount
    name: pool
    namespace: demo
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    labels:
      app.kubernetes.io/component: pooler
      app.kubernetes.io/instance: pool
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: pgbouncer
      cnpg.io/cluster: pg
      cnpg.io/poolerName: pool
      controller-uid: 968666d5-b2cf-6e1c-a1f8-ab651d937d67
      statehook.dev/pooler: pool
    name: pool
    namespace: demo
  spec:
    maxUnavailable: 1
    selector:
      matchLabels:
        statehook.dev/pooler: pool
    unhealthyPodEvictionPolicy: AlwaysAllow
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      statehook.dev/default-image: "true"
    labels:
      app.kubernetes.io/component: pooler
      app.kubernetes.io/instance: pool
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: pgbouncer
      cnpg.io/cluster: pg
      cnpg.io/poolerName: pool
      controller-uid: 968666d5-b2cf-6e1c-a1f8-ab651d937d67
      statehook.dev/pooler: pool
    name: pool
    namespace: demo
  spec:
    replicas: 2
    selector:
      matchLabels:
        statehook.dev/pooler: pool
    strategy:
      rollingUpdate:
        maxSurge: 25%
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata:
        annotations:
          statehook.dev/spec-hash: 8b960c7f
        labels:
          app.kubernetes.io/component: pooler
          app.kubernetes.io/instance: pool
          app.kubernetes.io/managed-by: statehook
          app.kubernetes.io/name: pgbouncer
          c: d
          cnpg.io/cluster: pg
          cnpg.io/podRole: pooler
          cnpg.io/poolerName: pool
          statehook.dev/pooler: pool
      spec:
        affinity:
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    statehook.dev/pooler: pool
                topologyKey: kubernetes.io/hostname
              weight: 100
        automountServiceAccountToken: true
        containers:
        - command:
          - /controller/manager
          - pooler
          - run
          env:
          - name: POD_NAME
            valueFrom:
              fieldRef:
                fieldPath: metadata.name
          - name: NAMESPACE
            valueFrom:
              fieldRef:
                fieldPath: metadata.namespace
          - name: STATEHOOK_POOLER
            value: pool
          - name: STATEHOOK_GRACE_PERIOD
            value: "120"
          - name: STATEHOOK_START_PARAMETERS
            value: '{"pkt_buf":"8192"}'
          - name: PGHOST
            value: /controller/run
          - name: PGUSER
            value: pgbouncer
          - name: PGDATABASE
            value: pgbouncer
          - name: TZ
            value: UTC
          image: ghcr.io/cloudnative-pg/pgbouncer:1.25.1
          livenessProbe:
            failureThreshold: 3
            httpGet:
              path: /healthz
              port: 8000
            periodSeconds: 10
            terminationGracePeriodSeconds: 5
            timeoutSeconds: 5
          name: pgbouncer
          ports:
          - containerPort: 5432
            name: pgbouncer
          - containerPort: 9127
            name: metrics
          readinessProbe:
            failureThreshold: 6
            httpGet:
              path: /readyz
              port: 8000
            periodSeconds: 2
            timeoutSeconds: 5
          resources:
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsNonRoot: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
          - mountPath: /controller
            name: scratch-data
          - mountPath: /controller/run
            name: run
          - mountPath: /etc/statehook
            name: input
            readOnly: true
        enableServiceLinks: false
        initContainers:
        - command:
          - /manager
          - bootstrap
          - /controller/manager
          image: statehook:1
          name: bootstrap-controller
          resources:
            limits:
              memory: 1Gi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsNonRoot: true
          volumeMounts:
          - mountPath: /controller
            name: scratch-data
        nodeSelector:
          e: f
        securityContext:
          fsGroup: 996
          fsGroupChangePolicy: OnRootMismatch
          runAsGroup: 996
          runAsNonRoot: true
          runAsUser: 998
          seccompProfile:
            type: RuntimeDefault
        serviceAccountName: pool
        terminationGracePeriodSeconds: 120
        volumes:
        - emptyDir: {}
          name: scratch-data
        - emptyDir:
            medium: Memory
          name: run
        - name: input
          secret:
            defaultMode: 288
            secretName: pool-pooler-input
- apiVersion: monitoring.coreos.com/v1
  kind: PodMonitor
  metadata:
    labels:
      app.kubernetes.io/component: pooler
      app.kubernetes.io/instance: pool
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: pgbouncer
      cnpg.io/cluster: pg
      cnpg.io/poolerName: pool
      controller-uid: 968666d5-b2cf-6e1c-a1f8-ab651d937d67
      statehook.dev/pooler: pool
    name: pool
    namespace: demo
  spec:
    podMetricsEndpoints:
    - port: metrics
      scheme: https
      tlsConfig:
        ca: {}
        insecureSkipVerify: true
    selector:
      matchLabels:
        statehook.dev/pooler: pool
status:
  conditions:
  - lastTransitionTime: "2030-01-01T00:00:09Z"
    message: Everything that the spec asks for is in place.
    observedGeneration: 1
    reason: AllReady
    status: "True"
    type: Ready
  - lastTransitionTime: "2030-01-01T00:00:08Z"
    message: PgBouncer connects to the Service pg-rw.
    observedGeneration: 1
    reason: ClusterFound
    status: "True"
    type: ClusterReady
  - lastTransitionTime: "2030-01-01T00:00:09Z"
    message: The Pods have their certificates.
    observedGeneration: 1
    reason: SecretsIssued
    status: "True"
    type: SecretsReady
  - lastTransitionTime: "2030-01-01T00:00:09Z"
    message: Every PgBouncer runs with the spec's settings.
    observedGeneration: 1
    reason: Applied
    status: "True"
    type: ConfigApplied
  - lastTransitionTime: "2030-01-01T00:00:09Z"
    message: Every PgBouncer can look passwords up.
    observedGeneration: 1
    reason: LookupWorks
    status: "True"
    type: LoginsWork
  - lastTransitionTime: "2030-01-01T00:00:09Z"
    message: All Pods are current and ready.
    observedGeneration: 1
    reason: PodsReady
    status: "True"
    type: InstancesReady
  image: ghcr.io/cloudnative-pg/pgbouncer:1.25.1
  instances: 2
  observedGeneration: 1
  readyInstances: 2
