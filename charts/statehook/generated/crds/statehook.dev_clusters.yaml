---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: clusters.statehook.dev
spec:
  group: statehook.dev
  names:
    categories:
    - statehook
    kind: Cluster
    listKind: ClusterList
    plural: clusters
    shortNames:
    - pgc
    singular: cluster
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.readyInstances
      name: Instances
      type: integer
    - jsonPath: .status.currentPrimary
      name: Primary
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Cluster is a PostgreSQL server with its volumes, certificates
          and Services.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec is the server that you ask for.
            properties:
              bootstrap:
                description: Bootstrap says how the first data directory is made.
                  Later changes have no effect on the data.
                properties:
                  initdb:
                    description: InitDB makes an empty one.
                    properties:
                      database:
                        description: Database is the application's database. The default
                          is app.
                        maxLength: 63
                        type: string
                      owner:
                        description: Owner is the role that owns it. The default is
                          the database's name.
                        maxLength: 63
                        type: string
                    type: object
                type: object
              deletionPolicy:
                default: Retain
                description: DeletionPolicy says whether the volumes and generated
                  Secrets outlive the Cluster (Retain) or not (Delete).
                enum:
                - Retain
                - Delete
                type: string
              imageName:
                description: |-
                  ImageName is a PostgreSQL image whose tag starts with its version, 13 or later.
                  A change restarts the instance. The major version cannot change.
                minLength: 1
                type: string
              imagePullPolicy:
                description: ImagePullPolicy is the pull policy for ImageName.
                enum:
                - Always
                - IfNotPresent
                - Never
                type: string
              instances:
                default: 1
                description: Instances is the number of PostgreSQL servers. Only 1
                  is supported.
                format: int32
                maximum: 1
                minimum: 1
                type: integer
              postgresGID:
                default: 26
                description: PostgresGID is the group that PostgreSQL runs as.
                format: int64
                minimum: 1
                type: integer
                x-kubernetes-validations:
                - message: postgresGID cannot change
                  rule: self == oldSelf
              postgresUID:
                default: 26
                description: PostgresUID is the user that PostgreSQL runs as. The
                  image must know it.
                format: int64
                minimum: 1
                type: integer
                x-kubernetes-validations:
                - message: postgresUID cannot change
                  rule: self == oldSelf
              postgresql:
                description: PostgreSQL is the server's configuration.
                properties:
                  parameters:
                    additionalProperties:
                      type: string
                    description: Parameters go into postgresql.conf. They are reloaded,
                      or the server restarts if they need that.
                    type: object
                  pg_hba:
                    description: PgHBA lines go into pg_hba.conf, before the rule
                      that lets any role log in with its password.
                    items:
                      type: string
                    type: array
                type: object
              resources:
                description: Resources apply to every container, in Jobs too. A change
                  restarts the instance.
                properties:
                  claims:
                    description: |-
                      Claims lists the names of resources, defined in spec.resourceClaims,
                      that are used by this container.

                      This field depends on the
                      DynamicResourceAllocation feature gate.

                      This field is immutable. It can only be set for containers.
                    items:
                      description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                      properties:
                        name:
                          description: |-
                            Name must match the name of one entry in pod.spec.resourceClaims of
                            the Pod where this field is used. It makes that resource available
                            inside a container.
                          type: string
                        request:
                          description: |-
                            Request is the name chosen for a request in the referenced claim.
                            If empty, everything from the claim is made available, otherwise
                            only the result of this request.
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                    x-kubernetes-list-map-keys:
                    - name
                    x-kubernetes-list-type: map
                  limits:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    description: |-
                      Limits describes the maximum amount of compute resources allowed.
                      More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                    type: object
                  requests:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    description: |-
                      Requests describes the minimum amount of compute resources required.
                      If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                      otherwise to an implementation-defined value. Requests cannot exceed Limits.
                      More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                    type: object
                type: object
              storage:
                description: Storage is the volume of the data directory.
                properties:
                  size:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Size is the capacity to request. A larger one grows
                      the volume, and a smaller one is skipped with a warning.
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                  storageClass:
                    description: StorageClass is used for new volumes. Without it,
                      they get the default class.
                    type: string
                required:
                - size
                type: object
              tablespaces:
                description: Tablespaces each get a volume. They can be added, but
                  not removed.
                items:
                  description: Tablespace is a PostgreSQL tablespace on a volume of
                    its own.
                  properties:
                    name:
                      description: Name is the tablespace's name in SQL.
                      maxLength: 63
                      pattern: ^[a-zA-Z_][a-zA-Z0-9_$]*$
                      type: string
                    storage:
                      description: Storage is its volume.
                      properties:
                        size:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Size is the capacity to request. A larger one
                            grows the volume, and a smaller one is skipped with a
                            warning.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        storageClass:
                          description: StorageClass is used for new volumes. Without
                            it, they get the default class.
                          type: string
                      required:
                      - size
                      type: object
                  required:
                  - name
                  - storage
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              walStorage:
                description: WalStorage puts the write-ahead log on a volume of its
                  own. It can be added, but not removed.
                properties:
                  size:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Size is the capacity to request. A larger one grows
                      the volume, and a smaller one is skipped with a warning.
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                  storageClass:
                    description: StorageClass is used for new volumes. Without it,
                      they get the default class.
                    type: string
                required:
                - size
                type: object
            required:
            - imageName
            - storage
            type: object
            x-kubernetes-validations:
            - message: walStorage cannot be removed
              rule: '!has(oldSelf.walStorage) || has(self.walStorage)'
          status:
            description: Status reports what exists.
            properties:
              conditions:
                description: Conditions say what is done, what is awaited and what
                  is wrong. Ready sums them up.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              currentPrimary:
                description: CurrentPrimary is the Pod that accepts writes.
                type: string
              instances:
                description: Instances counts the instances that have a data volume.
                format: int32
                type: integer
              observedGeneration:
                description: ObservedGeneration is the generation that the hooks last
                  answered for.
                format: int64
                type: integer
              readyInstances:
                description: ReadyInstances counts those that accept connections.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name must be at most 50 lowercase letters, digits and
            dashes, start with a letter, and not be kube-system
          rule: self.metadata.name.matches('^[a-z]([-a-z0-9]{0,48}[a-z0-9])?$') &&
            self.metadata.name != 'kube-system'
    served: true
    storage: true
    subresources:
      status: {}
