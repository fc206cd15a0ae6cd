children:
- apiVersion: v1
  data:
    backup.conf: W0RFRkFVTFRdCmJhY2t1cF9jZXBoX2NvbmYgPSAvZXRjL2NlcGgvY2VwaC5jb25mCmJhY2t1cF9jZXBoX3Bvb2wgPSBiYWNrdXBzCmJhY2t1cF9jZXBoX3VzZXIgPSBjaW5kZXItYmFja3VwCmJhY2t1cF9kcml2ZXIgPSBjaW5kZXIuYmFja3VwLmRyaXZlcnMuY2VwaC5DZXBoQmFja3VwRHJpdmVyCmJhY2t1cF91c2Vfc2FtZV9ob3N0ID0gZmFsc2UKaG9zdCA9IGNpbmRlci1iYWNrdXAK
    ceph.conf: W2dsb2JhbF0KYWRtaW5fc29ja2V0ID0gL3RtcC8kY2x1c3Rlci0kbmFtZS4kcGlkLiRjY3RpZC5hc29rCmtleXJpbmcgPSAvZXRjL2NlcGgvY2VwaC5jbGllbnQuY2luZGVyLWJhY2t1cC5rZXlyaW5nCmxvZ19maWxlID0gL2Rldi9udWxsCm1vbl9ob3N0ID0gY2VwaC5kZW1vLnN2Ywo=
    keyring: W2NsaWVudC5jaW5kZXItYmFja3VwXQoJa2V5ID0gVW1Wd2JHRmpaU0IzYVhSb0lIUm9aU0JyWlhrZ2IyWWdRMlZ3YUE9PQo=
    keyring.ceph: W2NsaWVudC5jaW5kZXJdCglrZXkgPSBVbVZ3YkdGalpTQjNhWFJvSUhSb1pTQnJaWGtnYjJZZ1EyVndhQT09Cg==
    store.json: ewogICJjaW5kZXIiOiAiY2luZGVyIiwKICAiYmFja2VuZCI6ICJjZXBoIiwKICAibG9jYXRpb24iOiAiYmFja3VwcyIsCiAgInJiZCI6IHsKICAgICJwb29sIjogImJhY2t1cHMiLAogICAgInVzZXIiOiAiY2luZGVyLWJhY2t1cCIsCiAgICAibW9uaXRvcnMiOiBbCiAgICAgICJjZXBoLmRlbW8uc3ZjIgogICAgXSwKICAgICJuZXR3b3JrcyI6IFsKICAgICAgIjEwLjI0NC4wLjAvMTYiCiAgICBdLAogICAgImNsdXN0ZXJOYW1lIjogImNlcGgiLAogICAgImtleVNlY3JldFJlZiI6IHsKICAgICAgIm5hbWUiOiAiY2luZGVyLWxvZ2lucyIKICAgIH0KICB9LAogICJjZXBoRmlsZXMiOiB7CiAgICAiY2VwaC5jbGllbnQuY2luZGVyLWJhY2t1cC5rZXlyaW5nIjogImtleXJpbmciLAogICAgImNlcGguY2xpZW50LmNpbmRlci5rZXlyaW5nIjogImtleXJpbmcuY2VwaCIsCiAgICAiY2VwaC5jb25mIjogImNlcGguY29uZiIKICB9Cn0=
  immutable: true
  kind: Secret
  metadata:
    annotations:
      statehook.dev/revision: "1"
    labels:
      app.kubernetes.io/component: backup
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: 9e87ba9d-04a2-18d4-5c33-b8f3d7e8d759
      statehook.dev/cinderbackupbackend: ceph
      statehook.dev/satellite: backup
      statehook.dev/version-of: cinder-backup-ceph
    name: cinder-backup-ceph-42637c5e
    namespace: demo
