# Cinder's database and its Secret, cinder-mysql. The test fills in each ${VARIABLE}.
apiVersion: statehook.dev/v1alpha1
kind: Database
metadata: {name: cinder}
spec:
  name: cinder
  serverRef: {name: "${NAMESPACE}"}
  # The server goes with the namespace, so a drop could never finish.
  deletionPolicy: Retain
