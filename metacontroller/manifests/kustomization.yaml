apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds/cinder.openstack.c5c3.io_cinderbackends.yaml
  - crds/cinder.openstack.c5c3.io_cinders.yaml
  - crds/statehook.dev_clusters.yaml
  - crds/statehook.dev_databases.yaml
  - controllers.yaml
