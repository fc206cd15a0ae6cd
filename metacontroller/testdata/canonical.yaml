children:
- apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    labels:
      controller-uid: b5be4eac-a02b-4fdd-71c0-1296869accfd
      statehook.dev/widget: w
    name: data
    namespace: ns
    ownerReferences: []
  spec:
    resources:
      requests:
        storage: 1Gi
- apiVersion: v1
  data:
    password: Zmlyc3QtcGFzc3dvcmQ=
  kind: Secret
  metadata:
    labels:
      controller-uid: b5be4eac-a02b-4fdd-71c0-1296869accfd
      statehook.dev/widget: w
    name: login
    namespace: ns
- apiVersion: v1
  kind: Service
  metadata:
    labels:
      controller-uid: b5be4eac-a02b-4fdd-71c0-1296869accfd
      statehook.dev/widget: w
    name: s
    namespace: ns
  spec:
    ports:
    - port: 80
- apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      controller-uid: b5be4eac-a02b-4fdd-71c0-1296869accfd
      statehook.dev/widget: w
    name: rights
    namespace: ns
- apiVersion: v1
  kind: Pod
  metadata:
    labels:
      controller-uid: b5be4eac-a02b-4fdd-71c0-1296869accfd
      statehook.dev/widget: w
    name: p
    namespace: ns
  spec:
    containers:
    - name: main
    volumes:
    - emptyDir: {}
      name: scratch
status:
  conditions:
  - lastTransitionTime: "2030-01-01T00:00:01Z"
    message: Everything that the spec asks for is in place.
    observedGeneration: 1
    reason: AllReady
    status: "True"
    type: Ready
  - lastTransitionTime: "2030-01-01T00:00:01Z"
    message: Done.
    observedGeneration: 1
    reason: Done
    status: "True"
    type: Done
  observedGeneration: 1
