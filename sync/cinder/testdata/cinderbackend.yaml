children:
- apiVersion: v1
  data:
    backend.conf: W25mcy1hXQpiYWNrZW5kX2hvc3QgPSBjaW5kZXIKbmFzX3NlY3VyZV9maWxlX29wZXJhdGlvbnMgPSB0cnVlCm5hc19zZWN1cmVfZmlsZV9wZXJtaXNzaW9ucyA9IHRydWUKbmZzX21vdW50X29wdGlvbnMgPSBuZnN2ZXJzPTQuMSxzb2Z0LHRpbWVvPTMwLHJldHJhbnM9MgpuZnNfbW91bnRfcG9pbnRfYmFzZSA9IC92YXIvbGliL2NpbmRlci9tbnQKbmZzX3Fjb3cyX3ZvbHVtZXMgPSBmYWxzZQpuZnNfc2hhcmVzX2NvbmZpZyA9IC9ldGMvY2luZGVyL2JhY2tlbmRzLmNvbmYuZC9uZnMtYS5zaGFyZXMKbmZzX3NuYXBzaG90X3N1cHBvcnQgPSBmYWxzZQpuZnNfc3BhcnNlZF92b2x1bWVzID0gdHJ1ZQp2b2x1bWVfYmFja2VuZF9uYW1lID0gbmZzLWEKdm9sdW1lX2RyaXZlciA9IGNpbmRlci52b2x1bWUuZHJpdmVycy5uZnMuTmZzRHJpdmVyCg==
    shares: bmZzLXNlcnZlci5kZW1vLnN2Yy5jbHVzdGVyLmxvY2FsOi92b2x1bWVzCg==
    store.json: ewogICJjaW5kZXIiOiAiY2luZGVyIiwKICAiYmFja2VuZCI6ICJuZnMtYSIsCiAgImxvY2F0aW9uIjogIm5mcy1zZXJ2ZXIuZGVtby5zdmMuY2x1c3Rlci5sb2NhbDovdm9sdW1lcyIsCiAgImV4cG9ydHMiOiB7CiAgICAiL3Zhci9saWIvY2luZGVyL21udC9iNGI5Y2VlYTJiYTdhODA0OTIzMjA3NWU0YjZkNzM5NSI6IHsKICAgICAgInNlcnZlciI6ICJuZnMtc2VydmVyLmRlbW8uc3ZjLmNsdXN0ZXIubG9jYWwiLAogICAgICAicGF0aCI6ICIvdm9sdW1lcyIsCiAgICAgICJtb3VudE9wdGlvbnMiOiAibmZzdmVycz00LjEsc29mdCx0aW1lbz0zMCxyZXRyYW5zPTIiCiAgICB9CiAgfQp9
    volume.conf: W0RFRkFVTFRdCmVuYWJsZWRfYmFja2VuZHMgPSBuZnMtYQo=
  immutable: true
  kind: Secret
  metadata:
    annotations:
      statehook.dev/revision: "1"
    labels:
      app.kubernetes.io/component: volume-nfs-a
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: e049415c-4f60-a7d8-7ea4-8df354de75a4
      statehook.dev/cinderbackend: nfs-a
      statehook.dev/satellite: volume
      statehook.dev/version-of: cinder-backend-nfs-a
    name: cinder-backend-nfs-a-03bc11cd
    namespace: demo
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      cinder.c5c3.io/installed-release: "2025.1"
      statehook.dev/rollout: 6173bdd4
      statehook.dev/spec-hash: c20c2946
    labels:
      app.kubernetes.io/component: volume-nfs-a
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: e049415c-4f60-a7d8-7ea4-8df354de75a4
      statehook.dev/cinderbackend: nfs-a
      statehook.dev/satellite: volume
    name: cinder-volume-nfs-a
    namespace: demo
  spec:
    replicas: 1
    selector:
      matchLabels:
        app.kubernetes.io/component: volume-nfs-a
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
          app.kubernetes.io/component: volume-nfs-a
          app.kubernetes.io/instance: cinder
          app.kubernetes.io/managed-by: statehook
          app.kubernetes.io/name: cinder
          statehook.dev/satellite: volume
      spec:
        automountServiceAccountToken: false
        containers:
        - command:
          - cinder-volume
          - --config-dir
          - /etc/cinder/cinder.conf.d
          - --config-dir
          - /etc/cinder/backends.conf.d
          - --config-dir
          - /etc/cinder/volume.conf.d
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
              - cinder@nfs-a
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
          - mountPath: /etc/cinder/backends.conf.d
            name: backend-config
            readOnly: true
          - mountPath: /etc/cinder/volume.conf.d
            name: volume-config
            readOnly: true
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
            name: cinder-config-87f630fb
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
        - name: backend-config
          secret:
            items:
            - key: backend.conf
              path: backend.conf
            - key: shares
              path: nfs-a.shares
            secretName: cinder-backend-nfs-a-03bc11cd
        - name: volume-config
          secret:
            items:
            - key: volume.conf
              path: volume.conf
            secretName: cinder-backend-nfs-a-03bc11cd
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
  - lastTransitionTime: "2030-01-01T00:00:01Z"
    message: NFS needs no key.
    observedGeneration: 1
    reason: CredentialsNotRequired
    status: "True"
    type: CredentialsReady
  - lastTransitionTime: "2030-01-01T00:00:03Z"
    message: The backend's configuration is in Secret cinder-backend-nfs-a-03bc11cd.
    observedGeneration: 1
    reason: ConfigProjected
    status: "True"
    type: ConfigProjected
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: Deployment cinder-volume-nfs-a is up to date and ready.
    observedGeneration: 1
    reason: VolumeServiceReady
    status: "True"
    type: VolumeServiceReady
  location: nfs-server.demo.svc.cluster.local:/volumes
  observedGeneration: 1
