children:
- apiVersion: v1
  data:
    hash_key: cW5lZHYycWZ6cnRlZXVvdXV4bTR4ZHVkcGRqcXpqdzU=
    password: cmVwbGFjZS10aGlzLW9uZS10b28=
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/component: config
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: 73f2cbed-e7e3-0f42-edaa-1d9de7ff748c
      statehook.dev/cinder: cinder
    name: cinder-authtoken
    namespace: demo
- apiVersion: v1
  data:
    ca.crt: UmVwbGFjZSB3aXRoIHRoZSBhdXRob3JpdHkgb2YgdGhlIGRhdGFiYXNlIGFuZCB0aGUgYnJva2VyLg==
    connection: bXlzcWwrcHlteXNxbDovL2NpbmRlcjpyZXBsYWNlLXRoaXMtcGFzc3dvcmRAbWFyaWFkYi5kZW1vLnN2YzozMzA2L2NpbmRlcj9jaGFyc2V0PXV0Zjgmc3NsX2NhPSUyRmV0YyUyRmNpbmRlci1kYi10bHMlMkZjYS5jcnQmc3NsX2NoZWNrX2hvc3RuYW1lPXRydWU=
    hash_key: NmF0bXBoaWFndGQ1aXRyM2Z6a2VubmV5NWN6NWJ3aDc=
    password: cmVwbGFjZS10aGlzLXBhc3N3b3Jk
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/component: config
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: 73f2cbed-e7e3-0f42-edaa-1d9de7ff748c
      k8s.mariadb.com/watch: "true"
      statehook.dev/cinder: cinder
    name: cinder-db-connection
    namespace: demo
