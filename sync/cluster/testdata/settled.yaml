children:
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      cnpg.io/instanceSerial: "1"
      cnpg.io/nodeSerial: "1"
      cnpg.io/operatorVersion: "1"
      cnpg.io/pvcStatus: ready
      statehook.dev/bootstrap: '{"hash":"72013c0f","cluster":"7b2cc295-2df5-6462-fa89-c1e334b4d32b"}'
      statehook.dev/image: '{"imageName":"postgres:17"}'
      statehook.dev/partners: pg-1-tbs-archive pg-1-wal
      statehook.dev/upgrades-by-image: "true"
    labels:
      app.kubernetes.io/component: database
      app.kubernetes.io/instance: pg
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: postgresql
      cnpg.io/cluster: pg
      cnpg.io/instanceName: pg-1
      cnpg.io/instanceRole: primary
      cnpg.io/pvcRole: PG_DATA
      controller-uid: 7b2cc295-2df5-6462-fa89-c1e334b4d32b
      role: primary
      statehook.dev/cluster: pg
    name: pg-1
    namespace: demo
    ownerReferences:
    - apiVersion: v1
      kind: Namespace
      name: kube-system
      uid: dbd5d0e9-44b5-88be-a16f-3b0444857e7a
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      cnpg.io/instanceSerial: "1"
      cnpg.io/nodeSerial: "1"
      cnpg.io/operatorVersion: "1"
      cnpg.io/pvcStatus: ready
    labels:
      app.kubernetes.io/component: database
      app.kubernetes.io/instance: pg
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: postgresql
      cnpg.io/cluster: pg
      cnpg.io/instanceName: pg-1
      cnpg.io/instanceRole: primary
      cnpg.io/pvcRole: PG_TABLESPACE
      cnpg.io/tablespaceName: archive
      controller-uid: 7b2cc295-2df5-6462-fa89-c1e334b4d32b
      role: primary
      statehook.dev/cluster: pg
    name: pg-1-tbs-archive
    namespace: demo
    ownerReferences:
    - apiVersion: v1
      kind: Namespace
      name: kube-system
      uid: dbd5d0e9-44b5-88be-a16f-3b0444857e7a
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      cnpg.io/instanceSerial: "1"
      cnpg.io/nodeSerial: "1"
      cnpg.io/operatorVersion: "1"
      cnpg.io/pvcStatus: ready
    labels:
      app.kubernetes.io/component: database
      app.kubernetes.io/instance: pg
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: postgresql
      cnpg.io/cluster: pg
      cnpg.io/instanceName: pg-1
      cnpg.io/instanceRole: primary
      cnpg.io/pvcRole: PG_WAL
      controller-uid: 7b2cc295-2df5-6462-fa89-c1e334b4d32b
      role: primary
      statehook.dev/cluster: pg
    name: pg-1-wal
    namespace: demo
    ownerReferences:
    - apiVersion: v1
      kind: Namespace
      name: kube-system
      uid: dbd5d0e9-44b5-88be-a16f-3b0444857e7a
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 1Gi
- apiVersion: v1
  data:
    dbname: YXBw
    fqdn-jdbc-uri: amRiYzpwb3N0Z3Jlc3FsOi8vcGctcncuZGVtby5zdmMuY2x1c3Rlci5sb2NhbDo1NDMyL2FwcD9wYXNzd29yZD02YXRtcGhpYWd0ZDVpdHIzZnprZW5uZXk1Y3o1YndoN2NlNWZyMzc2emt4dWZ4bW5hZ2p1aG1neHFpcmczcjVkJnVzZXI9YXBw
    fqdn-uri: cG9zdGdyZXNxbDovL2FwcDo2YXRtcGhpYWd0ZDVpdHIzZnprZW5uZXk1Y3o1YndoN2NlNWZyMzc2emt4dWZ4bW5hZ2p1aG1neHFpcmczcjVkQHBnLXJ3LmRlbW8uc3ZjLmNsdXN0ZXIubG9jYWw6NTQzMi9hcHA=
    host: cGctcnc=
    jdbc-uri: amRiYzpwb3N0Z3Jlc3FsOi8vcGctcncuZGVtbzo1NDMyL2FwcD9wYXNzd29yZD02YXRtcGhpYWd0ZDVpdHIzZnprZW5uZXk1Y3o1YndoN2NlNWZyMzc2emt4dWZ4bW5hZ2p1aG1neHFpcmczcjVkJnVzZXI9YXBw
    password: NmF0bXBoaWFndGQ1aXRyM2Z6a2VubmV5NWN6NWJ3aDdjZTVmcjM3NnpreHVmeG1uYWdqdWhtZ3hxaXJnM3I1ZA==
    pgpass: cGctcnc6NTQzMjphcHA6YXBwOjZhdG1waGlhZ3RkNWl0cjNmemtlbm5leTVjejVid2g3Y2U1ZnIzNzZ6a3h1ZnhtbmFnanVobWd4cWlyZzNyNWQK
    port: NTQzMg==
    uri: cG9zdGdyZXNxbDovL2FwcDo2YXRtcGhpYWd0ZDVpdHIzZnprZW5uZXk1Y3o1YndoN2NlNWZyMzc2emt4dWZ4bW5hZ2p1aG1neHFpcmczcjVkQHBnLXJ3LmRlbW86NTQzMi9hcHA=
    user: YXBw
    username: YXBw
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/component: database
      app.kubernetes.io/instance: pg
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: postgresql
      cnpg.io/cluster: pg
      controller-uid: 7b2cc295-2df5-6462-fa89-c1e334b4d32b
      statehook.dev/cluster: pg
    name: pg-app
    namespace: demo
    ownerReferences:
    - apiVersion: v1
      kind: Namespace
      name: kube-system
      uid: dbd5d0e9-44b5-88be-a16f-3b0444857e7a
  type: kubernetes.io/basic-auth
