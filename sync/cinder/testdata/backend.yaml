children:
- apiVersion: v1
  data:
    backend.conf: W25mcy1hXQpiYWNrZW5kX2hvc3QgPSBjaW5kZXIKbmFzX3NlY3VyZV9maWxlX29wZXJhdGlvbnMgPSB0cnVlCm5hc19zZWN1cmVfZmlsZV9wZXJtaXNzaW9ucyA9IHRydWUKbmZzX21vdW50X29wdGlvbnMgPSBuZnN2ZXJzPTQuMSxzb2Z0LHRpbWVvPTMwLHJldHJhbnM9MgpuZnNfbW91bnRfcG9pbnRfYmFzZSA9IC92YXIvbGliL2NpbmRlci9tbnQKbmZzX3Fjb3cyX3ZvbHVtZXMgPSBmYWxzZQpuZnNfc2hhcmVzX2NvbmZpZyA9IC9ldGMvY2luZGVyL2JhY2tlbmRzLmNvbmYuZC9uZnMtYS5zaGFyZXMKbmZzX3NuYXBzaG90X3N1cHBvcnQgPSBmYWxzZQpuZnNfc3BhcnNlZF92b2x1bWVzID0gdHJ1ZQp2b2x1bWVfYmFja2VuZF9uYW1lID0gbmZzLWEKdm9sdW1lX2RyaXZlciA9IGNpbmRlci52b2x1bWUuZHJpdmVycy5uZnMuTmZzRHJpdmVyCg==
    shares: bmZzLXNlcnZlci5kZW1vLnN2Yy5jbHVzdGVyLmxvY2FsOi92b2x1bWVzCg==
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
      statehook.dev/version-of: cinder-backend-nfs-a
    name: cinder-backend-nfs-a-501044f5
    namespace: demo
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    annotations:
      statehook.dev/spec-hash: bfa912e9
    labels:
      app.kubernetes.io/component: volume-nfs-a
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: e049415c-4f60-a7d8-7ea4-8df354de75a4
      statehook.dev/cinderbackend: nfs-a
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
          cinder.c5c3.io/db-connection-hash: 6800d3aab0d3f417
          cinder.c5c3.io/installed-release: "2025.1"
          cinder.c5c3.io/transport-url-hash: 8d03305d0bbb459a
        labels:
          app.kubernetes.io/component: volume-nfs-a
          app.kubernetes.io/instance: cinder
          app.kubernetes.io/managed-by: statehook
          app.kubernetes.io/name: cinder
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
          - mountPath: /etc/cinder/backends.conf.d
            name: backend-config
            readOnly: true
          - mountPath: /etc/cinder/volume.conf.d
            name: volume-config
            readOnly: true
          - mountPath: /var/lib/cinder/mnt/b4b9ceea2ba7a8049232075e4b6d7395
            name: export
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
        - name: backend-config
          secret:
            items:
            - key: backend.conf
              path: backend.conf
            - key: shares
              path: nfs-a.shares
            secretName: cinder-backend-nfs-a-501044f5
        - name: volume-config
          secret:
            items:
            - key: volume.conf
              path: volume.conf
            secretName: cinder-backend-nfs-a-501044f5
        - csi:
            driver: nfs.csi.k8s.io
            volumeAttributes:
              mountOptions: nfsvers=4.1,soft,timeo=30,retrans=2
              server: nfs-server.demo.svc.cluster.local
              share: /volumes
          name: export
status:
  conditions:
  - lastTransitionTime: "2030-01-01T00:00:04Z"
    message: Everything that the spec asks for is in place.
    observedGeneration: 1
    reason: AllReady
    status: "True"
    type: Ready
  - lastTransitionTime: "2030-01-01T00:00:03Z"
    message: The backend's configuration is in Secret cinder-backend-nfs-a-501044f5.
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
  observedGeneration: 1
