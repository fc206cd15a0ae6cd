children:
- apiVersion: v1
  data:
    backend.conf: W2NlcGhdCmJhY2tlbmRfaG9zdCA9IGNpbmRlcgpyYmRfY2VwaF9jb25mID0gL2V0Yy9jZXBoL2NlcGguY29uZgpyYmRfY2x1c3Rlcl9uYW1lID0gY2VwaApyYmRfcG9vbCA9IHZvbHVtZXMKcmJkX3VzZXIgPSBjaW5kZXIKdm9sdW1lX2JhY2tlbmRfbmFtZSA9IGNlcGgKdm9sdW1lX2RyaXZlciA9IGNpbmRlci52b2x1bWUuZHJpdmVycy5yYmQuUkJERHJpdmVyCg==
    ceph.conf: W2dsb2JhbF0KYWRtaW5fc29ja2V0ID0gL3RtcC8kY2x1c3Rlci0kbmFtZS4kcGlkLiRjY3RpZC5hc29rCmtleXJpbmcgPSAvZXRjL2NlcGgvY2VwaC5jbGllbnQuY2luZGVyLmtleXJpbmcKbG9nX2ZpbGUgPSAvZGV2L251bGwKbW9uX2hvc3QgPSBjZXBoLmRlbW8uc3ZjCg==
    keyring: W2NsaWVudC5jaW5kZXJdCglrZXkgPSBVbVZ3YkdGalpTQjNhWFJvSUhSb1pTQnJaWGtnYjJZZ1EyVndhQT09Cg==
    store.json: ewogICJjaW5kZXIiOiAiY2luZGVyIiwKICAiYmFja2VuZCI6ICJjZXBoIiwKICAibG9jYXRpb24iOiAidm9sdW1lcyIsCiAgInJiZCI6IHsKICAgICJwb29sIjogInZvbHVtZXMiLAogICAgInVzZXIiOiAiY2luZGVyIiwKICAgICJtb25pdG9ycyI6IFsKICAgICAgImNlcGguZGVtby5zdmMiCiAgICBdLAogICAgIm5ldHdvcmtzIjogWwogICAgICAiMTAuMjQ0LjAuMC8xNiIKICAgIF0sCiAgICAiY2x1c3Rlck5hbWUiOiAiY2VwaCIsCiAgICAia2V5U2VjcmV0UmVmIjogewogICAgICAibmFtZSI6ICJjaW5kZXItbG9naW5zIgogICAgfQogIH0sCiAgImNlcGhGaWxlcyI6IHsKICAgICJjZXBoLmNsaWVudC5jaW5kZXIua2V5cmluZyI6ICJrZXlyaW5nIiwKICAgICJjZXBoLmNvbmYiOiAiY2VwaC5jb25mIgogIH0KfQ==
    volume.conf: W0RFRkFVTFRdCmVuYWJsZWRfYmFja2VuZHMgPSBjZXBoCg==
  immutable: true
  kind: Secret
  metadata:
    annotations:
      statehook.dev/revision: "1"
    labels:
      app.kubernetes.io/component: volume-ceph
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: ff35f8dd-c7f1-29eb-8897-4468c5c7a006
      statehook.dev/cinderbackend: ceph
      statehook.dev/satellite: volume
      statehook.dev/version-of: cinder-backend-ceph
    name: cinder-backend-ceph-213253f2
    namespace: demo
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      cinder.c5c3.io/installed-release: "2025.1"
      statehook.dev/ceph-networks: 10.244.0.0/16
      statehook.dev/rollout: e5fbcd0c
      statehook.dev/spec-hash: ea0f3e88
    labels:
      app.kubernetes.io/component: volume-ceph
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: ff35f8dd-c7f1-29eb-8897-4468c5c7a006
      statehook.dev/cinderbackend: ceph
      statehook.dev/satellite: volume
    name: cinder-volume-ceph
    namespace: demo
  spec:
    replicas: 1
    selector:
      matchLabels:
        app.kubernetes.io/component: volume-ceph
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
          app.kubernetes.io/component: volume-ceph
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
              - cinder@ceph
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
            name: cinder-config-473ee2db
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
            secretName: cinder-backend-ceph-213253f2
        - name: volume-config
          secret:
            items:
            - key: volume.conf
              path: volume.conf
            secretName: cinder-backend-ceph-213253f2
        - name: ceph
          secret:
            items:
            - key: keyring
              path: ceph.client.cinder.keyring
            - key: ceph.conf
              path: ceph.conf
            secretName: cinder-backend-ceph-213253f2
status:
  conditions:
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: Everything that the spec asks for is in place.
    observedGeneration: 1
    reason: AllReady
    status: "True"
    type: Ready
  - lastTransitionTime: "2030-01-01T00:00:01Z"
    message: The key is in place.
    observedGeneration: 1
    reason: CredentialsAvailable
    status: "True"
    type: CredentialsReady
  - lastTransitionTime: "2030-01-01T00:00:03Z"
    message: The backend's configuration is in Secret cinder-backend-ceph-213253f2.
    observedGeneration: 1
    reason: ConfigProjected
    status: "True"
    type: ConfigProjected
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: Deployment cinder-volume-ceph is up to date and ready.
    observedGeneration: 1
    reason: VolumeServiceReady
    status: "True"
    type: VolumeServiceReady
  location: volumes
  observedGeneration: 1
