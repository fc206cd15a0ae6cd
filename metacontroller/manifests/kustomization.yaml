# The Helm chart's installation, for `kubectl apply -k`. It needs the Secret of docs/install.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - crds.yaml
  - rbac.yaml
  - service.yaml
  - deployment.yaml
  - pdb.yaml
  - networkpolicy.yaml
  - controllers.yaml
configurations:
  - image-fields.yaml
