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
      debug = false
      host = cinder
      image_conversion_dir = /var/lib/cinder/conversion
      resource_query_filters_file = /var/lib/openstack/etc/cinder/resource_filters.json
      scheduler_driver_init_wait_time = 180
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
      rabbit_transient_quorum_queue = true
      use_queue_manager = true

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
    name: cinder-config-b688ef71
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
          "podHash": "7c52463d"
        },
        "processes": {
          "api": {
            "image": "localhost/statehook-cinder:2025.1",
            "pullPolicy": "IfNotPresent",
            "configMap": "cinder-config-b688ef71",
            "files": [
              "cinder.conf"
            ],
            "connectionHash": "f24815f00d8c4c35",
            "transportHash": "dc1e4a7e9b1cea05",
            "brokerPort": 5672,
            "deployment": {
              "replicas": 1,
              "resources": {
                "requests": {
                  "cpu": "70m",
                  "memory": "720Mi"
                },
                "limits": {
                  "memory": "720Mi"
                }
              },
              "terminationGracePeriodSeconds": 30,
              "preStopSleepSeconds": 5
            },
            "uwsgi": {
              "processes": 2,
              "threads": 1,
              "httpKeepAlive": true
            }
          },
          "backup": {
            "image": "localhost/statehook-cinder:2025.1",
            "pullPolicy": "IfNotPresent",
            "configMap": "cinder-config-b688ef71",
            "files": [
              "cinder.conf"
            ],
            "connectionHash": "f24815f00d8c4c35",
            "transportHash": "dc1e4a7e9b1cea05",
            "brokerPort": 5672,
            "deployment": {
              "replicas": 1,
              "resources": {
                "requests": {
                  "cpu": "70m",
                  "memory": "2Gi"
                },
                "limits": {
                  "memory": "2Gi"
                }
              },
              "terminationGracePeriodSeconds": 30,
              "preStopSleepSeconds": 5
            }
          },
          "scheduler": {
            "image": "localhost/statehook-cinder:2025.1",
            "pullPolicy": "IfNotPresent",
            "configMap": "cinder-config-b688ef71",
            "files": [
              "cinder.conf"
            ],
            "connectionHash": "f24815f00d8c4c35",
            "transportHash": "dc1e4a7e9b1cea05",
            "brokerPort": 5672,
            "deployment": {
              "replicas": 1,
              "resources": {
                "requests": {
                  "cpu": "70m",
                  "memory": "368Mi"
                },
                "limits": {
                  "memory": "368Mi"
                }
              },
              "terminationGracePeriodSeconds": 30,
              "preStopSleepSeconds": 5
            }
          },
          "volume": {
            "image": "localhost/statehook-cinder:2025.1",
            "pullPolicy": "IfNotPresent",
            "configMap": "cinder-config-b688ef71",
            "files": [
              "cinder.conf"
            ],
            "connectionHash": "f24815f00d8c4c35",
            "transportHash": "dc1e4a7e9b1cea05",
            "brokerPort": 5672,
            "deployment": {
              "replicas": 1,
              "resources": {
                "requests": {
                  "cpu": "70m",
                  "memory": "368Mi"
                },
                "limits": {
                  "memory": "368Mi"
                }
              },
              "terminationGracePeriodSeconds": 30,
              "preStopSleepSeconds": 5
            }
          }
        },
        "jobs": {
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
- apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      statehook.dev/spec-hash: aad247c4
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
          cinder.c5c3.io/db-connection-hash: f24815f00d8c4c35
          cinder.c5c3.io/release: "2025.1"
          cinder.c5c3.io/transport-url-hash: dc1e4a7e9b1cea05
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
          - mountPath: /etc/cinder-db-tls
            name: database-tls
            readOnly: true
          - mountPath: /etc/rabbitmq-ca
            name: broker-ca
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
            name: cinder-config-b688ef71
          name: config
        - name: database-tls
          secret:
            items:
            - key: ca.crt
              path: ca.crt
            - key: tls.crt
              path: tls.crt
            - key: tls.key
              path: tls.key
            optional: true
            secretName: cinder-db-connection
        - name: broker-ca
          secret:
            items:
            - key: ca.crt
              path: ca.crt
            optional: true
            secretName: cinder-transport-url
        - emptyDir: {}
          name: state
        - emptyDir: {}
          name: tmp
- apiVersion: batch/v1
  kind: CronJob
  metadata:
    annotations:
      statehook.dev/spec-hash: 11bfa86d
    labels:
      app.kubernetes.io/component: db-purge
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: 73f2cbed-e7e3-0f42-edaa-1d9de7ff748c
      statehook.dev/cinder: cinder
    name: cinder-db-purge
    namespace: demo
  spec:
    concurrencyPolicy: Forbid
    jobTemplate:
      metadata:
        labels:
          app.kubernetes.io/component: db-purge
          app.kubernetes.io/instance: cinder
          app.kubernetes.io/managed-by: statehook
          app.kubernetes.io/name: cinder
      spec:
        activeDeadlineSeconds: 3600
        template:
          metadata:
            annotations:
              cinder.c5c3.io/db-connection-hash: f24815f00d8c4c35
              cinder.c5c3.io/transport-url-hash: dc1e4a7e9b1cea05
            labels:
              app.kubernetes.io/component: db-purge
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
              - purge
              - "30"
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
              - mountPath: /etc/cinder-db-tls
                name: database-tls
                readOnly: true
              - mountPath: /etc/rabbitmq-ca
                name: broker-ca
                readOnly: true
              - mountPath: /var/lib/cinder
                name: state
              - mountPath: /tmp
                name: tmp
            enableServiceLinks: false
            restartPolicy: OnFailure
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
                name: cinder-config-b688ef71
              name: config
            - name: database-tls
              secret:
                items:
                - key: ca.crt
                  path: ca.crt
                - key: tls.crt
                  path: tls.crt
                - key: tls.key
                  path: tls.key
                optional: true
                secretName: cinder-db-connection
            - name: broker-ca
              secret:
                items:
                - key: ca.crt
                  path: ca.crt
                optional: true
                secretName: cinder-transport-url
            - emptyDir: {}
              name: state
            - emptyDir: {}
              name: tmp
    schedule: 1 0 * * *
    suspend: false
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
      cinder.c5c3.io/installed-release: "2025.1"
      statehook.dev/rollout: 0cc4e9fe
      statehook.dev/spec-hash: 0f44d262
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
          cinder.c5c3.io/db-connection-hash: f24815f00d8c4c35
          cinder.c5c3.io/transport-url-hash: dc1e4a7e9b1cea05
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
          - --http
          - :8776
          - --http-to
          - /tmp/uwsgi.socket
          - --socket
          - /tmp/uwsgi.socket
          - --buffer-size
          - "65535"
          - --log-master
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
          - --http-keepalive=1
          - --http-auto-chunked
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
          - mountPath: /etc/cinder-db-tls
            name: database-tls
            readOnly: true
          - mountPath: /etc/rabbitmq-ca
            name: broker-ca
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
        terminationGracePeriodSeconds: 30
        topologySpreadConstraints:
        - labelSelector:
            matchLabels:
              app.kubernetes.io/component: api
              app.kubernetes.io/instance: cinder
              app.kubernetes.io/name: cinder
          maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
        - labelSelector:
            matchLabels:
              app.kubernetes.io/component: api
              app.kubernetes.io/instance: cinder
              app.kubernetes.io/name: cinder
          maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
        volumes:
        - configMap:
            items:
            - key: cinder.conf
              path: cinder.conf
            name: cinder-config-b688ef71
          name: config
        - name: database-tls
          secret:
            items:
            - key: ca.crt
              path: ca.crt
            - key: tls.crt
              path: tls.crt
            - key: tls.key
              path: tls.key
            optional: true
            secretName: cinder-db-connection
        - name: broker-ca
          secret:
            items:
            - key: ca.crt
              path: ca.crt
            optional: true
            secretName: cinder-transport-url
        - emptyDir: {}
          name: state
        - emptyDir: {}
          name: tmp
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      cinder.c5c3.io/installed-release: "2025.1"
      statehook.dev/rollout: 62dce510
      statehook.dev/spec-hash: 0393b07a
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
          cinder.c5c3.io/db-connection-hash: f24815f00d8c4c35
          cinder.c5c3.io/installed-release: "2025.1"
          cinder.c5c3.io/transport-url-hash: dc1e4a7e9b1cea05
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
          lifecycle:
            preStop:
              sleep:
                seconds: 5
          name: cinder
          readinessProbe:
            exec:
              command:
              - /var/lib/openstack/bin/cinder-amqp-ready
            failureThreshold: 2
            periodSeconds: 5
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
          - mountPath: /etc/cinder-db-tls
            name: database-tls
            readOnly: true
          - mountPath: /etc/rabbitmq-ca
            name: broker-ca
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
        terminationGracePeriodSeconds: 30
        topologySpreadConstraints:
        - labelSelector:
            matchLabels:
              app.kubernetes.io/component: scheduler
              app.kubernetes.io/instance: cinder
              app.kubernetes.io/name: cinder
          maxSkew: 1
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: ScheduleAnyway
        - labelSelector:
            matchLabels:
              app.kubernetes.io/component: scheduler
              app.kubernetes.io/instance: cinder
              app.kubernetes.io/name: cinder
          maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
        volumes:
        - configMap:
            items:
            - key: cinder.conf
              path: cinder.conf
            name: cinder-config-b688ef71
          name: config
        - name: database-tls
          secret:
            items:
            - key: ca.crt
              path: ca.crt
            - key: tls.crt
              path: tls.crt
            - key: tls.key
              path: tls.key
            optional: true
            secretName: cinder-db-connection
        - name: broker-ca
          secret:
            items:
            - key: ca.crt
              path: ca.crt
            optional: true
            secretName: cinder-transport-url
        - emptyDir: {}
          name: state
        - emptyDir: {}
          name: tmp
        - configMap:
            items:
            - key: scheduler.conf
              path: scheduler.conf
            name: cinder-config-b688ef71
          name: scheduler-config
- apiVersion: policy/v1
  kind: PodDisruptionBudget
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
    maxUnavailable: 1
    selector:
      matchExpressions:
      - key: batch.kubernetes.io/job-name
        operator: DoesNotExist
      matchLabels:
        app.kubernetes.io/component: api
        app.kubernetes.io/instance: cinder
        app.kubernetes.io/name: cinder
status:
  conditions:
  - lastTransitionTime: "2030-01-01T00:00:05Z"
    message: Everything that the spec asks for is in place.
    observedGeneration: 1
    reason: AllReady
    status: "True"
    type: Ready
  - lastTransitionTime: "2030-01-01T00:00:02Z"
    message: The logins are in place.
    observedGeneration: 1
    reason: SecretsAvailable
    status: "True"
    type: SecretsReady
  - lastTransitionTime: "2030-01-01T00:00:01Z"
    message: spec.extraConfig replaces no option of statehook's.
    observedGeneration: 1
    reason: NoOwnedKeysOverridden
    status: "True"
    type: ExtraConfigHealthy
  - lastTransitionTime: "2030-01-01T00:00:03Z"
    message: The database has the schema of release 2025.1.
    observedGeneration: 1
    reason: DatabaseSynced
    status: "True"
    type: DatabaseReady
  - lastTransitionTime: "2030-01-01T00:00:02Z"
    message: spec.networkPolicy is not set.
    observedGeneration: 1
    reason: NetworkPolicyNotRequired
    status: "True"
    type: NetworkPolicyReady
  - lastTransitionTime: "2030-01-01T00:00:05Z"
    message: Deployment cinder-scheduler is up to date and ready.
    observedGeneration: 1
    reason: SchedulerReady
    status: "True"
    type: SchedulerReady
  - lastTransitionTime: "2030-01-01T00:00:05Z"
    message: Deployment cinder is up to date and ready.
    observedGeneration: 1
    reason: DeploymentReady
    status: "True"
    type: DeploymentReady
  - lastTransitionTime: "2030-01-01T00:00:05Z"
    message: Deployment cinder is up to date and ready.
    observedGeneration: 1
    reason: APIHealthy
    status: "True"
    type: CinderAPIReady
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: ConfigMap cinder-rollout says what each process runs.
    observedGeneration: 1
    reason: Published
    status: "True"
    type: RolloutPublished
  - lastTransitionTime: "2030-01-01T00:00:01Z"
    message: The cinder-volume of every backend is ready.
    observedGeneration: 1
    reason: AllVolumeServicesReady
    status: "True"
    type: VolumeServicesReady
  - lastTransitionTime: "2030-01-01T00:00:05Z"
    message: A volume can be placed.
    observedGeneration: 1
    reason: AllBackendsProjected
    status: "True"
    type: BackendsReady
  - lastTransitionTime: "2030-01-01T00:00:01Z"
    message: A CinderBackupBackend is attached.
    observedGeneration: 1
    reason: BackupBackendProjected
    status: "True"
    type: BackupBackendReady
  - lastTransitionTime: "2030-01-01T00:00:01Z"
    message: cinder-backup is ready.
    observedGeneration: 1
    reason: BackupServiceReady
    status: "True"
    type: BackupServiceReady
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: spec.autoscaling is not set.
    observedGeneration: 1
    reason: HPANotRequired
    status: "True"
    type: HPAReady
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: spec.gateway is not set.
    observedGeneration: 1
    reason: HTTPRouteNotRequired
    status: "True"
    type: HTTPRouteReady
  - lastTransitionTime: "2030-01-01T00:00:05Z"
    message: CronJob cinder-db-purge is up to date.
    observedGeneration: 1
    reason: DBPurgeScheduled
    status: "True"
    type: DBPurgeReady
  endpoint: http://cinder.demo.svc:8776
  installedRelease: "2025.1"
  observedGeneration: 1
  volumeServices:
  - backend: nfs-a
    host: cinder@nfs-a
