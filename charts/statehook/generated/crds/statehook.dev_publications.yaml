---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: publications.statehook.dev
spec:
  group: statehook.dev
  names:
    categories:
    - statehook
    kind: Publication
    listKind: PublicationList
    plural: publications
    singular: publication
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.cluster.name
      name: Cluster
      type: string
    - jsonPath: .spec.name
      name: Publication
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
        description: Publication is a publication in one of a Cluster's databases.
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
            description: Spec says what is published, and where.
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
                  Parameters are those of the WITH clause of CREATE PUBLICATION: publish, publish_via_partition_root and
                  publish_generated_columns. One that is removed goes back to PostgreSQL's default.
                type: object
              publicationReclaimPolicy:
                default: retain
                description: |-
                  ReclaimPolicy says what becomes of the publication when this object is deleted. With retain, the default, it
                  stays. With delete, it is dropped.
                enum:
                - retain
                - delete
                type: string
              target:
                description: Target says which tables are published.
                properties:
                  allTables:
                    description: AllTables publishes every table of the database,
                      also those that are made later.
                    type: boolean
                  objects:
                    description: Objects are the tables and the schemas to publish.
                    items:
                      description: PublicationObject has either tablesInSchema or
                        table.
                      properties:
                        table:
                          description: Table is one table to publish.
                          properties:
                            columns:
                              description: Columns are the ones to publish. The default
                                is all. A list needs PostgreSQL 15, and excludes tablesInSchema.
                              items:
                                type: string
                              type: array
                            name:
                              description: Name is the table's name, as PostgreSQL
                                stores it.
                              type: string
                            only:
                              description: Only leaves out the tables that inherit
                                from this one.
                              type: boolean
                            schema:
                              description: Schema is the table's schema. The default
                                is public.
                              type: string
                          required:
                          - name
                          type: object
                        tablesInSchema:
                          description: |-
                            TablesInSchema names a schema whose tables are published, also those that are made later. It needs
                            PostgreSQL 15.
                          type: string
                      type: object
                    type: array
                type: object
            required:
            - cluster
            - dbname
            - name
            - target
            type: object
          status:
            description: Status says whether the primary has the publication.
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