- apiVersion: v1
  data:
    ca.crt: UmVwbGFjZSB3aXRoIHRoZSBhdXRob3JpdHkgb2YgdGhlIGRhdGFiYXNlIGFuZCB0aGUgYnJva2VyLg==
    hash_key: aW95bnBhcmNueGQyaDVteG83Y3BsMnhzdWZlM2k2b2E=
    transport_url: cmFiYml0Oi8vY2luZGVyOm1hZGUtYnktaXRzLW9wZXJhdG9yQHJhYmJpdG1xLmRlbW8uc3ZjOjU2NzEv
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
      auth_strategy = keystone
      debug = false
      default_log_levels = amqp=WARNING,cinder.scheduler=DEBUG,iso8601=WARNING,keystoneauth=WARNING,keystonemiddleware=WARNING,routes.middleware=WARNING,sqlalchemy=WARNING,stevedore=WARNING,taskflow=WARNING,urllib3=WARNING
      default_volume_type = standard
      glance_api_servers = http://glance.demo.svc:9292
      host = cinder
      image_conversion_dir = /var/lib/cinder/conversion
      log_config_append = /etc/cinder/cinder.conf.d/logging.ini
      quota_volumes = 50
      resource_query_filters_file = /var/lib/openstack/etc/cinder/resource_filters.json
      scheduler_driver_init_wait_time = 180
      state_path = /var/lib/cinder
      use_stderr = true

      [barbican]
      auth_endpoint = http://keystone.demo.svc:5000/v3
      barbican_endpoint = http://barbican.demo.svc:9311
      barbican_endpoint_type = internal

      [cinder_sys_admin]
      capabilities =
      helper_command = privsep-helper --config-dir /etc/cinder/cinder.conf.d

      [coordination]
      backend_url = file:///var/lib/cinder/coordination

      [database]
      connection = mysql+pymysql://placeholder

      [key_manager]
      backend = barbican

      [keystone_authtoken]
      auth_type = password
      auth_url = http://keystone.demo.svc:5000/v3
      memcached_servers = memcached:11211
      project_domain_name = Default
      project_name = service
      user_domain_name = Default
      username = cinder
      www_authenticate_uri = http://keystone.demo.svc:5000/v3

      [nova]
      auth_type = password
      auth_url = http://keystone.demo.svc:5000/v3
      interface = internal
      project_domain_name = Default
      project_name = service
      user_domain_name = Default
      username = cinder

      [oslo_concurrency]
      lock_path = /var/lib/cinder/tmp

      [oslo_messaging_notifications]
      driver = noop

      [oslo_messaging_rabbit]
      rabbit_quorum_queue = true
      rabbit_transient_quorum_queue = true
      ssl = true
      ssl_ca_file = /etc/rabbitmq-ca/ca.crt
      ssl_enforce_hostname_verification = true
      use_queue_manager = true

      [oslo_policy]
      policy_file = /etc/cinder/cinder.conf.d/policy.yaml

      [privsep_osbrick]
      capabilities =
      helper_command = privsep-helper --config-dir /etc/cinder/cinder.conf.d

      [service_user]
      auth_type = password
      auth_url = http://keystone.demo.svc:5000/v3
      project_domain_name = Default
      project_name = service
      send_service_user_token = true
      user_domain_name = Default
      username = cinder
    logging.ini: |
      [loggers]
      keys = root, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9

      [handlers]
      keys = stderr

      [formatters]
      keys = main

      [handler_stderr]
      class = StreamHandler
      args = (sys.stderr,)
      formatter = main

      [formatter_main]
      class = oslo_log.formatters.JSONFormatter

      [logger_root]
      level = INFO
      handlers = stderr

      [logger_0]
      qualname = amqp
      level = WARNING
      handlers =

      [logger_1]
      qualname = cinder.scheduler
      level = DEBUG
      handlers =

      [logger_2]
      qualname = iso8601
      level = WARNING
      handlers =

      [logger_3]
      qualname = keystoneauth
      level = WARNING
      handlers =

      [logger_4]
      qualname = keystonemiddleware
      level = WARNING
      handlers =

      [logger_5]
      qualname = routes.middleware
      level = WARNING
      handlers =

      [logger_6]
      qualname = sqlalchemy
      level = WARNING
      handlers =

      [logger_7]
      qualname = stevedore
      level = WARNING
      handlers =

      [logger_8]
      qualname = taskflow
      level = WARNING
      handlers =

      [logger_9]
      qualname = urllib3
      level = WARNING
      handlers =
    policy.yaml: |
      volume:extend: role:admin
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
    name: cinder-config-7a10a2ae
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
          "podHash": "53198fc0"
        },
        "processes": {
          "api": {
            "image": "localhost/statehook-cinder:2025.1",
            "pullPolicy": "IfNotPresent",
            "configMap": "cinder-config-7a10a2ae",
            "files": [
              "cinder.conf",
              "logging.ini",
              "policy.yaml"
            ],
            "keystone": true,
            "connectionHash": "8099c6eb6b603c7c",
            "transportHash": "4d5b115d8724ad78",
            "serviceUserHash": "abbade7231d007eb",
            "brokerPort": 5671,
            "deployment": {
              "replicas": 3,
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
            },
            "minReplicas": 2,
            "maxReplicas": 5,
            "pathPrefix": "/volume"
          },
          "backup": {
            "image": "localhost/statehook-cinder:2025.1",
            "pullPolicy": "IfNotPresent",
            "configMap": "cinder-config-7a10a2ae",
            "files": [
              "cinder.conf",
              "logging.ini",
              "policy.yaml"
            ],
            "keystone": true,
            "connectionHash": "8099c6eb6b603c7c",
            "transportHash": "4d5b115d8724ad78",
            "serviceUserHash": "abbade7231d007eb",
            "brokerPort": 5671,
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
            "configMap": "cinder-config-7a10a2ae",
            "files": [
              "cinder.conf",
              "logging.ini",
              "policy.yaml"
            ],
            "keystone": true,
            "connectionHash": "8099c6eb6b603c7c",
            "transportHash": "4d5b115d8724ad78",
            "serviceUserHash": "abbade7231d007eb",
            "brokerPort": 5671,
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
            "configMap": "cinder-config-7a10a2ae",
            "files": [
              "cinder.conf",
              "logging.ini",
              "policy.yaml"
            ],
            "keystone": true,
            "connectionHash": "8099c6eb6b603c7c",
            "transportHash": "4d5b115d8724ad78",
            "serviceUserHash": "abbade7231d007eb",
            "brokerPort": 5671,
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
      statehook.dev/spec-hash: 125d1229
    labels:
      app.kubernetes.io/component: config-check
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: 73f2cbed-e7e3-0f42-edaa-1d9de7ff748c
      statehook.dev/cinder: cinder
    name: cinder-config-check
    namespace: demo
  spec:
    backoffLimit: 0
    template:
      metadata:
        annotations:
          cinder.c5c3.io/authtoken-hash: ""
          cinder.c5c3.io/db-connection-hash: ""
          cinder.c5c3.io/transport-url-hash: ""
        labels:
          app.kubernetes.io/component: config-check
          app.kubernetes.io/instance: cinder
          app.kubernetes.io/managed-by: statehook
          app.kubernetes.io/name: cinder
      spec:
        automountServiceAccountToken: false
        containers:
        - command:
          - python3
          - -c
          - |
            # Fails, and names them, if the image does not know some of the options in the first argument.
            import collections, json, sys
            from importlib import metadata

            from oslo_config import cfg

            known = collections.defaultdict(set)

            def learn(section, option):
                known[section.lower()].add(option.dest)
                for former in option.deprecated_opts:
                    known[(former.group or section).lower()].add((former.name or option.dest).replace("-", "_"))

            def learn_from(entry_point):
                for group, options in entry_point.load()():
                    section = group.name if isinstance(group, cfg.OptGroup) else group or "DEFAULT"
                    for option in options:
                        learn(section, option)

            for entry_point in metadata.entry_points(group="oslo.config.opts"):
                try:
                    learn_from(entry_point)
                except Exception as error:
                    # Another library's list may need a module that the image lacks. Without Cinder's, there is no answer.
                    if entry_point.name == "cinder":
                        raise
                    print("Cannot list the options of", entry_point.name, error)

            # A section that logs in at Keystone also takes the options of its way to log in.
            from keystoneauth1 import loading

            for section in [name for name, options in known.items() if "auth_type" in options or name == "service_user"]:
                for option in loading.get_auth_common_conf_options():
                    learn(section, option)
                for plugin in loading.get_available_plugin_loaders().values():
                    for option in loading.get_auth_plugin_conf_options(plugin):
                        learn(section, option)

            unknown = []
            for section, options in sorted(json.loads(sys.argv[1]).items()):
                # A section that no library has can only be a backend's.
                allowed = known.get(section.lower(), known["backend_defaults"])
                unknown += ["[%s] %s" % (section, option) for option in options if option not in allowed]

            if unknown:
                print("Unknown:", *unknown, sep="\n")
                while len(", ".join(unknown)) > 3000:
                    unknown.pop()
                with open("/dev/termination-log", "w") as file:
                    file.write(", ".join(unknown))
                sys.exit(1)
          - |-
            {
              "DEFAULT": [
                "quota_volumes"
              ]
            }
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
          - name: OS_KEYSTONE_AUTHTOKEN__PASSWORD
            valueFrom:
              secretKeyRef:
                key: password
                name: cinder-authtoken
          - name: OS_SERVICE_USER__PASSWORD
            valueFrom:
              secretKeyRef:
                key: password
                name: cinder-authtoken
          - name: OS_NOVA__PASSWORD
            valueFrom:
              secretKeyRef:
                key: password
                name: cinder-authtoken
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
            - key: logging.ini
              path: logging.ini
            - key: policy.yaml
              path: policy.yaml
            name: cinder-config-7a10a2ae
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
  kind: Job
  metadata:
    annotations:
      statehook.dev/spec-hash: 4f00d699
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
          cinder.c5c3.io/authtoken-hash: abbade7231d007eb
          cinder.c5c3.io/db-connection-hash: 8099c6eb6b603c7c
          cinder.c5c3.io/release: "2025.1"
          cinder.c5c3.io/transport-url-hash: 4d5b115d8724ad78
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
          - name: OS_KEYSTONE_AUTHTOKEN__PASSWORD
            valueFrom:
              secretKeyRef:
                key: password
                name: cinder-authtoken
          - name: OS_SERVICE_USER__PASSWORD
            valueFrom:
              secretKeyRef:
                key: password
                name: cinder-authtoken
          - name: OS_NOVA__PASSWORD
            valueFrom:
              secretKeyRef:
                key: password
                name: cinder-authtoken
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
            - key: logging.ini
              path: logging.ini
            - key: policy.yaml
              path: policy.yaml
            name: cinder-config-7a10a2ae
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
      statehook.dev/spec-hash: 72a15726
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
              cinder.c5c3.io/authtoken-hash: abbade7231d007eb
              cinder.c5c3.io/db-connection-hash: 8099c6eb6b603c7c
              cinder.c5c3.io/transport-url-hash: 4d5b115d8724ad78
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
              - name: OS_KEYSTONE_AUTHTOKEN__PASSWORD
                valueFrom:
                  secretKeyRef:
                    key: password
                    name: cinder-authtoken
              - name: OS_SERVICE_USER__PASSWORD
                valueFrom:
                  secretKeyRef:
                    key: password
                    name: cinder-authtoken
              - name: OS_NOVA__PASSWORD
                valueFrom:
                  secretKeyRef:
                    key: password
                    name: cinder-authtoken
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
                - key: logging.ini
                  path: logging.ini
                - key: policy.yaml
                  path: policy.yaml
                name: cinder-config-7a10a2ae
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
      statehook.dev/rollout: b5d677d6
      statehook.dev/spec-hash: b878b674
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
    replicas: 2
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
          cinder.c5c3.io/authtoken-hash: abbade7231d007eb
          cinder.c5c3.io/db-connection-hash: 8099c6eb6b603c7c
          cinder.c5c3.io/transport-url-hash: 4d5b115d8724ad78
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
          - --mount
          - /volume=cinder.wsgi.api:application
          - --manage-script-name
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
          - name: OS_KEYSTONE_AUTHTOKEN__PASSWORD
            valueFrom:
              secretKeyRef:
                key: password
                name: cinder-authtoken
          - name: OS_SERVICE_USER__PASSWORD
            valueFrom:
              secretKeyRef:
                key: password
                name: cinder-authtoken
          - name: OS_NOVA__PASSWORD
            valueFrom:
              secretKeyRef:
                key: password
                name: cinder-authtoken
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
            - key: logging.ini
              path: logging.ini
            - key: policy.yaml
              path: policy.yaml
            name: cinder-config-7a10a2ae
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
      statehook.dev/rollout: 1632beb5
      statehook.dev/spec-hash: 05a56ee9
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
          cinder.c5c3.io/authtoken-hash: abbade7231d007eb
          cinder.c5c3.io/db-connection-hash: 8099c6eb6b603c7c
          cinder.c5c3.io/installed-release: "2025.1"
          cinder.c5c3.io/transport-url-hash: 4d5b115d8724ad78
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
          - name: OS_KEYSTONE_AUTHTOKEN__PASSWORD
            valueFrom:
              secretKeyRef:
                key: password
                name: cinder-authtoken
          - name: OS_SERVICE_USER__PASSWORD
            valueFrom:
              secretKeyRef:
                key: password
                name: cinder-authtoken
          - name: OS_NOVA__PASSWORD
            valueFrom:
              secretKeyRef:
                key: password
                name: cinder-authtoken
          - name: CINDER_AMQP_PORT
            value: "5671"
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
            - key: logging.ini
              path: logging.ini
            - key: policy.yaml
              path: policy.yaml
            name: cinder-config-7a10a2ae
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
            name: cinder-config-7a10a2ae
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
    minAvailable: 1
    selector:
      matchExpressions:
      - key: batch.kubernetes.io/job-name
        operator: DoesNotExist
      matchLabels:
        app.kubernetes.io/component: api
        app.kubernetes.io/instance: cinder
        app.kubernetes.io/name: cinder
- apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata:
    annotations:
      statehook.dev/spec-hash: 7b843dbe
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
    maxReplicas: 5
    metrics:
    - resource:
        name: memory
        target:
          averageUtilization: 90
          type: Utilization
      type: Resource
    - resource:
        name: cpu
        target:
          averageUtilization: 80
          type: Utilization
      type: Resource
    minReplicas: 2
    scaleTargetRef:
      apiVersion: apps/v1
      kind: Deployment
      name: cinder
- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata:
    annotations:
      statehook.dev/spec-hash: 37ae9cba
    labels:
      app.kubernetes.io/component: config
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: 73f2cbed-e7e3-0f42-edaa-1d9de7ff748c
      statehook.dev/cinder: cinder
    name: cinder
    namespace: demo
  spec:
    egress:
    - ports:
      - port: 53
        protocol: TCP
      - port: 2049
        protocol: TCP
      - port: 3306
        protocol: TCP
      - port: 5000
        protocol: TCP
      - port: 5671
        protocol: TCP
      - port: 9292
        protocol: TCP
      - port: 9311
        protocol: TCP
      - port: 11211
        protocol: TCP
      - port: 53
        protocol: UDP
    - ports:
      - port: 3300
        protocol: TCP
      - port: 6789
        protocol: TCP
      - endPort: 7300
        port: 6800
        protocol: TCP
      to:
      - ipBlock:
          cidr: 10.244.0.0/16
    ingress:
    - from:
      - namespaceSelector:
          matchLabels:
            kubernetes.io/metadata.name: demo
      - namespaceSelector:
          matchLabels:
            kubernetes.io/metadata.name: gateways
      ports:
      - port: 8776
        protocol: TCP
    podSelector:
      matchLabels:
        app.kubernetes.io/instance: cinder
        app.kubernetes.io/name: cinder
    policyTypes:
    - Ingress
    - Egress
- apiVersion: gateway.networking.k8s.io/v1
  kind: HTTPRoute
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
    hostnames:
    - volumes.example.com
    parentRefs:
    - group: gateway.networking.k8s.io
      kind: Gateway
      name: public
      namespace: gateways
    rules:
    - backendRefs:
      - group: ""
        kind: Service
        name: cinder
        port: 8776
        weight: 1
      filters:
      - requestHeaderModifier:
          set:
          - name: X-Forwarded-Proto
            value: https
        type: RequestHeaderModifier
      matches:
      - path:
          type: PathPrefix
          value: /volume
- apiVersion: k8s.mariadb.com/v1alpha1
  kind: Database
  metadata:
    labels:
      app.kubernetes.io/component: config
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: 73f2cbed-e7e3-0f42-edaa-1d9de7ff748c
      statehook.dev/cinder: cinder
    name: cinder
    namespace: demo
  spec:
    characterSet: utf8
    cleanupPolicy: Skip
    collate: utf8_general_ci
    mariaDbRef:
      name: mariadb
    name: cinder
- apiVersion: k8s.mariadb.com/v1alpha1
  kind: User
  metadata:
    labels:
      app.kubernetes.io/component: config
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: 73f2cbed-e7e3-0f42-edaa-1d9de7ff748c
      statehook.dev/cinder: cinder
    name: cinder
    namespace: demo
  spec:
    mariaDbRef:
      name: mariadb
    maxUserConnections: 34
    passwordSecretKeyRef:
      key: password
      name: cinder-db-connection
- apiVersion: k8s.mariadb.com/v1alpha1
  kind: Grant
  metadata:
    labels:
      app.kubernetes.io/component: config
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: 73f2cbed-e7e3-0f42-edaa-1d9de7ff748c
      statehook.dev/cinder: cinder
    name: cinder
    namespace: demo
  spec:
    database: cinder
    mariaDbRef:
      name: mariadb
    privileges:
    - ALL PRIVILEGES
    username: cinder
status:
  conditions:
  - lastTransitionTime: "2030-01-01T00:00:06Z"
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
  - lastTransitionTime: "2030-01-01T00:00:03Z"
    message: The image knows every option of spec.extraConfig.
    observedGeneration: 1
    reason: AllOptionsKnown
    status: "True"
    type: ExtraConfigKnown
  - lastTransitionTime: "2030-01-01T00:00:05Z"
    message: NetworkPolicy cinder is up to date.
    observedGeneration: 1
    reason: NetworkPolicyReady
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
  - lastTransitionTime: "2030-01-01T00:00:05Z"
    message: HorizontalPodAutoscaler cinder is up to date.
    observedGeneration: 1
    reason: HPAReady
    status: "True"
    type: HPAReady
  - lastTransitionTime: "2030-01-01T00:00:06Z"
    message: Gateway public has accepted the route.
    observedGeneration: 1
    reason: HTTPRouteAccepted
    status: "True"
    type: HTTPRouteReady
  - lastTransitionTime: "2030-01-01T00:00:05Z"
    message: CronJob cinder-db-purge is up to date.
    observedGeneration: 1
    reason: DBPurgeScheduled
    status: "True"
    type: DBPurgeReady
  endpoint: https://volumes.example.com/volume/
  installedRelease: "2025.1"
  observedGeneration: 1
  volumeServices:
  - backend: ceph
    host: cinder@ceph
