---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: subscriptions.statehook.dev
spec:
  group: statehook.dev
  names:
    categories:
    - statehook
    kind: Subscription
    listKind: SubscriptionList
    plural: subscriptions
    singular: subscription
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.cluster.name
      name: Cluster
      type: string
    - jsonPath: .spec.name
      name: Subscription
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
        description: Subscription is a subscription in one of a Cluster's databases.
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
            description: Spec says what is subscribed to, and where.
            properties:
              cluster:
                description: Cluster names the Cluster, in the same namespace. It
                  cannot change.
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
              dbname:
                description: DBName names the database in that Cluster. It cannot
                  change.
                maxLength: 63
                type: string
                x-kubernetes-validations:
                - message: spec.dbname cannot change
                  rule: self == oldSelf
              externalClusterName:
                description: ExternalClusterName names the publisher, which is an
                  entry of the Cluster's spec.externalClusters.
                type: string
              name:
                description: Name is the name in PostgreSQL. It cannot change.
                maxLength: 63
                type: string
                x-kubernetes-validations:
                - message: spec.name cannot change
                  rule: self == oldSelf
              parameters:
                additionalProperties:
                  type: string
                description: |-
                  Parameters are those of the WITH clause of CREATE SUBSCRIPTION, such as copy_data, slot_name and streaming.
                  One that is removed goes back to PostgreSQL's default.
                type: object
              publicationDBName:
                description: PublicationDBName is the publisher's database. The default
                  is the external cluster's parameter dbname.
                type: string
              publicationName:
                description: PublicationName is the name of the publication in the
                  publisher's PostgreSQL.
                type: string
              subscriptionReclaimPolicy:
                default: retain
                description: |-
                  ReclaimPolicy says what becomes of the subscription when this object is deleted. With retain, the default, it
                  goes on. With delete, it is dropped, along with its slot on the publisher. The tables keep their rows.
                enum:
                - retain
                - delete
                type: string
            required:
            - cluster
            - dbname
            - externalClusterName
            - name
            - publicationName
            type: object
          status:
            description: Status says whether the subscription replicates.
            properties:
              applied:
                description: Applied is true if PostgreSQL has the object as declared.
                  Only Ready says whether a subscription replicates.
                type: boolean
              conditions:
                description: Conditions say what is done, what is being waited for
                  and what is wrong. The condition Ready sums them up.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    message:
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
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
              message:
                description: Message says why applied is false.
                type: string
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