- apiVersion: v1
  data:
    ca.crt: PEM
    ca.key: PEM
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/component: database
      app.kubernetes.io/instance: pg
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: postgresql
      cnpg.io/cluster: pg
      controller-uid: 7b2cc295-2df5-6462-fa89-c1e334b4d32b
      statehook.dev/cluster: pg
    name: pg-ca
    namespace: demo
    ownerReferences:
    - apiVersion: v1
      kind: Namespace
      name: kube-system
      uid: dbd5d0e9-44b5-88be-a16f-3b0444857e7a
  type: Opaque
- apiVersion: v1
  data:
    ca.crt: PEM
    password: cW5lZHYycWZ6cnRlZXVvdXV4bTR4ZHVkcGRqcXpqdzV0d2dlNjR6NzN6Zmw2NHM2dDN3aHI1cWNhNWJoYzYzNg==
    username: c3RhdGVob29rX2FkbWlu
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/component: database
      app.kubernetes.io/instance: pg
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: postgresql
      cnpg.io/cluster: pg
      controller-uid: 7b2cc295-2df5-6462-fa89-c1e334b4d32b
      statehook.dev/cluster: pg
    name: pg-database-admin
    namespace: demo
    ownerReferences:
    - apiVersion: v1
      kind: Namespace
      name: kube-system
      uid: dbd5d0e9-44b5-88be-a16f-3b0444857e7a
  type: kubernetes.io/basic-auth
- apiVersion: v1
  data:
    admin-password: cW5lZHYycWZ6cnRlZXVvdXV4bTR4ZHVkcGRqcXpqdzV0d2dlNjR6NzN6Zmw2NHM2dDN3aHI1cWNhNWJoYzYzNg==
    app-password: NmF0bXBoaWFndGQ1aXRyM2Z6a2VubmV5NWN6NWJ3aDdjZTVmcjM3NnpreHVmeG1uYWdqdWhtZ3hxaXJnM3I1ZA==
    ca.crt: PEM
    replication.crt: PEM
    replication.key: PEM
    tls.crt: PEM
    tls.key: PEM
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/component: database
      app.kubernetes.io/instance: pg
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: postgresql
      cnpg.io/cluster: pg
      controller-uid: 7b2cc295-2df5-6462-fa89-c1e334b4d32b
      statehook.dev/cluster: pg
    name: pg-input
    namespace: demo
    ownerReferences:
    - apiVersion: v1
      kind: Namespace
      name: kube-system
      uid: dbd5d0e9-44b5-88be-a16f-3b0444857e7a
  type: Opaque
