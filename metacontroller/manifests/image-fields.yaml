# An `images:` entry, here or in an overlay, also changes the image from which Pods copy the manager.
images:
  - kind: Deployment
    path: spec/template/metadata/annotations/statehook.dev\/operator-image
