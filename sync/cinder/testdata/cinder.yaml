children:
- apiVersion: v1
  data:
    connection: bXlzcWwrcHlteXNxbDovL2NpbmRlcjpyZXBsYWNlLXRoaXMtcGFzc3dvcmRAbWFyaWFkYi5kZW1vLnN2YzozMzA2L2NpbmRlcj9jaGFyc2V0PXV0Zjg=
    hash_key: NmF0bXBoaWFndGQ1aXRyM2Z6a2VubmV5NWN6NWJ3aDc=
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/component: config
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: 73f2cbed-e7e3-0f42-edaa-1d9de7ff748c
      statehook.dev/cinder: cinder
    name: cinder-db-connection
    namespace: demo
- apiVersion: v1
  data:
    hash_key: aW95bnBhcmNueGQyaDVteG83Y3BsMnhzdWZlM2k2b2E=
    transport_url: cmFiYml0Oi8vY2luZGVyOnJlcGxhY2UtdGhpcy1vbmUtdG9vQHJhYmJpdG1xLmRlbW8uc3ZjOjU2NzIv
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/component: config
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: 73f2cbed-e7e3-0f42-edaa-1d9de7ff748c
      statehook.dev/cinder: cinder
    name: cinder-transport-url
    namespace: demo
- apiVersion: v1
  data:
    cinder.conf: |
      [DEFAULT]
      api_paste_config = /var/lib/openstack/etc/cinder/api-paste.ini
      auth_strategy = noauth
      host = cinder
      image_conversion_dir = /var/lib/cinder/conversion
      resource_query_filters_file = /var/lib/openstack/etc/cinder/resource_filters.json
      state_path = /var/lib/cinder
      use_stderr = true

      [cinder_sys_admin]
      capabilities =
      helper_command = privsep-helper --config-dir /etc/cinder/cinder.conf.d

      [coordination]
      backend_url = file:///var/lib/cinder/coordination

      [database]
      connection = mysql+pymysql://placeholder

      [oslo_concurrency]
      lock_path = /var/lib/cinder/tmp

      [oslo_messaging_notifications]
      driver = noop

      [oslo_messaging_rabbit]
      rabbit_quorum_queue = true

      [privsep_osbrick]
      capabilities =
      helper_command = privsep-helper --config-dir /etc/cinder/cinder.conf.d
    scheduler.conf: |
      [DEFAULT]
      host = cinder-scheduler
  immutable: true
  kind: ConfigMap
  metadata:
    annotations:
      statehook.dev/revision: "1"
    labels:
      app.kubernetes.io/component: config
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: 73f2cbed-e7e3-0f42-edaa-1d9de7ff748c
      statehook.dev/cinder: cinder
      statehook.dev/version-of: cinder-config
    name: cinder-config-af2412e8
    namespace: demo
- apiVersion: v1
  data:
    rollout.json: |
      {
        "format": 1,
        "cinderUID": "73f2cbed-e7e3-0f42-edaa-1d9de7ff748c",
        "schema": {
          "release": "2025.1",
          "database": "mariadb.demo.svc:3306/cinder",
          "podHash": "af54ee70"
        },
        "processes": {
          "api": {
            "image": "localhost/statehook-cinder:2025.1",
            "pullPolicy": "IfNotPresent",
            "configMap": "cinder-config-af2412e8",
            "connectionHash": "6800d3aab0d3f417",
            "transportHash": "8d03305d0bbb459a",
            "brokerPort": 5672,
            "replicas": 1,
            "resources": {
              "requests": {
                "cpu": "70m",
                "memory": "720Mi"
              },
              "limits": {
                "memory": "720Mi"
              }
            }
          },
          "scheduler": {
            "image": "localhost/statehook-cinder:2025.1",
            "pullPolicy": "IfNotPresent",
            "configMap": "cinder-config-af2412e8",
            "connectionHash": "6800d3aab0d3f417",
            "transportHash": "8d03305d0bbb459a",
            "brokerPort": 5672,
            "replicas": 1,
            "resources": {
              "requests": {
                "cpu": "70m",
                "memory": "368Mi"
              },
              "limits": {
                "memory": "368Mi"
              }
            }
          },
          "volume": {
            "image": "localhost/statehook-cinder:2025.1",
            "pullPolicy": "IfNotPresent",
            "configMap": "cinder-config-af2412e8",
            "connectionHash": "6800d3aab0d3f417",
            "transportHash": "8d03305d0bbb459a",
            "brokerPort": 5672,
            "replicas": 1,
            "resources": {
              "requests": {
                "cpu": "70m",
                "memory": "368Mi"
              },
              "limits": {
                "memory": "368Mi"
              }
            }
          }
        }
      }
  kind: ConfigMap
  metadata:
    labels:
      app.kubernetes.io/component: config
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: 73f2cbed-e7e3-0f42-edaa-1d9de7ff748c
      statehook.dev/cinder: cinder
    name: cinder-rollout
    namespace: demo