- apiVersion: v1
  data:
    tls.crt: PEM
    tls.key: PEM
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/component: database
      app.kubernetes.io/instance: pg
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: postgresql
      cnpg.io/cluster: pg
      controller-uid: 7b2cc295-2df5-6462-fa89-c1e334b4d32b
      statehook.dev/cluster: pg
    name: pg-replication
    namespace: demo
    ownerReferences:
    - apiVersion: v1
      kind: Namespace
      name: kube-system
      uid: dbd5d0e9-44b5-88be-a16f-3b0444857e7a
  type: kubernetes.io/tls
- apiVersion: v1
  data:
    tls.crt: PEM
    tls.key: PEM
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/component: database
      app.kubernetes.io/instance: pg
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: postgresql
      cnpg.io/cluster: pg
      controller-uid: 7b2cc295-2df5-6462-fa89-c1e334b4d32b
      statehook.dev/cluster: pg
    name: pg-server
    namespace: demo
    ownerReferences:
    - apiVersion: v1
      kind: Namespace
      name: kube-system
      uid: dbd5d0e9-44b5-88be-a16f-3b0444857e7a
  type: kubernetes.io/tls
- apiVersion: v1
  data:
    .facts.json: '{"nodes":1}'
    plan.json: '{"members":["pg-1"]}'
    spec.json: '{"instances":1,"imageName":"postgres:17","postgresUID":999,"postgresGID":999,"storage":{"size":"1Gi"},"walStorage":{"size":"1Gi"},"tablespaces":[{"name":"archive","storage":{"size":"1Gi"}}],"bootstrap":{"initdb":{"database":"app","owner":"app"}},"postgresql":{"parameters":{"max_connections":"50"}},"enablePDB":true,"startDelay":3600,"stopDelay":1800,"deletionPolicy":"Retain"}'
    volumes: |-
      pg-1
      pg-1-tbs-archive
      pg-1-wal
  kind: ConfigMap
  metadata:
    annotations:
      statehook.dev/bootstrap: '{"hash":"72013c0f","cluster":"7b2cc295-2df5-6462-fa89-c1e334b4d32b"}'
      statehook.dev/obeys-pauses: "true"
      statehook.dev/upgrades-by-image: "true"
    labels:
      app.kubernetes.io/component: database
      app.kubernetes.io/instance: pg
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: postgresql
      cnpg.io/cluster: pg
      controller-uid: 7b2cc295-2df5-6462-fa89-c1e334b4d32b
      statehook.dev/cluster: pg
    name: pg-config
    namespace: demo
    ownerReferences:
    - apiVersion: v1
      kind: Namespace
      name: kube-system
      uid: dbd5d0e9-44b5-88be-a16f-3b0444857e7a
- apiVersion: v1
  kind: Service
  metadata:
    labels:
      app.kubernetes.io/component: database
      app.kubernetes.io/instance: pg
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: postgresql
      cnpg.io/cluster: pg
      controller-uid: 7b2cc295-2df5-6462-fa89-c1e334b4d32b
      statehook.dev/cluster: pg
    name: pg-r
    namespace: demo
  spec:
    ports:
    - name: postgres
      port: 5432
      targetPort: 5432
    selector:
      cnpg.io/podRole: instance
      statehook.dev/cluster: pg
