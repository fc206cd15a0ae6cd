# Stand-ins for the CRDs of mariadb-operator. They have its names, and check no field.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: databases.k8s.mariadb.com}
spec:
  group: k8s.mariadb.com
  names: {kind: Database, plural: databases}
  scope: Namespaced
  versions:
    - {name: v1alpha1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: users.k8s.mariadb.com}
spec:
  group: k8s.mariadb.com
  names: {kind: User, plural: users}
  scope: Namespaced
  versions:
    - {name: v1alpha1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: grants.k8s.mariadb.com}
spec:
  group: k8s.mariadb.com
  names: {kind: Grant, plural: grants}
  scope: Namespaced
  versions:
    - {name: v1alpha1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
