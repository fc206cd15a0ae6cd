relatedResources:
- apiVersion: v1
  names:
  - kube-system
  - ns
  resource: namespaces
- apiVersion: v1
  labelSelector:
    matchExpressions:
    - key: controller-uid
      operator: NotIn
      values:
      - u
    matchLabels:
      statehook.dev/widget: w
  namespace: ns
  resource: persistentvolumeclaims
- apiVersion: v1
  labelSelector:
    matchExpressions:
    - key: controller-uid
      operator: NotIn
      values:
      - u
    matchLabels:
      statehook.dev/widget: w
  namespace: ns
  resource: secrets
- apiVersion: v1
  labelSelector:
    matchExpressions:
    - key: controller-uid
      operator: NotIn
      values:
      - u
    matchLabels:
      statehook.dev/widget: w
  namespace: ns
  resource: configmaps
- apiVersion: v1
  labelSelector:
    matchExpressions:
    - key: controller-uid
      operator: NotIn
      values:
      - u
    matchLabels:
      statehook.dev/widget: w
  namespace: ns
  resource: services
- apiVersion: rbac.authorization.k8s.io/v1
  labelSelector:
    matchExpressions:
    - key: controller-uid
      operator: NotIn
      values:
      - u
    matchLabels:
      statehook.dev/widget: w
  namespace: ns
  resource: roles
- apiVersion: rbac.authorization.k8s.io/v1
  labelSelector:
    matchExpressions:
    - key: controller-uid
      operator: NotIn
      values:
      - u
    matchLabels:
      statehook.dev/widget: w
  namespace: ns
  resource: rolebindings
- apiVersion: v1
  labelSelector:
    matchExpressions:
    - key: controller-uid
      operator: NotIn
      values:
      - u
    matchLabels:
      statehook.dev/widget: w
  namespace: ns
  resource: pods
- apiVersion: v1
  names:
  - login
  namespace: ns
  resource: secrets
- apiVersion: rbac.authorization.k8s.io/v1
  names:
  - rights
  namespace: ns
  resource: roles
- apiVersion: v1
  labelSelector:
    matchLabels:
      reads: w
  namespace: ns
  resource: pods