- apiVersion: v1
  kind: Service
  metadata:
    labels:
      app.kubernetes.io/component: database
      app.kubernetes.io/instance: pg
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: postgresql
      cnpg.io/cluster: pg
      controller-uid: 7b2cc295-2df5-6462-fa89-c1e334b4d32b
      statehook.dev/cluster: pg
    name: pg-ro
    namespace: demo
  spec:
    ports:
    - name: postgres
      port: 5432
      targetPort: 5432
    selector:
      cnpg.io/instanceRole: replica
      statehook.dev/cluster: pg
- apiVersion: v1
  kind: Service
  metadata:
    labels:
      app.kubernetes.io/component: database
      app.kubernetes.io/instance: pg
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: postgresql
      cnpg.io/cluster: pg
      controller-uid: 7b2cc295-2df5-6462-fa89-c1e334b4d32b
      statehook.dev/cluster: pg
    name: pg-rw
    namespace: demo
  spec:
    ports:
    - name: postgres
      port: 5432
      targetPort: 5432
    selector:
      cnpg.io/instanceRole: primary
      statehook.dev/cluster: pg
- apiVersion: v1
  kind: ServiceAccount
  metadata:
    labels:
      app.kubernetes.io/component: database
      app.kubernetes.io/instance: pg
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: postgresql
      cnpg.io/cluster: pg
      controller-uid: 7b2cc295-2df5-6462-fa89-c1e334b4d32b
      statehook.dev/cluster: pg
    name: pg
    namespace: demo
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/component: database
      app.kubernetes.io/instance: pg
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: postgresql
      cnpg.io/cluster: pg
      controller-uid: 7b2cc295-2df5-6462-fa89-c1e334b4d32b
      statehook.dev/cluster: pg
    name: pg
    namespace: demo
  rules:
  - apiGroups:
    - coordination.k8s.io
    resourceNames:
    - pg
    resources:
    - leases
    verbs:
    - create
    - get
    - update
    - watch
  - apiGroups:
    - ""
    resourceNames:
    - pg-1
    resources:
    - pods
    verbs:
    - get
    - patch
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/component: database
      app.kubernetes.io/instance: pg
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: postgresql
      cnpg.io/cluster: pg
      controller-uid: 7b2cc295-2df5-6462-fa89-c1e334b4d32b
      statehook.dev/cluster: pg
    name: pg
    namespace: demo
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: pg
  subjects:
  - kind: ServiceAccount
    name: pg
    namespace: demo
- apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata:
    labels:
      app.kubernetes.io/component: database
      app.kubernetes.io/instance: pg
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: postgresql
      cnpg.io/cluster: pg
      controller-uid: 7b2cc295-2df5-6462-fa89-c1e334b4d32b
      statehook.dev/cluster: pg
    name: pg
    namespace: demo
  spec:
    minAvailable: 1
    selector:
      matchLabels:
        cnpg.io/podRole: instance
        statehook.dev/cluster: pg
    unhealthyPodEvictionPolicy: AlwaysAllow
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      cnpg.io/instanceSerial: "1"
      cnpg.io/nodeSerial: "1"
      cnpg.io/operatorVersion: "1"
      statehook.dev/input: PEM
      statehook.dev/spec-hash: 55e1cd28
    labels:
      app.kubernetes.io/component: database
      app.kubernetes.io/instance: pg
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: postgresql
      app.kubernetes.io/version: "17"
      cnpg.io/cluster: pg
      cnpg.io/instanceName: pg-1
      cnpg.io/podRole: instance
      controller-uid: 7b2cc295-2df5-6462-fa89-c1e334b4d32b
      statehook.dev/cluster: pg
    name: pg-1
    namespace: demo
  spec:
    affinity:
      podAntiAffinity:
        preferredDuringSchedulingIgnoredDuringExecution:
        - podAffinityTerm:
            labelSelector:
              matchExpressions:
              - key: cnpg.io/instanceName
                operator: NotIn
                values:
                - pg-1
              matchLabels:
                statehook.dev/cluster: pg
            topologyKey: kubernetes.io/hostname
          weight: 100
    containers:
    - command:
      - /controller/manager
      - instance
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
      - name: STATEHOOK_POD_UID
        valueFrom:
          fieldRef:
            fieldPath: metadata.uid
      - name: STATEHOOK_POD_IP
        valueFrom:
          fieldRef:
            fieldPath: status.podIP
      - name: CLUSTER_NAME
        value: pg
      - name: STATEHOOK_INSTANCE
        value: pg-1
      - name: PGDATA
        value: /var/lib/postgresql/data/pgdata
      - name: PGHOST
        value: /controller/run
      - name: PGUSER
        value: postgres
      - name: STATEHOOK_HUGE_PAGES
        value: none
      image: postgres:17
      livenessProbe:
        failureThreshold: 6
        httpGet:
          path: /healthz?startDelay=3600
          port: 8000
        periodSeconds: 10
        terminationGracePeriodSeconds: 5
        timeoutSeconds: 5
      name: postgres
      ports:
      - containerPort: 5432
        name: postgresql
      - containerPort: 8000
        name: status
      - containerPort: 9187
        name: metrics
      readinessProbe:
        failureThreshold: 3
        httpGet:
          path: /readyz
          port: 8000
        periodSeconds: 2
        timeoutSeconds: 5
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
      - mountPath: /run
        name: scratch-data
      - mountPath: /etc/passwd
        name: scratch-data
        readOnly: true
        subPath: passwd
      - mountPath: /dev/shm
        name: shm
      - mountPath: /etc/statehook
        name: input
        readOnly: true
      - mountPath: /var/lib/postgresql/data
        name: pgdata
      - mountPath: /var/lib/postgresql/wal
        name: pg-wal
      - mountPath: /var/lib/postgresql/tablespaces/archive
        name: tbs-archive
    enableServiceLinks: false
    initContainers:
    - command:
      - /manager
      - bootstrap
      - /controller/manager
      image: statehook:1
      name: bootstrap-controller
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
    securityContext:
      fsGroup: 999
      fsGroupChangePolicy: OnRootMismatch
      runAsGroup: 999
      runAsNonRoot: true
      runAsUser: 999
      seccompProfile:
        type: RuntimeDefault
    serviceAccountName: pg
    terminationGracePeriodSeconds: 1800
    volumes:
    - emptyDir: {}
      name: scratch-data
    - emptyDir:
        medium: Memory
      name: shm
    - name: input
      projected:
        defaultMode: 288
        sources:
        - configMap:
            name: pg-config
        - secret:
            name: pg-input
    - name: pgdata
      persistentVolumeClaim:
        claimName: pg-1
    - name: pg-wal
      persistentVolumeClaim:
        claimName: pg-1-wal
    - name: tbs-archive
      persistentVolumeClaim:
        claimName: pg-1-tbs-archive
status:
  conditions:
  - lastTransitionTime: "2030-01-01T00:00:05Z"
    message: Everything that the spec asks for is in place.
    observedGeneration: 1
    reason: AllReady
    status: "True"
    type: Ready
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: The passwords and the certificates are issued.
    observedGeneration: 1
    reason: SecretsIssued
    status: "True"
    type: SecretsReady
  - lastTransitionTime: "2030-01-01T00:00:02Z"
    message: Every volume is bound.
    observedGeneration: 1
    reason: VolumesBound
    status: "True"
    type: VolumesReady
  - lastTransitionTime: "2030-01-01T00:00:02Z"
    message: The data directory exists.
    observedGeneration: 1
    reason: Initialized
    status: "True"
    type: Initialized
  - lastTransitionTime: "2030-01-01T00:00:05Z"
    message: The settings, the passwords and the certificates are in use.
    observedGeneration: 1
    reason: Applied
    status: "True"
    type: ConfigApplied
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: Pod pg-1 accepts writes.
    observedGeneration: 1
    reason: PrimaryReady
    status: "True"
    type: InstancesReady
  currentPrimary: pg-1
  healthyPVC:
  - pg-1
  - pg-1-tbs-archive
  - pg-1-wal
  image: postgres:17
  instances: 1
  observedGeneration: 1
  readyInstances: 1
