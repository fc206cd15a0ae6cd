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
- apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      statehook.dev/spec-hash: 0c8ebc8e
    labels:
      app.kubernetes.io/component: service-remove
      app.kubernetes.io/instance: cinder
      app.kubernetes.io/managed-by: statehook
      app.kubernetes.io/name: cinder
      controller-uid: e049415c-4f60-a7d8-7ea4-8df354de75a4
      statehook.dev/cinderbackend: nfs-a
    name: cinder-nfs-a-service-remove
    namespace: demo
  spec:
    backoffLimit: 4
    template:
      metadata:
        annotations:
          cinder.c5c3.io/db-connection-hash: 6800d3aab0d3f417
          cinder.c5c3.io/transport-url-hash: 8d03305d0bbb459a
        labels:
          app.kubernetes.io/component: service-remove
          app.kubernetes.io/instance: cinder
          app.kubernetes.io/managed-by: statehook
          app.kubernetes.io/name: cinder
      spec:
        automountServiceAccountToken: false
        containers:
        - command:
          - sh
          - -c
          - |
            output=$$("$$@" 2>&1)
            status=$$?
            printf '%s\n' "$$output"
            case "$$status $$output" in
            "2 "*"Host not found"*) exit 0 ;;
            esac
            exit "$$status"
          - sh
          - cinder-manage
          - --config-dir
          - /etc/cinder/cinder.conf.d
          - service
          - remove
          - cinder-volume
          - cinder@nfs-a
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
resyncAfterSeconds: 60
status:
  conditions:
  - lastTransitionTime: "2030-01-01T00:00:06Z"
    message: 'Job cinder-nfs-a-service-remove failed. See why with: kubectl -n demo
      logs job/cinder-nfs-a-service-remove. Delete the Job to run it again. To let
      go and leave the backend in the registry, remove the finalizer metacontroller.io/compositecontroller-statehook-cinderbackends
      with: kubectl -n demo edit cinderbackend nfs-a'
    observedGeneration: 2
    reason: ServiceRemoveJobFailed
    status: "False"
    type: Ready
  - lastTransitionTime: "2030-01-01T00:00:09Z"
    message: 'Job cinder-nfs-a-service-remove failed. See why with: kubectl -n demo
      logs job/cinder-nfs-a-service-remove. Delete the Job to run it again. To let
      go and leave the backend in the registry, remove the finalizer metacontroller.io/compositecontroller-statehook-cinderbackends
      with: kubectl -n demo edit cinderbackend nfs-a'
    observedGeneration: 2
    reason: ServiceRemoveJobFailed
    status: "True"
    type: Stalled
  - lastTransitionTime: "2030-01-01T00:00:06Z"
    message: 'Job cinder-nfs-a-service-remove failed. See why with: kubectl -n demo
      logs job/cinder-nfs-a-service-remove. Delete the Job to run it again. To let
      go and leave the backend in the registry, remove the finalizer metacontroller.io/compositecontroller-statehook-cinderbackends
      with: kubectl -n demo edit cinderbackend nfs-a'
    observedGeneration: 2
    reason: ServiceRemoveJobFailed
    status: "False"
    type: Finalized
  observedGeneration: 2