- apiVersion: v1
  kind: Service
  metadata:
    labels:
      app.kubernetes.io/component: api
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: 73f2cbed-e7e3-0f42-edaa-1d9de7ff748c
      statehook.dev/cinder: cinder
    name: cinder
    namespace: demo
  spec:
    ports:
    - name: http
      port: 8776
      targetPort: http
    selector:
      app.kubernetes.io/component: api
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/name: cinder
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      statehook.dev/spec-hash: e0596026
    labels:
      app.kubernetes.io/component: api
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: 73f2cbed-e7e3-0f42-edaa-1d9de7ff748c
      statehook.dev/cinder: cinder
    name: cinder
    namespace: demo
  spec:
    replicas: 1
    selector:
      matchLabels:
        app.kubernetes.io/component: api
        app.kubernetes.io/instance: cinder
        app.kubernetes.io/name: cinder
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata:
        annotations:
          cinder.c5c3.io/db-connection-hash: 6800d3aab0d3f417
          cinder.c5c3.io/transport-url-hash: 8d03305d0bbb459a
        labels:
          app.kubernetes.io/component: api
          app.kubernetes.io/instance: cinder
          app.kubernetes.io/managed-by: statehook
          app.kubernetes.io/name: cinder
      spec:
        automountServiceAccountToken: false
        containers:
        - command:
          - uwsgi
          - --http-socket
          - :8776
          - --add-header
          - 'Connection: close'
          - --buffer-size
          - "65535"
          - --module
          - cinder.wsgi.api:application
          - --master
          - --lazy-apps
          - --need-app
          - --enable-threads
          - --die-on-term
          - --processes
          - "2"
          - --threads
          - "1"
          - --pyargv
          - --config-dir /etc/cinder/cinder.conf.d
          env:
          - name: OS_DATABASE__CONNECTION
            valueFrom:
              secretKeyRef:
                key: connection
                name: cinder-db-connection
          - name: OS_DEFAULT__TRANSPORT_URL
            valueFrom:
              secretKeyRef:
                key: transport_url
                name: cinder-transport-url
          image: localhost/statehook-cinder:2025.1
          imagePullPolicy: IfNotPresent
          lifecycle:
            preStop:
              sleep:
                seconds: 5
          livenessProbe:
            failureThreshold: 6
            httpGet:
              path: /healthcheck
              port: http
            periodSeconds: 20
            timeoutSeconds: 8
          name: cinder
          ports:
          - containerPort: 8776
            name: http
          readinessProbe:
            failureThreshold: 3
            httpGet:
              path: /healthcheck
              port: http
            periodSeconds: 3
            timeoutSeconds: 8
          resources:
            limits:
              memory: 720Mi
            requests:
              cpu: 70m
              memory: 720Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsNonRoot: true
          startupProbe:
            failureThreshold: 150
            httpGet:
              path: /healthcheck
              port: http
            periodSeconds: 2
            timeoutSeconds: 8
          volumeMounts:
          - mountPath: /etc/cinder/cinder.conf.d
            name: config
            readOnly: true
          - mountPath: /var/lib/cinder
            name: state
          - mountPath: /tmp
            name: tmp
        enableServiceLinks: false
        securityContext:
          fsGroup: 42424
          fsGroupChangePolicy: OnRootMismatch
          runAsGroup: 42424
          runAsNonRoot: true
          runAsUser: 42424
          seccompProfile:
            type: RuntimeDefault
        volumes:
        - configMap:
            items:
            - key: cinder.conf
              path: cinder.conf
            name: cinder-config-af2412e8
          name: config
        - emptyDir: {}
          name: state
        - emptyDir: {}
          name: tmp
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      statehook.dev/spec-hash: ba4100fb
    labels:
      app.kubernetes.io/component: scheduler
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: 73f2cbed-e7e3-0f42-edaa-1d9de7ff748c
      statehook.dev/cinder: cinder
    name: cinder-scheduler
    namespace: demo
  spec:
    replicas: 1
    selector:
      matchLabels:
        app.kubernetes.io/component: scheduler
        app.kubernetes.io/instance: cinder
        app.kubernetes.io/name: cinder
    strategy:
      rollingUpdate:
        maxSurge: 1
        maxUnavailable: 0
      type: RollingUpdate
    template:
      metadata:
        annotations:
          cinder.c5c3.io/db-connection-hash: 6800d3aab0d3f417
          cinder.c5c3.io/installed-release: "2025.1"
          cinder.c5c3.io/transport-url-hash: 8d03305d0bbb459a
        labels:
          app.kubernetes.io/component: scheduler
          app.kubernetes.io/instance: cinder
          app.kubernetes.io/managed-by: statehook
          app.kubernetes.io/name: cinder
      spec:
        automountServiceAccountToken: false
        containers:
        - command:
          - cinder-scheduler
          - --config-dir
          - /etc/cinder/cinder.conf.d
          - --config-dir
          - /etc/cinder/scheduler.conf.d
          env:
          - name: OS_DATABASE__CONNECTION
            valueFrom:
              secretKeyRef:
                key: connection
                name: cinder-db-connection
          - name: OS_DEFAULT__TRANSPORT_URL
            valueFrom:
              secretKeyRef:
                key: transport_url
                name: cinder-transport-url
          - name: CINDER_AMQP_PORT
            value: "5672"
          image: localhost/statehook-cinder:2025.1
          imagePullPolicy: IfNotPresent
          name: cinder
          readinessProbe:
            exec:
              command:
              - /var/lib/openstack/bin/cinder-amqp-ready
            failureThreshold: 3
            periodSeconds: 3
            timeoutSeconds: 5
          resources:
            limits:
              memory: 368Mi
            requests:
              cpu: 70m
              memory: 368Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsNonRoot: true
          volumeMounts:
          - mountPath: /etc/cinder/cinder.conf.d
            name: config
            readOnly: true
          - mountPath: /var/lib/cinder
            name: state
          - mountPath: /tmp
            name: tmp
          - mountPath: /etc/cinder/scheduler.conf.d
            name: scheduler-config
            readOnly: true
        enableServiceLinks: false
        securityContext:
          fsGroup: 42424
          fsGroupChangePolicy: OnRootMismatch
          runAsGroup: 42424
          runAsNonRoot: true
          runAsUser: 42424
          seccompProfile:
            type: RuntimeDefault
        volumes:
        - configMap:
            items:
            - key: cinder.conf
              path: cinder.conf
            name: cinder-config-af2412e8
          name: config
        - emptyDir: {}
          name: state
        - emptyDir: {}
          name: tmp
        - configMap:
            items:
            - key: scheduler.conf
              path: scheduler.conf
            name: cinder-config-af2412e8
          name: scheduler-config
- apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      statehook.dev/spec-hash: 3307df29
    labels:
      app.kubernetes.io/component: db-sync
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: 73f2cbed-e7e3-0f42-edaa-1d9de7ff748c
      statehook.dev/cinder: cinder
    name: cinder-db-sync
    namespace: demo
  spec:
    backoffLimit: 4
    template:
      metadata:
        annotations:
          cinder.c5c3.io/db-connection-hash: 6800d3aab0d3f417
          cinder.c5c3.io/release: "2025.1"
          cinder.c5c3.io/transport-url-hash: 8d03305d0bbb459a
        labels:
          app.kubernetes.io/component: db-sync
          app.kubernetes.io/instance: cinder
          app.kubernetes.io/managed-by: statehook
          app.kubernetes.io/name: cinder
      spec:
        automountServiceAccountToken: false
        containers:
        - command:
          - cinder-manage
          - --config-dir
          - /etc/cinder/cinder.conf.d
          - db
          - sync
          env:
          - name: OS_DATABASE__CONNECTION
            valueFrom:
              secretKeyRef:
                key: connection
                name: cinder-db-connection
          - name: OS_DEFAULT__TRANSPORT_URL
            valueFrom:
              secretKeyRef:
                key: transport_url
                name: cinder-transport-url
          image: localhost/statehook-cinder:2025.1
          imagePullPolicy: IfNotPresent
          name: cinder
          resources:
            limits:
              memory: 368Mi
            requests:
              cpu: 70m
              memory: 368Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsNonRoot: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
          - mountPath: /etc/cinder/cinder.conf.d
            name: config
            readOnly: true
          - mountPath: /var/lib/cinder
            name: state
          - mountPath: /tmp
            name: tmp
        enableServiceLinks: false
        restartPolicy: Never
        securityContext:
          fsGroup: 42424
          fsGroupChangePolicy: OnRootMismatch
          runAsGroup: 42424
          runAsNonRoot: true
          runAsUser: 42424
          seccompProfile:
            type: RuntimeDefault
        volumes:
        - configMap:
            items:
            - key: cinder.conf
              path: cinder.conf
            name: cinder-config-af2412e8
          name: config
        - emptyDir: {}
          name: state
        - emptyDir: {}
          name: tmp
status:
  conditions:
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: Everything that the spec asks for is in place.
    observedGeneration: 1
    reason: AllReady
    status: "True"
    type: Ready
  - lastTransitionTime: "2030-01-01T00:00:02Z"
    message: The logins for the database and the broker are in place.
    observedGeneration: 1
    reason: SecretsAvailable
    status: "True"
    type: SecretsReady
  - lastTransitionTime: "2030-01-01T00:00:03Z"
    message: The database has the schema of release 2025.1.
    observedGeneration: 1
    reason: DatabaseSynced
    status: "True"
    type: DatabaseReady
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: Deployment cinder is up to date and ready.
    observedGeneration: 1
    reason: APIHealthy
    status: "True"
    type: CinderAPIReady
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: Deployment cinder-scheduler is up to date and ready.
    observedGeneration: 1
    reason: SchedulerReady
    status: "True"
    type: SchedulerReady
  - lastTransitionTime: "2030-01-01T00:00:01Z"
    message: The cinder-volume of every backend is ready.
    observedGeneration: 1
    reason: AllVolumeServicesReady
    status: "True"
    type: VolumeServicesReady
  endpoint: http://cinder.demo.svc:8776
  installedRelease: "2025.1"
  observedGeneration: 1
  volumeServices:
  - backend: nfs-a
    host: cinder@nfs-a
