children:
- apiVersion: v1
  data:
    backup.conf: W0RFRkFVTFRdCmJhY2t1cF9jb21wcmVzc2lvbl9hbGdvcml0aG0gPSB6bGliCmJhY2t1cF9kcml2ZXIgPSBjaW5kZXIuYmFja3VwLmRyaXZlcnMubmZzLk5GU0JhY2t1cERyaXZlcgpiYWNrdXBfZmlsZV9zaXplID0gNTI0Mjg4MDAKYmFja3VwX21vdW50X29wdGlvbnMgPSBuZnN2ZXJzPTQuMSxzb2Z0LHRpbWVvPTMwLHJldHJhbnM9MgpiYWNrdXBfbW91bnRfcG9pbnRfYmFzZSA9IC92YXIvbGliL2NpbmRlci9iYWNrdXBfbW91bnQKYmFja3VwX3NoYXJlID0gbmZzLXNlcnZlci5kZW1vLnN2Yy5jbHVzdGVyLmxvY2FsOi9iYWNrdXBzCmJhY2t1cF91c2Vfc2FtZV9ob3N0ID0gZmFsc2UKaG9zdCA9IGNpbmRlci1iYWNrdXAK
    store.json: ewogICJjaW5kZXIiOiAiY2luZGVyIiwKICAiYmFja2VuZCI6ICJiYWNrdXBzIiwKICAibG9jYXRpb24iOiAibmZzLXNlcnZlci5kZW1vLnN2Yy5jbHVzdGVyLmxvY2FsOi9iYWNrdXBzIiwKICAiZXhwb3J0cyI6IHsKICAgICIvdmFyL2xpYi9jaW5kZXIvYmFja3VwX21vdW50L2Q1NmIyZGU3NmMyNjllM2NkMWQ5ZjdkOGFmMThjMDMyIjogewogICAgICAic2VydmVyIjogIm5mcy1zZXJ2ZXIuZGVtby5zdmMuY2x1c3Rlci5sb2NhbCIsCiAgICAgICJwYXRoIjogIi9iYWNrdXBzIiwKICAgICAgIm1vdW50T3B0aW9ucyI6ICJuZnN2ZXJzPTQuMSxzb2Z0LHRpbWVvPTMwLHJldHJhbnM9MiIKICAgIH0sCiAgICAiL3Zhci9saWIvY2luZGVyL21udC9iNGI5Y2VlYTJiYTdhODA0OTIzMjA3NWU0YjZkNzM5NSI6IHsKICAgICAgInNlcnZlciI6ICJuZnMtc2VydmVyLmRlbW8uc3ZjLmNsdXN0ZXIubG9jYWwiLAogICAgICAicGF0aCI6ICIvdm9sdW1lcyIsCiAgICAgICJtb3VudE9wdGlvbnMiOiAibmZzdmVycz00LjEsc29mdCx0aW1lbz0zMCxyZXRyYW5zPTIiCiAgICB9CiAgfQp9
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
      controller-uid: af2ce7d5-4062-9da1-e546-3ad593968cb0
      statehook.dev/cinderbackupbackend: backups
      statehook.dev/satellite: backup
      statehook.dev/version-of: cinder-backup-backups
    name: cinder-backup-backups-a8e0271d
    namespace: demo
- apiVersion: v1
  data:
    backend: backups
  kind: ConfigMap
  metadata:
    labels:
      app.kubernetes.io/component: backup
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: af2ce7d5-4062-9da1-e546-3ad593968cb0
      statehook.dev/cinderbackupbackend: backups
    name: cinder-backup
    namespace: demo
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      cinder.c5c3.io/installed-release: "2025.1"
      statehook.dev/rollout: 45a92727
      statehook.dev/spec-hash: 56760eee
    labels:
      app.kubernetes.io/component: backup
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: af2ce7d5-4062-9da1-e546-3ad593968cb0
      statehook.dev/cinderbackupbackend: backups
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
          cinder.c5c3.io/db-connection-hash: f24815f00d8c4c35
          cinder.c5c3.io/installed-release: "2025.1"
          cinder.c5c3.io/transport-url-hash: dc1e4a7e9b1cea05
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
          - name: MALLOC_ARENA_MAX
            value: "2"
          - name: OS_DEFAULT__BACKUP_DRIVER_STATS_POLLING_INTERVAL
            value: "10"
          - name: OS_DEFAULT__PERIODIC_INTERVAL
            value: "1"
          - name: OS_DEFAULT__PERIODIC_FUZZY_DELAY
            value: "0"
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
          - mountPath: /var/lib/cinder/backup_mount/d56b2de76c269e3cd1d9f7d8af18c032
            name: export-56163d63
          - mountPath: /var/lib/cinder/mnt/b4b9ceea2ba7a8049232075e4b6d7395
            name: export-1f036225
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
        - name: backup-config
          secret:
            items:
            - key: backup.conf
              path: backup.conf
            secretName: cinder-backup-backups-a8e0271d
        - csi:
            driver: nfs.csi.k8s.io
            volumeAttributes:
              mountOptions: nfsvers=4.1,soft,timeo=30,retrans=2
              server: nfs-server.demo.svc.cluster.local
              share: /backups
          name: export-56163d63
        - csi:
            driver: nfs.csi.k8s.io
            volumeAttributes:
              mountOptions: nfsvers=4.1,soft,timeo=30,retrans=2
              server: nfs-server.demo.svc.cluster.local
              share: /volumes
          name: export-1f036225
status:
  conditions:
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: Everything that the spec asks for is in place.
    observedGeneration: 1
    reason: AllReady
    status: "True"
    type: Ready
  - lastTransitionTime: "2030-01-01T00:00:02Z"
    message: The store needs no key.
    observedGeneration: 1
    reason: CredentialsNotRequired
    status: "True"
    type: CredentialsReady
  - lastTransitionTime: "2030-01-01T00:00:03Z"
    message: The backend's configuration is in Secret cinder-backup-backups-a8e0271d.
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
  location: nfs-server.demo.svc.cluster.local:/backups
  observedGeneration: 1