- apiVersion: v1
  data:
    backend: ceph
  kind: ConfigMap
  metadata:
    labels:
      app.kubernetes.io/component: backup
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: 9e87ba9d-04a2-18d4-5c33-b8f3d7e8d759
      statehook.dev/cinderbackupbackend: ceph
    name: cinder-backup
    namespace: demo
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      cinder.c5c3.io/installed-release: "2025.1"
      statehook.dev/ceph-networks: 10.244.0.0/16
      statehook.dev/rollout: 3b1361d4
      statehook.dev/spec-hash: "59848687"
    labels:
      app.kubernetes.io/component: backup
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: 9e87ba9d-04a2-18d4-5c33-b8f3d7e8d759
      statehook.dev/cinderbackupbackend: ceph
      statehook.dev/satellite: backup
    name: cinder-backup
    namespace: demo
  spec:
    replicas: 1
    selector:
      matchLabels:
        app.kubernetes.io/component: backup
        app.kubernetes.io/instance: cinder
        app.kubernetes.io/name: cinder
    strategy:
      type: Recreate
    template:
      metadata:
        annotations:
          cinder.c5c3.io/authtoken-hash: abbade7231d007eb
          cinder.c5c3.io/db-connection-hash: 8099c6eb6b603c7c
          cinder.c5c3.io/installed-release: "2025.1"
          cinder.c5c3.io/transport-url-hash: 4d5b115d8724ad78
        labels:
          app.kubernetes.io/component: backup
          app.kubernetes.io/instance: cinder
          app.kubernetes.io/managed-by: statehook
          app.kubernetes.io/name: cinder
          statehook.dev/satellite: backup
      spec:
        automountServiceAccountToken: false
        containers:
        - command:
          - sh
          - -c
          - |
            # Runs the arguments with a stand-in for sudo that grants nothing. Cinder calls "sudo cinder-rootwrap CONFIG COMMAND"
            # even for files of its own user, as when it converts an image or copies a volume.
            set -e
            mkdir -p /tmp/bin
            printf '%s\n' '#!/bin/sh' 'shift 2' 'exec "$$@"' >/tmp/bin/sudo
            chmod +x /tmp/bin/sudo
            PATH=/tmp/bin:$$PATH exec "$$@"
          - sh
          - cinder-backup
          - --config-dir
          - /etc/cinder/cinder.conf.d
          - --config-dir
          - /etc/cinder/backup.conf.d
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
          - name: MALLOC_ARENA_MAX
            value: "2"
          - name: OS_DEFAULT__BACKUP_DRIVER_STATS_POLLING_INTERVAL
            value: "10"
          - name: OS_DEFAULT__PERIODIC_INTERVAL
            value: "1"
          - name: OS_DEFAULT__PERIODIC_FUZZY_DELAY
            value: "0"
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
              - sh
              - -c
              - /var/lib/openstack/bin/cinder-amqp-ready && exec python3 -c "$@"
              - sh
              - |
                import os, sys, time, urllib.parse

                def connect():
                    import pymysql
                    url = urllib.parse.urlsplit(os.environ["OS_DATABASE__CONNECTION"])
                    ssl = {k[4:]: v != "false" and v for k, v in urllib.parse.parse_qsl(url.query) if k.startswith("ssl_")}
                    return pymysql.connect(
                        host=url.hostname, port=url.port, database=url.path[1:], ssl=ssl, autocommit=True, connect_timeout=4,
                        user=urllib.parse.unquote(url.username), password=urllib.parse.unquote(url.password)).cursor()

                # A service whose driver is dead stays on the broker, but stops counting up its reports.
                host, note = sys.argv[1], "/tmp/heartbeat"
                seen, rose = open(note).read().split() if os.path.exists(note) else ("", 0)
                if time.time() - float(rose) > 30:
                    cursor = connect()
                    cursor.execute("SELECT coalesce(sum(report_count), 0) FROM services WHERE NOT deleted AND host = %s", [host])
                    count = str(cursor.fetchone()[0])
                    cursor.connection.close()
                    if count != seen:
                        rose = time.time() if seen else 0
                        with open(note + ".new", "w") as file:
                            print(count, rose, file=file)
                        os.rename(note + ".new", note)
                if time.time() - float(rose) > 60:
                    sys.exit(host + " has sent no heartbeat for a minute, or none yet. Its log says whether its driver has failed.")
              - cinder-backup
            failureThreshold: 2
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            limits:
              memory: 2Gi
            requests:
              cpu: 70m
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsNonRoot: true
          startupProbe:
            exec:
              command:
              - sh
              - -c
              - /var/lib/openstack/bin/cinder-amqp-ready && exec python3 -c "$@"
              - sh
              - |
                import os, sys, time, urllib.parse

                def connect():
                    import pymysql
                    url = urllib.parse.urlsplit(os.environ["OS_DATABASE__CONNECTION"])
                    ssl = {k[4:]: v != "false" and v for k, v in urllib.parse.parse_qsl(url.query) if k.startswith("ssl_")}
                    return pymysql.connect(
                        host=url.hostname, port=url.port, database=url.path[1:], ssl=ssl, autocommit=True, connect_timeout=4,
                        user=urllib.parse.unquote(url.username), password=urllib.parse.unquote(url.password)).cursor()

                # A service whose driver is dead stays on the broker, but stops counting up its reports.
                host, note = sys.argv[1], "/tmp/heartbeat"
                seen, rose = open(note).read().split() if os.path.exists(note) else ("", 0)
                if time.time() - float(rose) > 30:
                    cursor = connect()
                    cursor.execute("SELECT coalesce(sum(report_count), 0) FROM services WHERE NOT deleted AND host = %s", [host])
                    count = str(cursor.fetchone()[0])
                    cursor.connection.close()
                    if count != seen:
                        rose = time.time() if seen else 0
                        with open(note + ".new", "w") as file:
                            print(count, rose, file=file)
                        os.rename(note + ".new", note)
                if time.time() - float(rose) > 60:
                    sys.exit(host + " has sent no heartbeat for a minute, or none yet. Its log says whether its driver has failed.")
              - cinder-backup
            failureThreshold: 36
            periodSeconds: 5
            timeoutSeconds: 5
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
          - mountPath: /etc/cinder/backup.conf.d
            name: backup-config
            readOnly: true
          - mountPath: /etc/ceph
            name: ceph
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
        - name: backup-config
          secret:
            items:
            - key: backup.conf
              path: backup.conf
            secretName: cinder-backup-ceph-42637c5e
        - name: ceph
          secret:
            items:
            - key: keyring
              path: ceph.client.cinder-backup.keyring
            - key: keyring.ceph
              path: ceph.client.cinder.keyring
            - key: ceph.conf
              path: ceph.conf
            secretName: cinder-backup-ceph-42637c5e
status:
  conditions:
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: Everything that the spec asks for is in place.
    observedGeneration: 1
    reason: AllReady
    status: "True"
    type: Ready
  - lastTransitionTime: "2030-01-01T00:00:02Z"
    message: The key is in place.
    observedGeneration: 1
    reason: CredentialsAvailable
    status: "True"
    type: CredentialsReady
  - lastTransitionTime: "2030-01-01T00:00:03Z"
    message: The backend's configuration is in Secret cinder-backup-ceph-42637c5e.
    observedGeneration: 1
    reason: ConfigProjected
    status: "True"
    type: ConfigProjected
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: Deployment cinder-backup is up to date and ready.
    observedGeneration: 1
    reason: BackupServiceReady
    status: "True"
    type: BackupServiceReady
  location: backups
  observedGeneration: 1
