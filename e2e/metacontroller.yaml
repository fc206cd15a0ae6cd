# Metacontroller as docs/install.md asks for it. Its only role is the one that the chart binds.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: metacontroller
  namespace: metacontroller
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: metacontroller
  namespace: metacontroller
spec:
  replicas: 1
  # Without leader election, two must never run at once.
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: metacontroller
  template:
    metadata:
      labels:
        app.kubernetes.io/name: metacontroller
    spec:
      serviceAccountName: metacontroller
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: metacontroller
          image: localhost/metacontroller:e2e
          command: [/metacontroller]
          args:
            - --apply-strategy=dynamic-apply
            - --client-go-qps=100
            - --client-go-burst=200
            - --workers=5
            - --discovery-interval=5s
          env:
            - {name: GOGC, value: "15"}
          readinessProbe:
            httpGet: {path: /readyz, port: 8081}
            periodSeconds: 2
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
