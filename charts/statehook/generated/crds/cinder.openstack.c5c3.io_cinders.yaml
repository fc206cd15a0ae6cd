---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: cinders.cinder.openstack.c5c3.io
spec:
  group: cinder.openstack.c5c3.io
  names:
    categories:
    - statehook
    kind: Cinder
    listKind: CinderList
    plural: cinders
    singular: cinder
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.installedRelease
      name: Release
      type: string
    - jsonPath: .status.endpoint
      name: Endpoint
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Cinder runs the API and the scheduler of OpenStack's block storage service. Storage is added with
          CinderBackends. The API checks no credentials: whoever reaches it is an administrator.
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
            description: Spec says what to run, and which database and message broker
              it uses.
            properties:
              api:
                description: API sizes the block storage API.
                properties:
                  deployment:
                    description: Deployment sizes its Pods.
                    properties:
                      replicas:
                        description: Replicas is the number of Pods. It defaults to
                          3 for the API, and to 1 otherwise.
                        format: int32
                        minimum: 1
                        type: integer
                      resources:
                        description: |-
                          Resources replaces the default as a whole. The default requests 70m of CPU, and has a memory
                          request and limit of 360Mi for each API worker, or of 368Mi for another process.
                        properties:
                          limits:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            description: Limits are what the container may use at
                              most.
                            type: object
                          requests:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            description: Requests are what the container is guaranteed.
                            type: object
                        type: object
                    type: object
                  uwsgi:
                    description: UWSGI sizes the web server in each Pod.
                    properties:
                      processes:
                        default: 2
                        description: Processes is the number of workers.
                        format: int32
                        minimum: 1
                        type: integer
                      threads:
                        default: 1
                        description: Threads is the number of threads in each worker.
                        format: int32
                        minimum: 1
                        type: integer
                    type: object
                type: object
              database:
                description: Database is the existing MariaDB or MySQL database in
                  which Cinder records its volumes.
                properties:
                  database:
                    description: Database is the database's name.
                    pattern: ^[A-Za-z0-9_]{1,64}$
                    type: string
                  host:
                    description: Host is the server's DNS name or IP address.
                    pattern: ^[a-zA-Z0-9._:-]+$
                    type: string
                  port:
                    default: 3306
                    description: Port is the server's TCP port.
                    format: int32
                    maximum: 65535
                    minimum: 1
                    type: integer
                  secretRef:
                    description: SecretRef names a Secret with the keys username and
                      password.
                    properties:
                      name:
                        description: Name is the object's name.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                required:
                - database
                - host
                - secretRef
                type: object
              image:
                description: Image runs every process and Job, those of the backends
                  included.
                properties:
                  digest:
                    description: Digest pins the image, whatever the tag says.
                    pattern: ^sha256:[a-f0-9]{64}$
                    type: string
                  pullPolicy:
                    description: PullPolicy defaults to IfNotPresent with a digest,
                      and to Always without one.
                    enum:
                    - Always
                    - IfNotPresent
                    - Never
                    type: string
                  repository:
                    description: Repository is the image's name, without tag or digest.
                    pattern: ^[a-z0-9]+([._:/-][a-z0-9]+)*$
                    type: string
                  tag:
                    description: Tag selects the image. One that starts with another
                      release than openStackRelease is refused.
                    pattern: ^[a-zA-Z0-9_][a-zA-Z0-9._-]{0,127}$
                    type: string
                required:
                - repository
                type: object
                x-kubernetes-validations:
                - message: set tag or digest
                  rule: has(self.tag) || has(self.digest)
              messaging:
                description: Messaging is the RabbitMQ broker through which the processes
                  talk.
                properties:
                  secretRef:
                    description: SecretRef names a Secret that holds a URL of the
                      form rabbit://user:password@host:port/vhost.
                    properties:
                      key:
                        default: transport_url
                        description: Key is the key within the Secret.
                        pattern: ^[-._a-zA-Z0-9]{1,253}$
                        type: string
                      name:
                        description: Name is the object's name.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                required:
                - secretRef
                type: object
              openStackRelease:
                description: |-
                  OpenStackRelease is the release in the image, 2025.1 or later. Once the database schema is
                  installed, a change is refused.
                maxLength: 6
                pattern: ^\d{4}\.[12]$
                type: string
                x-kubernetes-validations:
                - message: must be 2025.1 or later
                  rule: self >= '2025.1'
              scheduler:
                description: Scheduler sizes cinder-scheduler.
                properties:
                  deployment:
                    description: Deployment sizes its Pods.
                    properties:
                      replicas:
                        description: Replicas is the number of Pods. It defaults to
                          3 for the API, and to 1 otherwise.
                        format: int32
                        minimum: 1
                        type: integer
                      resources:
                        description: |-
                          Resources replaces the default as a whole. The default requests 70m of CPU, and has a memory
                          request and limit of 360Mi for each API worker, or of 368Mi for another process.
                        properties:
                          limits:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            description: Limits are what the container may use at
                              most.
                            type: object
                          requests:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            description: Requests are what the container is guaranteed.
                            type: object
                        type: object
                    type: object
                type: object
              volume:
                description: Volume sizes the cinder-volume of each backend.
                properties:
                  deployment:
                    description: Deployment sizes its Pods.
                    properties:
                      replicas:
                        description: Replicas is the number of Pods. It defaults to
                          3 for the API, and to 1 otherwise.
                        format: int32
                        minimum: 1
                        type: integer
                      resources:
                        description: |-
                          Resources replaces the default as a whole. The default requests 70m of CPU, and has a memory
                          request and limit of 360Mi for each API worker, or of 368Mi for another process.
                        properties:
                          limits:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            description: Limits are what the container may use at
                              most.
                            type: object
                          requests:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            description: Requests are what the container is guaranteed.
                            type: object
                        type: object
                    type: object
                type: object
                x-kubernetes-validations:
                - message: 'deployment.replicas must be 1: two processes cannot share
                    a backend'
                  rule: '!has(self.deployment) || !has(self.deployment.replicas) ||
                    self.deployment.replicas == 1'
            required:
            - database
            - image
            - messaging
            - openStackRelease
            type: object
          status:
            description: Status reports what runs.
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
              endpoint:
                description: Endpoint is the API's URL within the cluster.
                type: string
              installedRelease:
                description: InstalledRelease is the release whose schema the database
                  holds.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that the hooks last
                  answered for.
                format: int64
                type: integer
              volumeServices:
                description: VolumeServices lists the backends that have a volume
                  Deployment, sorted by name.
                items:
                  description: VolumeService is the cinder-volume of one backend.
                  properties:
                    backend:
                      description: Backend is the CinderBackend's name.
                      type: string
                    host:
                      description: Host is its identity in Cinder's service registry.
                      type: string
                  required:
                  - backend
                  - host
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name may have at most 43 characters
          rule: self.metadata.name.size() <= 43
        - message: metadata.name must start with a letter and have no dot
          rule: self.metadata.name.matches('^[a-z][^.]*$')
    served: true
    storage: true
    subresources:
      status: {}
