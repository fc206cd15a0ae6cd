---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: scheduledbackups.statehook.dev
spec:
  group: statehook.dev
  names:
    categories:
    - statehook
    kind: ScheduledBackup
    listKind: ScheduledBackupList
    plural: scheduledbackups
    shortNames:
    - pgsb
    singular: scheduledbackup
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.cluster.name
      name: Cluster
      type: string
    - jsonPath: .spec.schedule
      name: Schedule
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: ScheduledBackup makes Backups of a Cluster on a schedule, and
          can prove that they restore.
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
            description: Spec says what to back up, when, and how.
            properties:
              cluster:
                description: Cluster names the Cluster to back up, in the same namespace.
                  It cannot change.
                properties:
                  name:
                    description: Name is the object's name.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
                x-kubernetes-validations:
                - message: spec.cluster cannot change
                  rule: self == oldSelf
              incremental:
                description: |-
                  Incremental uploads only the blocks that have changed since the last backup. It needs PostgreSQL 17 or later,
                  with the parameter summarize_wal set to on. If no earlier backup can serve as the base, a full one is taken.
                type: boolean
              method:
                default: barmanObjectStore
                description: Method is that of the Backups.
                enum:
                - barmanObjectStore
                - volumeSnapshot
                - plugin
                type: string
              online:
                description: |-
                  Online takes the snapshots while PostgreSQL runs, which is the default. With false, the instance is stopped until
                  they are taken.
                type: boolean
              onlineConfiguration:
                description: OnlineConfiguration says how a backup with online snapshots
                  begins and ends.
                properties:
                  immediateCheckpoint:
                    description: ImmediateCheckpoint makes the checkpoint at the start
                      run at full speed. The default is true.
                    type: boolean
                  waitForArchive:
                    description: WaitForArchive keeps the Backup from completing until
                      its WAL is archived. The default is true.
                    type: boolean
                type: object
              pluginConfiguration:
                description: PluginConfiguration goes with the method plugin, and
                  must name the Barman Cloud plugin.
                properties:
                  name:
                    description: Name must be barman-cloud.cloudnative-pg.io.
                    type: string
                required:
                - name
                type: object
              schedule:
                description: Schedule says when a Backup is made.
                type: string
              target:
                description: Target says which instance the backup is taken from.
                  The default is the Cluster's spec.backup.target.
                enum:
                - primary
                - prefer-standby
                type: string
            required:
            - cluster
            - schedule
            type: object
          status:
            description: Status reports the runs.
            properties:
              conditions:
                description: Conditions say what is done, what is being waited for
                  and what is wrong. The condition Ready sums them up.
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
              observedGeneration:
                description: ObservedGeneration is the metadata.generation that this
                  status describes.
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
