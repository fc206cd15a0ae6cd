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
    - jsonPath: .status.firstRecoverabilityPoint
      name: Recoverable From
      type: string
    - jsonPath: .status.lastRecoverabilityPoint
      name: Until
      type: string
    - jsonPath: .status.lastSuccessfulBackup
      name: Last Backup
      type: date
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Cluster is a PostgreSQL primary and its replicas, with their
          volumes, certificates and Services.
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
            description: Spec describes the PostgreSQL servers that you want.
            properties:
              affinity:
                description: Affinity says on which nodes the Pods run.
                properties:
                  additionalPodAffinity:
                    description: AdditionalPodAffinity holds rules that draw the Pods
                      to other Pods, as podAffinity does in a Pod's spec.
                    properties:
                      preferredDuringSchedulingIgnoredDuringExecution:
                        items:
                          description: The weights of all of the matched WeightedPodAffinityTerm
                            fields are added per-node to find the most preferred node(s)
                          properties:
                            podAffinityTerm:
                              properties:
                                labelSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                namespaceSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                topologyKey:
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            weight:
                              format: int32
                              type: integer
                          required:
                          - podAffinityTerm
                          - weight
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      requiredDuringSchedulingIgnoredDuringExecution:
                        items:
                          description: |-
                            Defines a set of pods (namely those matching the labelSelector
                            relative to the given namespace(s)) that this pod should be
                            co-located (affinity) or not co-located (anti-affinity) with,
                            where co-located is defined as running on a node whose value of
                            the label with key <topologyKey> matches that of any node on which
                            a pod of the set of pods is running
                          properties:
                            labelSelector:
                              properties:
                                matchExpressions:
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            matchLabelKeys:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            mismatchLabelKeys:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            namespaceSelector:
                              properties:
                                matchExpressions:
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            namespaces:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            topologyKey:
                              type: string
                          required:
                          - topologyKey
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                  additionalPodAntiAffinity:
                    description: |-
                      AdditionalPodAntiAffinity holds rules that keep the Pods away from other Pods, as podAntiAffinity does in a Pod's
                      spec. They apply beside the rule of enablePodAntiAffinity.
                    properties:
                      preferredDuringSchedulingIgnoredDuringExecution:
                        items:
                          description: The weights of all of the matched WeightedPodAffinityTerm
                            fields are added per-node to find the most preferred node(s)
                          properties:
                            podAffinityTerm:
                              properties:
                                labelSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                matchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                mismatchLabelKeys:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                namespaceSelector:
                                  properties:
                                    matchExpressions:
                                      items:
                                        description: |-
                                          A label selector requirement is a selector that contains values, a key, and an operator that
                                          relates the key and values.
                                        properties:
                                          key:
                                            type: string
                                          operator:
                                            type: string
                                          values:
                                            items:
                                              type: string
                                            type: array
                                            x-kubernetes-list-type: atomic
                                        required:
                                        - key
                                        - operator
                                        type: object
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    matchLabels:
                                      additionalProperties:
                                        type: string
                                      type: object
                                  type: object
                                  x-kubernetes-map-type: atomic
                                namespaces:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                topologyKey:
                                  type: string
                              required:
                              - topologyKey
                              type: object
                            weight:
                              format: int32
                              type: integer
                          required:
                          - podAffinityTerm
                          - weight
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      requiredDuringSchedulingIgnoredDuringExecution:
                        items:
                          description: |-
                            Defines a set of pods (namely those matching the labelSelector
                            relative to the given namespace(s)) that this pod should be
                            co-located (affinity) or not co-located (anti-affinity) with,
                            where co-located is defined as running on a node whose value of
                            the label with key <topologyKey> matches that of any node on which
                            a pod of the set of pods is running
                          properties:
                            labelSelector:
                              properties:
                                matchExpressions:
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            matchLabelKeys:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            mismatchLabelKeys:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            namespaceSelector:
                              properties:
                                matchExpressions:
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            namespaces:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            topologyKey:
                              type: string
                          required:
                          - topologyKey
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                  enablePodAntiAffinity:
                    description: |-
                      EnablePodAntiAffinity keeps the instances on different nodes, or in different domains of topologyKey. The default
                      is true.
                    type: boolean
                  nodeAffinity:
                    description: NodeAffinity holds further rules for a Pod's node,
                      as in a Pod's spec.
                    properties:
                      preferredDuringSchedulingIgnoredDuringExecution:
                        items:
                          description: |-
                            An empty preferred scheduling term matches all objects with implicit weight 0
                            (i.e. it's a no-op). A null preferred scheduling term matches no objects (i.e. is also a no-op).
                          properties:
                            preference:
                              properties:
                                matchExpressions:
                                  items:
                                    description: |-
                                      A node selector requirement is a selector that contains values, a key, and an operator
                                      that relates the key and values.
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchFields:
                                  items:
                                    description: |-
                                      A node selector requirement is a selector that contains values, a key, and an operator
                                      that relates the key and values.
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                              x-kubernetes-map-type: atomic
                            weight:
                              format: int32
                              type: integer
                          required:
                          - preference
                          - weight
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      requiredDuringSchedulingIgnoredDuringExecution:
                        properties:
                          nodeSelectorTerms:
                            items:
                              description: |-
                                A null or empty node selector term matches no objects. The requirements of
                                them are ANDed.
                                The TopologySelectorTerm type implements a subset of the NodeSelectorTerm.
                              properties:
                                matchExpressions:
                                  items:
                                    description: |-
                                      A node selector requirement is a selector that contains values, a key, and an operator
                                      that relates the key and values.
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchFields:
                                  items:
                                    description: |-
                                      A node selector requirement is a selector that contains values, a key, and an operator
                                      that relates the key and values.
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                              x-kubernetes-map-type: atomic
                            type: array
                            x-kubernetes-list-type: atomic
                        required:
                        - nodeSelectorTerms
                        type: object
                        x-kubernetes-map-type: atomic
                    type: object
                  nodeSelector:
                    additionalProperties:
                      type: string
                    description: NodeSelector holds the labels that a Pod's node must
                      have.
                    type: object
                  podAntiAffinityType:
                    description: |-
                      PodAntiAffinityType says how strictly the instances are kept apart. With preferred, the default, two may share a
                      node if they must. With required, a Pod stays pending instead.
                    enum:
                    - preferred
                    - required
                    type: string
                  tolerations:
                    description: Tolerations let the Pods run on tainted nodes.
                    items:
                      description: |-
                        The pod this Toleration is attached to tolerates any taint that matches
                        the triple <key,value,effect> using the matching operator <operator>.
                      properties:
                        effect:
                          type: string
                        key:
                          type: string
                        operator:
                          type: string
                        tolerationSeconds:
                          format: int64
                          type: integer
                        value:
                          type: string
                      type: object
                    type: array
                  topologyKey:
                    description: |-
                      TopologyKey is the node label whose value should differ between the instances. The default is
                      kubernetes.io/hostname.
                    type: string
                type: object
              backup:
                description: Backup says where the write-ahead log (WAL) is archived,
                  and where Backups of this Cluster are stored.
                properties:
                  barmanObjectStore:
                    description: |-
                      BarmanObjectStore is the archive that receives the Cluster's write-ahead log (WAL), and the Backups with the
                      method barmanObjectStore.
                    properties:
                      azureCredentials:
                        description: AzureCredentials say how to log in to Azure Blob
                          Storage.
                        properties:
                          connectionString:
                            description: ConnectionString names the key of a Secret
                              that holds a connection string. It excludes the other
                              fields.
                            properties:
                              key:
                                description: Key is the key that holds the value.
                                type: string
                              name:
                                description: Name is the name of the Secret or ConfigMap,
                                  in the Cluster's namespace.
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          inheritFromAzureAD:
                            description: InheritFromAzureAD logs in with the Pod's
                              workload identity, or else with a managed identity.
                            type: boolean
                          storageAccount:
                            description: |-
                              StorageAccount names the key of a Secret that holds the account's name. It goes with storageKey or
                              storageSasToken.
                            properties:
                              key:
                                description: Key is the key that holds the value.
                                type: string
                              name:
                                description: Name is the name of the Secret or ConfigMap,
                                  in the Cluster's namespace.
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          storageKey:
                            description: StorageKey names the key of a Secret that
                              holds the account's key.
                            properties:
                              key:
                                description: Key is the key that holds the value.
                                type: string
                              name:
                                description: Name is the name of the Secret or ConfigMap,
                                  in the Cluster's namespace.
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          storageSasToken:
                            description: StorageSASToken names the key of a Secret
                              that holds a shared access signature.
                            properties:
                              key:
                                description: Key is the key that holds the value.
                                type: string
                              name:
                                description: Name is the name of the Secret or ConfigMap,
                                  in the Cluster's namespace.
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          useDefaultAzureCredentials:
                            description: UseDefaultAzureCredentials is like inheritFromAzureAD,
                              but first looks for a login in the Pod's environment.
                            type: boolean
                        type: object
                      data:
                        description: Data says how base backups are stored.
                        properties:
                          compression:
                            description: |-
                              Compression is the algorithm that compresses the files. If it is not set, they are not compressed. Only WAL
                              can have xz and zstd.
                            enum:
                            - gzip
                            - bzip2
                            - snappy
                            - lz4
                            - xz
                            - zstd
                            type: string
                          encryption:
                            description: |-
                              Encryption is the server-side encryption to ask the store for. If it is not set, the bucket's own setting
                              applies.
                            enum:
                            - AES256
                            - aws:kms
                            type: string
                          immediateCheckpoint:
                            description: |-
                              ImmediateCheckpoint makes the checkpoint at the start of a backup run at full speed. By default PostgreSQL
                              spreads it over time, and the backup waits for it.
                            type: boolean
                          jobs:
                            description: Jobs is the number of uploads that a backup
                              runs at the same time. The default is 2.
                            format: int32
                            minimum: 1
                            type: integer
                          maxParallel:
                            description: |-
                              MaxParallel is the number of WAL segments that are uploaded, or fetched ahead in a recovery, at the same time.
                              The default is 4. It is refused for base backups, which have jobs.
                            format: int32
                            minimum: 1
                            type: integer
                        type: object
                      destinationPath:
                        description: |-
                          DestinationPath is the bucket and the path of the archive: s3://BUCKET/PATH, gs://BUCKET/PATH, or
                          https://ACCOUNT.blob.core.windows.net/CONTAINER/PATH.
                        type: string
                      endpointCA:
                        description: EndpointCA names the key of a Secret that holds
                          the CA certificate to verify the store with.
                        properties:
                          key:
                            description: Key is the key that holds the value.
                            type: string
                          name:
                            description: Name is the name of the Secret or ConfigMap,
                              in the Cluster's namespace.
                            type: string
                        required:
                        - key
                        - name
                        type: object
                      endpointURL:
                        description: EndpointURL is the URL of the S3 service. Set
                          it for any store other than Amazon's.
                        type: string
                      googleCredentials:
                        description: GoogleCredentials say how to log in to Google
                          Cloud Storage.
                        properties:
                          applicationCredentials:
                            description: ApplicationCredentials names the key of a
                              Secret that holds a service account's key, as JSON.
                            properties:
                              key:
                                description: Key is the key that holds the value.
                                type: string
                              name:
                                description: Name is the name of the Secret or ConfigMap,
                                  in the Cluster's namespace.
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          gkeEnvironment:
                            description: GKEEnvironment logs in with the Pod's own
                              identity, unless applicationCredentials is set.
                            type: boolean
                        type: object
                      historyTags:
                        additionalProperties:
                          type: string
                        description: HistoryTags are put on the history files of timelines,
                          in place of tags.
                        type: object
                      s3Credentials:
                        description: S3Credentials say how to log in to S3. Set either
                          accessKeyId and secretAccessKey, or inheritFromIAMRole.
                        properties:
                          accessKeyId:
                            description: AccessKeyID names the key of a Secret that
                              holds the access key's ID.
                            properties:
                              key:
                                description: Key is the key that holds the value.
                                type: string
                              name:
                                description: Name is the name of the Secret or ConfigMap,
                                  in the Cluster's namespace.
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          inheritFromIAMRole:
                            description: InheritFromIAMRole logs in with the Pod's
                              own IAM identity, in place of an access key.
                            type: boolean
                          region:
                            description: Region names the key of a Secret that holds
                              the bucket's region.
                            properties:
                              key:
                                description: Key is the key that holds the value.
                                type: string
                              name:
                                description: Name is the name of the Secret or ConfigMap,
                                  in the Cluster's namespace.
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          secretAccessKey:
                            description: SecretAccessKey names the key of a Secret
                              that holds the secret access key.
                            properties:
                              key:
                                description: Key is the key that holds the value.
                                type: string
                              name:
                                description: Name is the name of the Secret or ConfigMap,
                                  in the Cluster's namespace.
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          sessionToken:
                            description: SessionToken names the key of a Secret that
                              holds the token of temporary credentials.
                            properties:
                              key:
                                description: Key is the key that holds the value.
                                type: string
                              name:
                                description: Name is the name of the Secret or ConfigMap,
                                  in the Cluster's namespace.
                                type: string
                            required:
                            - key
                            - name
                            type: object
                        type: object
                      serverName:
                        description: |-
                          ServerName is the folder below destinationPath that holds this server's files. The default is the name of the
                          Cluster or, in externalClusters, the name of the entry.
                        type: string
                      tags:
                        additionalProperties:
                          type: string
                        description: Tags are put on each uploaded object. Google
                          Cloud Storage has them as metadata.
                        type: object
                      wal:
                        description: WAL says how the files of the write-ahead log
                          are stored.
                        properties:
                          compression:
                            description: |-
                              Compression is the algorithm that compresses the files. If it is not set, they are not compressed. Only WAL
                              can have xz and zstd.
                            enum:
                            - gzip
                            - bzip2
                            - snappy
                            - lz4
                            - xz
                            - zstd
                            type: string
                          encryption:
                            description: |-
                              Encryption is the server-side encryption to ask the store for. If it is not set, the bucket's own setting
                              applies.
                            enum:
                            - AES256
                            - aws:kms
                            type: string
                          maxParallel:
                            description: |-
                              MaxParallel is the number of WAL segments that are uploaded, or fetched ahead in a recovery, at the same time.
                              The default is 4. It is refused for base backups, which have jobs.
                            format: int32
                            minimum: 1
                            type: integer
                        type: object
                    required:
                    - destinationPath
                    type: object
                  retentionPolicy:
                    description: |-
                      RetentionPolicy says how far back a recovery must stay possible, in days, weeks or months: for example 30d, 4w or
                      6m. After each Backup into the object store, the backups and the WAL that are not needed for that are deleted
                      from it. Without a policy, nothing is deleted.
                    pattern: ^[1-9][0-9]*[dwm]$
                    type: string
                  target:
                    description: |-
                      Target says which instance a Backup is taken from, unless it says so itself. With prefer-standby, the default,
                      that is a replica that has caught up, or else the primary.
                    enum:
                    - primary
                    - prefer-standby
                    type: string
                  volumeSnapshot:
                    description: VolumeSnapshot has the settings for Backups with
                      the method volumeSnapshot.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: Annotations are added to each VolumeSnapshot.
                          Keys that statehook sets itself are refused.
                        type: object
                      className:
                        description: |-
                          ClassName is the VolumeSnapshotClass for every volume that walClassName and tablespaceClassName do not cover. If
                          it is not set, the default class is used.
                        type: string
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels are added to each VolumeSnapshot. Keys
                          that statehook sets itself are refused.
                        type: object
                      online:
                        description: |-
                          Online takes the snapshots while PostgreSQL runs, which is the default. With false, the instance is stopped until
                          they are taken.
                        type: boolean
                      onlineConfiguration:
                        description: OnlineConfiguration says how a backup with online
                          snapshots begins and ends.
                        properties:
                          immediateCheckpoint:
                            description: ImmediateCheckpoint makes the checkpoint
                              at the start run at full speed. The default is true.
                            type: boolean
                          waitForArchive:
                            description: WaitForArchive keeps the Backup from completing
                              until its WAL is archived. The default is true.
                            type: boolean
                        type: object
                      snapshotOwnerReference:
                        description: |-
                          SnapshotOwnerReference says with what a VolumeSnapshot is deleted: with its backup, with its cluster, or with
                          none of them. The default, none, leaves that to each Backup's deletionPolicy.
                        enum:
                        - none
                        - cluster
                        - backup
                        type: string
                      tablespaceClassName:
                        additionalProperties:
                          type: string
                        description: TablespaceClassName maps a tablespace's name
                          to the VolumeSnapshotClass for its volume.
                        type: object
                      walClassName:
                        description: WalClassName is the VolumeSnapshotClass for the
                          WAL volume.
                        type: string
                    type: object
                type: object
              bootstrap:
                description: |-
                  Bootstrap says where a new Cluster gets its data from. Once the Cluster has data, a change has no effect on that
                  data.
                properties:
                  fromOwnArchive:
                    description: |-
                      FromOwnArchive makes a new Cluster look into its own archive first. If that holds a backup, the Cluster recovers
                      all that is archived, and goes on archiving there. Otherwise it starts as the other fields say.
                    type: boolean
                  initdb:
                    description: |-
                      InitDB starts with a new, empty data directory. It is the default. Set at most one of initdb, recovery and
                      pg_basebackup.
                    properties:
                      builtinLocale:
                        description: BuiltinLocale is the locale to use when localeProvider
                          is builtin.
                        type: string
                      dataChecksums:
                        description: DataChecksums turns on checksums of data pages.
                          In PostgreSQL 18 they are on even without this field.
                        type: boolean
                      database:
                        description: Database is the name of your application's database.
                          It is created if it does not exist. The default is app.
                        maxLength: 63
                        type: string
                      encoding:
                        description: Encoding is the character encoding of the databases.
                          The default is UTF8.
                        type: string
                      icuLocale:
                        description: ICULocale is the locale to use when localeProvider
                          is icu.
                        type: string
                      icuRules:
                        description: ICURules are further rules for sorting text when
                          localeProvider is icu. They need PostgreSQL 16 or later.
                        type: string
                      import:
                        description: |-
                          Import copies databases from another running server with pg_dump, after all of the postInit SQL has run. That
                          server may have an older major version.
                        properties:
                          databases:
                            description: |-
                              Databases lists the databases to copy. The type microservice takes exactly one. With the type monolith, a list of
                              just "*" means all of them.
                            items:
                              type: string
                            type: array
                          pgDumpExtraOptions:
                            description: PgDumpExtraOptions are further arguments
                              of pg_dump, such as --exclude-table=audit or --jobs=2.
                            items:
                              type: string
                            type: array
                          pgRestoreDataOptions:
                            description: PgRestoreDataOptions are pg_restore's arguments
                              for the section data, which loads the rows.
                            items:
                              type: string
                            type: array
                          pgRestoreExtraOptions:
                            description: PgRestoreExtraOptions are further arguments
                              of pg_restore, for each section that has none of its
                              own.
                            items:
                              type: string
                            type: array
                          pgRestorePostdataOptions:
                            description: |-
                              PgRestorePostdataOptions are pg_restore's arguments for the section post-data, which makes indexes, constraints
                              and triggers.
                            items:
                              type: string
                            type: array
                          pgRestorePredataOptions:
                            description: PgRestorePredataOptions are pg_restore's
                              arguments for the section pre-data, which defines tables
                              and types.
                            items:
                              type: string
                            type: array
                          postImportApplicationSQL:
                            description: |-
                              PostImportApplicationSQL are statements that the superuser runs in the application's database after the copy.
                              They are for the type microservice only.
                            items:
                              type: string
                            type: array
                          roles:
                            description: |-
                              Roles lists the roles to copy with the type monolith. A list of just "*" means all of them. No copied role stays
                              a superuser.
                            items:
                              type: string
                            type: array
                          schemaOnly:
                            description: SchemaOnly copies the definitions of tables
                              and other objects, but no rows.
                            type: boolean
                          source:
                            description: Source names the server to copy from.
                            properties:
                              externalCluster:
                                description: ExternalCluster is the name of an entry
                                  of spec.externalClusters that has connectionParameters.
                                type: string
                            required:
                            - externalCluster
                            type: object
                          type:
                            description: |-
                              Type says how the data is copied. With microservice, one database is copied into the application's database, and
                              the application's owner then owns everything in it. With monolith, databases and roles are copied under their own
                              names.
                            enum:
                            - microservice
                            - monolith
                            type: string
                        required:
                        - databases
                        - source
                        - type
                        type: object
                      locale:
                        description: Locale is the default locale of the databases,
                          initdb's --locale.
                        type: string
                      localeCType:
                        description: |-
                          LocaleCType is the locale for classifying characters, initdb's --lc-ctype. The default is C, unless locale is
                          set.
                        type: string
                      localeCollate:
                        description: LocaleCollate is the locale for sorting text,
                          initdb's --lc-collate. The default is C, unless locale is
                          set.
                        type: string
                      localeProvider:
                        description: |-
                          LocaleProvider is the library that implements locales: libc, icu (PostgreSQL 15 and later) or builtin (PostgreSQL
                          17 and later).
                        enum:
                        - libc
                        - icu
                        - builtin
                        type: string
                      owner:
                        description: |-
                          Owner is the role that owns the application's database. It is created if it does not exist. The default is the
                          database's name.
                        maxLength: 63
                        type: string
                      postInitApplicationSQL:
                        description: |-
                          PostInitApplicationSQL are statements that the superuser runs in the application's new database, after the SQL
                          for postgres and template1.
                        items:
                          type: string
                        type: array
                      postInitApplicationSQLRefs:
                        description: |-
                          PostInitApplicationSQLRefs name SQL in Secrets and ConfigMaps. It runs in the application's new database, after
                          postInitApplicationSQL.
                        properties:
                          configMapRefs:
                            description: ConfigMapRefs name keys of ConfigMaps that
                              hold SQL. They run in the order given, after secretRefs.
                            items:
                              description: KeyRef names one key of a Secret or ConfigMap
                                in the Cluster's namespace.
                              properties:
                                key:
                                  description: Key is the key that holds the value.
                                  type: string
                                name:
                                  description: Name is the name of the Secret or ConfigMap,
                                    in the Cluster's namespace.
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            type: array
                          secretRefs:
                            description: SecretRefs name keys of Secrets that hold
                              SQL. They run in the order given, before configMapRefs.
                            items:
                              description: KeyRef names one key of a Secret or ConfigMap
                                in the Cluster's namespace.
                              properties:
                                key:
                                  description: Key is the key that holds the value.
                                  type: string
                                name:
                                  description: Name is the name of the Secret or ConfigMap,
                                    in the Cluster's namespace.
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            type: array
                        type: object
                      postInitSQL:
                        description: PostInitSQL are statements that the superuser
                          runs in the database postgres, right after initdb.
                        items:
                          type: string
                        type: array
                      postInitSQLRefs:
                        description: PostInitSQLRefs name SQL in Secrets and ConfigMaps.
                          It runs in the database postgres, after postInitSQL.
                        properties:
                          configMapRefs:
                            description: ConfigMapRefs name keys of ConfigMaps that
                              hold SQL. They run in the order given, after secretRefs.
                            items:
                              description: KeyRef names one key of a Secret or ConfigMap
                                in the Cluster's namespace.
                              properties:
                                key:
                                  description: Key is the key that holds the value.
                                  type: string
                                name:
                                  description: Name is the name of the Secret or ConfigMap,
                                    in the Cluster's namespace.
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            type: array
                          secretRefs:
                            description: SecretRefs name keys of Secrets that hold
                              SQL. They run in the order given, before configMapRefs.
                            items:
                              description: KeyRef names one key of a Secret or ConfigMap
                                in the Cluster's namespace.
                              properties:
                                key:
                                  description: Key is the key that holds the value.
                                  type: string
                                name:
                                  description: Name is the name of the Secret or ConfigMap,
                                    in the Cluster's namespace.
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            type: array
                        type: object
                      postInitTemplateSQL:
                        description: |-
                          PostInitTemplateSQL are statements that the superuser runs in the database template1, after postInitSQL and
                          postInitSQLRefs.
                        items:
                          type: string
                        type: array
                      postInitTemplateSQLRefs:
                        description: |-
                          PostInitTemplateSQLRefs name SQL in Secrets and ConfigMaps. It runs in the database template1, after
                          postInitTemplateSQL.
                        properties:
                          configMapRefs:
                            description: ConfigMapRefs name keys of ConfigMaps that
                              hold SQL. They run in the order given, after secretRefs.
                            items:
                              description: KeyRef names one key of a Secret or ConfigMap
                                in the Cluster's namespace.
                              properties:
                                key:
                                  description: Key is the key that holds the value.
                                  type: string
                                name:
                                  description: Name is the name of the Secret or ConfigMap,
                                    in the Cluster's namespace.
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            type: array
                          secretRefs:
                            description: SecretRefs name keys of Secrets that hold
                              SQL. They run in the order given, before configMapRefs.
                            items:
                              description: KeyRef names one key of a Secret or ConfigMap
                                in the Cluster's namespace.
                              properties:
                                key:
                                  description: Key is the key that holds the value.
                                  type: string
                                name:
                                  description: Name is the name of the Secret or ConfigMap,
                                    in the Cluster's namespace.
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            type: array
                        type: object
                      secret:
                        description: |-
                          Secret names a Secret of your own that has the owner's login under the keys username and password. It is used in
                          place of the generated Secret NAME-app, where NAME is the Cluster's name.
                        properties:
                          name:
                            description: Name is the object's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      walSegmentSize:
                        description: |-
                          WalSegmentSize is the size in MiB of each file of the write-ahead log. It must be a power of two, up to 1024. The
                          default is 16.
                        format: int32
                        type: integer
                    type: object
                  pg_basebackup:
                    description: PgBaseBackup starts from a copy of a running server,
                      which must have the same major version.
                    properties:
                      database:
                        description: Database is the name of your application's database.
                          It is created if it does not exist. The default is app.
                        maxLength: 63
                        type: string
                      owner:
                        description: |-
                          Owner is the role that owns the application's database. It is created if it does not exist. The default is the
                          database's name.
                        maxLength: 63
                        type: string
                      secret:
                        description: |-
                          Secret names a Secret of your own that has the owner's login under the keys username and password. It is used in
                          place of the generated Secret NAME-app, where NAME is the Cluster's name.
                        properties:
                          name:
                            description: Name is the object's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      source:
                        description: Source is the server to copy. It is the name
                          of an entry of spec.externalClusters that has connectionParameters.
                        type: string
                    required:
                    - source
                    type: object
                  recovery:
                    description: Recovery starts from a backup, and can stop at a
                      point in time.
                    properties:
                      backup:
                        description: |-
                          Backup names a completed Backup to restore, whether it is in an object store or made of volume snapshots. It
                          cannot be combined with source or volumeSnapshots.
                        properties:
                          name:
                            description: Name is the object's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      database:
                        description: Database is the name of your application's database.
                          It is created if it does not exist. The default is app.
                        maxLength: 63
                        type: string
                      owner:
                        description: |-
                          Owner is the role that owns the application's database. It is created if it does not exist. The default is the
                          database's name.
                        maxLength: 63
                        type: string
                      recoveryTarget:
                        description: |-
                          RecoveryTarget is the point at which the recovery stops. Without it, all archived WAL is replayed. Set at most
                          one of targetTime, targetLSN, targetXID, targetName and targetImmediate.
                        properties:
                          backupID:
                            description: |-
                              BackupID is the ID of the base backup to start from, in the archive that source names. The default is the newest
                              backup that ends before the target. statehook can find that backup only for a time or an LSN. So when the base
                              backup comes from source, targetXID, targetName and targetImmediate each need backupID.
                            type: string
                          exclusive:
                            description: Exclusive stops the recovery just before
                              the target. By default it stops just after it.
                            type: boolean
                          targetImmediate:
                            description: TargetImmediate stops the recovery as soon
                              as the data is consistent, which is at the end of the
                              base backup.
                            type: boolean
                          targetLSN:
                            description: TargetLSN stops the recovery at a log sequence
                              number (LSN), which is a position in the WAL such as
                              0/3000060.
                            type: string
                          targetName:
                            description: TargetName stops the recovery at the restore
                              point of this name, which pg_create_restore_point()
                              made.
                            type: string
                          targetTLI:
                            description: |-
                              TargetTLI is the timeline to follow: latest, which is the default, or a timeline's number. PostgreSQL starts a
                              new timeline at each promotion.
                            type: string
                          targetTime:
                            description: |-
                              TargetTime stops the recovery at a time. It must have a time zone, as in 2030-01-02T03:04:05Z or 2030-01-02
                              03:04:05.678+00.
                            type: string
                          targetXID:
                            description: TargetXID stops the recovery at the transaction
                              with this ID.
                            type: string
                        type: object
                      secret:
                        description: |-
                          Secret names a Secret of your own that has the owner's login under the keys username and password. It is used in
                          place of the generated Secret NAME-app, where NAME is the Cluster's name.
                        properties:
                          name:
                            description: Name is the object's name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      source:
                        description: |-
                          Source is the name of an entry of spec.externalClusters that has barmanObjectStore. The write-ahead log (WAL) is
                          replayed from that archive. The base backup comes from there too, unless volumeSnapshots is set.
                        type: string
                      volumeSnapshots:
                        description: VolumeSnapshots name the snapshots that the first
                          instance's volumes are restored from.
                        properties:
                          storage:
                            description: Storage is the snapshot of the data volume.
                            properties:
                              apiGroup:
                                type: string
                              kind:
                                type: string
                              name:
                                type: string
                            required:
                            - kind
                            - name
                            type: object
                            x-kubernetes-map-type: atomic
                          tablespaceStorage:
                            additionalProperties:
                              description: |-
                                TypedLocalObjectReference contains enough information to let you locate the
                                typed referenced object inside the same namespace.
                              properties:
                                apiGroup:
                                  type: string
                                kind:
                                  type: string
                                name:
                                  type: string
                              required:
                              - kind
                              - name
                              type: object
                              x-kubernetes-map-type: atomic
                            description: TablespaceStorage maps a tablespace's name
                              to its snapshot.
                            type: object
                          walStorage:
                            description: WalStorage is the snapshot of the WAL volume.
                            properties:
                              apiGroup:
                                type: string
                              kind:
                                type: string
                              name:
                                type: string
                            required:
                            - kind
                            - name
                            type: object
                            x-kubernetes-map-type: atomic
                        required:
                        - storage
                        type: object
                    type: object
                type: object
              certificates:
                description: OwnCertificates name certificates of your own, in place
                  of the generated ones, and further names of the server.
                properties:
                  clientCASecret:
                    description: |-
                      ClientCASecret is a Secret whose ca.crt is the authority of clients' certificates. Without replicationTLSSecret,
                      it also needs ca.key, with which the replicas' certificate is issued.
                    type: string
                  replicationTLSSecret:
                    description: |-
                      ReplicationTLSSecret is a Secret with the certificate and key of the role streaming_replica, as tls.crt and
                      tls.key. It needs clientCASecret, which may be the same Secret.
                    type: string
                  serverAltDNSNames:
                    description: |-
                      ServerAltDNSNames are further host names or IP addresses for a generated server certificate. They cannot be used
                      with serverTLSSecret.
                    items:
                      type: string
                    type: array
                  serverCASecret:
                    description: |-
                      ServerCASecret is a Secret whose ca.crt is the authority of the server's certificate. Without serverTLSSecret, it
                      also needs ca.key, with which that certificate is issued.
                    type: string
                  serverTLSSecret:
                    description: |-
                      ServerTLSSecret is a Secret with the server's certificate and key, as tls.crt and tls.key. It needs
                      serverCASecret, which may be the same Secret.
                    type: string
                type: object
              databases:
                description: |-
                  Databases says which other namespaces may have Databases on this Cluster, and which extensions Databases may
                  ask for.
                properties:
                  allowedExtensions:
                    description: |-
                      AllowedExtensions are the extensions that Databases may ask for although PostgreSQL does not mark them as
                      trusted. A superuser creates them, so list only those that you would trust every Database with.
                    items:
                      pattern: ^[A-Za-z0-9_.@-]{1,63}$
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  allowedNamespaces:
                    description: |-
                      AllowedNamespaces are the other namespaces whose Databases may use this Cluster, as names or as patterns with *,
                      such as team-*. While there is one, the Cluster's own databases are kept closed to PUBLIC: a role that has no
                      object and no right in one of them needs GRANT CONNECT to enter it.
                    items:
                      pattern: ^[a-z0-9*-]{1,63}$
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              deletionPolicy:
                default: Retain
                description: |-
                  DeletionPolicy says what deleting the Cluster does to its volumes and generated Secrets. Retain keeps them, and
                  Delete deletes them.
                enum:
                - Retain
                - Delete
                type: string
              description:
                description: Description is free text for people. It has no effect.
                type: string
              enablePDB:
                default: true
                description: |-
                  EnablePDB adds a PodDisruptionBudget. It lets a drain evict one instance at a time, and only while all the others
                  could stand in for it. The only instance of a Cluster is evicted only in a nodeMaintenanceWindow.
                type: boolean
              enableSuperuserAccess:
                description: |-
                  EnableSuperuserAccess gives the superuser, postgres, a password. It is in the Secret NAME-superuser, where NAME
                  is the Cluster's name.
                type: boolean
              env:
                description: |-
                  Env adds environment variables to the Pods. These names are refused: POD_NAME, NAMESPACE, CLUSTER_NAME,
                  APP_USERNAME, and any that starts with PG or STATEHOOK_.
                items:
                  description: EnvVar represents an environment variable present in
                    a Container.
                  properties:
                    name:
                      type: string
                    value:
                      type: string
                    valueFrom:
                      properties:
                        configMapKeyRef:
                          properties:
                            key:
                              type: string
                            name:
                              default: ""
                              type: string
                            optional:
                              type: boolean
                          required:
                          - key
                          type: object
                          x-kubernetes-map-type: atomic
                        fieldRef:
                          properties:
                            apiVersion:
                              type: string
                            fieldPath:
                              type: string
                          required:
                          - fieldPath
                          type: object
                          x-kubernetes-map-type: atomic
                        fileKeyRef:
                          properties:
                            key:
                              type: string
                            optional:
                              default: false
                              type: boolean
                            path:
                              type: string
                            volumeName:
                              type: string
                          required:
                          - key
                          - path
                          - volumeName
                          type: object
                          x-kubernetes-map-type: atomic
                        resourceFieldRef:
                          properties:
                            containerName:
                              type: string
                            divisor:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            resource:
                              type: string
                          required:
                          - resource
                          type: object
                          x-kubernetes-map-type: atomic
                        secretKeyRef:
                          properties:
                            key:
                              type: string
                            name:
                              default: ""
                              type: string
                            optional:
                              type: boolean
                          required:
                          - key
                          type: object
                          x-kubernetes-map-type: atomic
                      type: object
                  required:
                  - name
                  type: object
                type: array
              envFrom:
                description: |-
                  EnvFrom adds the keys of Secrets and ConfigMaps as environment variables. Some variables, such as PGHOSTADDR,
                  PGOPTIONS and PGCHANNELBINDING, would redirect or restrict the Cluster's connections to its own instances. Those
                  apply only to the connection to the source server of an import or of pg_basebackup.
                items:
                  description: EnvFromSource represents the source of a set of ConfigMaps
                    or Secrets
                  properties:
                    configMapRef:
                      properties:
                        name:
                          default: ""
                          type: string
                        optional:
                          type: boolean
                      type: object
                      x-kubernetes-map-type: atomic
                    prefix:
                      type: string
                    secretRef:
                      properties:
                        name:
                          default: ""
                          type: string
                        optional:
                          type: boolean
                      type: object
                      x-kubernetes-map-type: atomic
                  type: object
                type: array
              ephemeralVolumeSource:
                description: |-
                  EphemeralVolumeSource puts each Pod's scratch space on a PVC that lasts as long as the Pod, in place of the
                  node's disk.
                properties:
                  volumeClaimTemplate:
                    description: VolumeClaimTemplate describes the PVC.
                    properties:
                      metadata:
                        description: Metadata has the PVC's labels and annotations.
                        properties:
                          annotations:
                            additionalProperties:
                              type: string
                            description: Annotations are added to the PVC. Keys that
                              statehook sets itself are refused.
                            type: object
                          labels:
                            additionalProperties:
                              type: string
                            description: Labels are added to the PVC. Keys that statehook
                              sets itself are refused.
                            type: object
                        type: object
                      spec:
                        description: Spec is the PVC's. It needs accessModes, and
                          a size of at least 384Mi.
                        properties:
                          accessModes:
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          dataSource:
                            properties:
                              apiGroup:
                                type: string
                              kind:
                                type: string
                              name:
                                type: string
                            required:
                            - kind
                            - name
                            type: object
                            x-kubernetes-map-type: atomic
                          dataSourceRef:
                            properties:
                              apiGroup:
                                type: string
                              kind:
                                type: string
                              name:
                                type: string
                              namespace:
                                type: string
                            required:
                            - kind
                            - name
                            type: object
                          resources:
                            properties:
                              limits:
                                additionalProperties:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                type: object
                              requests:
                                additionalProperties:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                type: object
                            type: object
                          selector:
                            properties:
                              matchExpressions:
                                items:
                                  description: |-
                                    A label selector requirement is a selector that contains values, a key, and an operator that
                                    relates the key and values.
                                  properties:
                                    key:
                                      type: string
                                    operator:
                                      type: string
                                    values:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  required:
                                  - key
                                  - operator
                                  type: object
                                type: array
                                x-kubernetes-list-type: atomic
                              matchLabels:
                                additionalProperties:
                                  type: string
                                type: object
                            type: object
                            x-kubernetes-map-type: atomic
                          storageClassName:
                            type: string
                          volumeAttributesClassName:
                            type: string
                          volumeMode:
                            type: string
                          volumeName:
                            type: string
                        type: object
                    required:
                    - spec
                    type: object
                required:
                - volumeClaimTemplate
                type: object
              ephemeralVolumesSizeLimit:
                description: EphemeralVolumesSizeLimit limits each Pod's shared memory
                  and scratch space.
                properties:
                  shm:
                    anyOf:
                    - type: integer
                    - type: string
                    description: Shm is the size of /dev/shm, which parallel queries
                      use.
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                  temporaryData:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      TemporaryData limits the scratch space on the node's disk, to at least 384Mi. The kubelet evicts a Pod that takes
                      more. It excludes ephemeralVolumeSource.
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                type: object
              externalClusters:
                description: ExternalClusters are other PostgreSQL servers, or their
                  archives, that bootstrap can take data from.
                items:
                  description: ExternalCluster is another PostgreSQL server, or its
                    archive, that a Cluster can take its data from.
                  properties:
                    barmanObjectStore:
                      description: |-
                        BarmanObjectStore is the server's archive of WAL and base backups, which a recovery or a replica
                        cluster reads.
                      properties:
                        azureCredentials:
                          description: AzureCredentials say how to log in to Azure
                            Blob Storage.
                          properties:
                            connectionString:
                              description: ConnectionString names the key of a Secret
                                that holds a connection string. It excludes the other
                                fields.
                              properties:
                                key:
                                  description: Key is the key that holds the value.
                                  type: string
                                name:
                                  description: Name is the name of the Secret or ConfigMap,
                                    in the Cluster's namespace.
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            inheritFromAzureAD:
                              description: InheritFromAzureAD logs in with the Pod's
                                workload identity, or else with a managed identity.
                              type: boolean
                            storageAccount:
                              description: |-
                                StorageAccount names the key of a Secret that holds the account's name. It goes with storageKey or
                                storageSasToken.
                              properties:
                                key:
                                  description: Key is the key that holds the value.
                                  type: string
                                name:
                                  description: Name is the name of the Secret or ConfigMap,
                                    in the Cluster's namespace.
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            storageKey:
                              description: StorageKey names the key of a Secret that
                                holds the account's key.
                              properties:
                                key:
                                  description: Key is the key that holds the value.
                                  type: string
                                name:
                                  description: Name is the name of the Secret or ConfigMap,
                                    in the Cluster's namespace.
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            storageSasToken:
                              description: StorageSASToken names the key of a Secret
                                that holds a shared access signature.
                              properties:
                                key:
                                  description: Key is the key that holds the value.
                                  type: string
                                name:
                                  description: Name is the name of the Secret or ConfigMap,
                                    in the Cluster's namespace.
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            useDefaultAzureCredentials:
                              description: UseDefaultAzureCredentials is like inheritFromAzureAD,
                                but first looks for a login in the Pod's environment.
                              type: boolean
                          type: object
                        data:
                          description: Data says how base backups are stored.
                          properties:
                            compression:
                              description: |-
                                Compression is the algorithm that compresses the files. If it is not set, they are not compressed. Only WAL
                                can have xz and zstd.
                              enum:
                              - gzip
                              - bzip2
                              - snappy
                              - lz4
                              - xz
                              - zstd
                              type: string
                            encryption:
                              description: |-
                                Encryption is the server-side encryption to ask the store for. If it is not set, the bucket's own setting
                                applies.
                              enum:
                              - AES256
                              - aws:kms
                              type: string
                            immediateCheckpoint:
                              description: |-
                                ImmediateCheckpoint makes the checkpoint at the start of a backup run at full speed. By default PostgreSQL
                                spreads it over time, and the backup waits for it.
                              type: boolean
                            jobs:
                              description: Jobs is the number of uploads that a backup
                                runs at the same time. The default is 2.
                              format: int32
                              minimum: 1
                              type: integer
                            maxParallel:
                              description: |-
                                MaxParallel is the number of WAL segments that are uploaded, or fetched ahead in a recovery, at the same time.
                                The default is 4. It is refused for base backups, which have jobs.
                              format: int32
                              minimum: 1
                              type: integer
                          type: object
                        destinationPath:
                          description: |-
                            DestinationPath is the bucket and the path of the archive: s3://BUCKET/PATH, gs://BUCKET/PATH, or
                            https://ACCOUNT.blob.core.windows.net/CONTAINER/PATH.
                          type: string
                        endpointCA:
                          description: EndpointCA names the key of a Secret that holds
                            the CA certificate to verify the store with.
                          properties:
                            key:
                              description: Key is the key that holds the value.
                              type: string
                            name:
                              description: Name is the name of the Secret or ConfigMap,
                                in the Cluster's namespace.
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        endpointURL:
                          description: EndpointURL is the URL of the S3 service. Set
                            it for any store other than Amazon's.
                          type: string
                        googleCredentials:
                          description: GoogleCredentials say how to log in to Google
                            Cloud Storage.
                          properties:
                            applicationCredentials:
                              description: ApplicationCredentials names the key of
                                a Secret that holds a service account's key, as JSON.
                              properties:
                                key:
                                  description: Key is the key that holds the value.
                                  type: string
                                name:
                                  description: Name is the name of the Secret or ConfigMap,
                                    in the Cluster's namespace.
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            gkeEnvironment:
                              description: GKEEnvironment logs in with the Pod's own
                                identity, unless applicationCredentials is set.
                              type: boolean
                          type: object
                        historyTags:
                          additionalProperties:
                            type: string
                          description: HistoryTags are put on the history files of
                            timelines, in place of tags.
                          type: object
                        s3Credentials:
                          description: S3Credentials say how to log in to S3. Set
                            either accessKeyId and secretAccessKey, or inheritFromIAMRole.
                          properties:
                            accessKeyId:
                              description: AccessKeyID names the key of a Secret that
                                holds the access key's ID.
                              properties:
                                key:
                                  description: Key is the key that holds the value.
                                  type: string
                                name:
                                  description: Name is the name of the Secret or ConfigMap,
                                    in the Cluster's namespace.
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            inheritFromIAMRole:
                              description: InheritFromIAMRole logs in with the Pod's
                                own IAM identity, in place of an access key.
                              type: boolean
                            region:
                              description: Region names the key of a Secret that holds
                                the bucket's region.
                              properties:
                                key:
                                  description: Key is the key that holds the value.
                                  type: string
                                name:
                                  description: Name is the name of the Secret or ConfigMap,
                                    in the Cluster's namespace.
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            secretAccessKey:
                              description: SecretAccessKey names the key of a Secret
                                that holds the secret access key.
                              properties:
                                key:
                                  description: Key is the key that holds the value.
                                  type: string
                                name:
                                  description: Name is the name of the Secret or ConfigMap,
                                    in the Cluster's namespace.
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            sessionToken:
                              description: SessionToken names the key of a Secret
                                that holds the token of temporary credentials.
                              properties:
                                key:
                                  description: Key is the key that holds the value.
                                  type: string
                                name:
                                  description: Name is the name of the Secret or ConfigMap,
                                    in the Cluster's namespace.
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                          type: object
                        serverName:
                          description: |-
                            ServerName is the folder below destinationPath that holds this server's files. The default is the name of the
                            Cluster or, in externalClusters, the name of the entry.
                          type: string
                        tags:
                          additionalProperties:
                            type: string
                          description: Tags are put on each uploaded object. Google
                            Cloud Storage has them as metadata.
                          type: object
                        wal:
                          description: WAL says how the files of the write-ahead log
                            are stored.
                          properties:
                            compression:
                              description: |-
                                Compression is the algorithm that compresses the files. If it is not set, they are not compressed. Only WAL
                                can have xz and zstd.
                              enum:
                              - gzip
                              - bzip2
                              - snappy
                              - lz4
                              - xz
                              - zstd
                              type: string
                            encryption:
                              description: |-
                                Encryption is the server-side encryption to ask the store for. If it is not set, the bucket's own setting
                                applies.
                              enum:
                              - AES256
                              - aws:kms
                              type: string
                            maxParallel:
                              description: |-
                                MaxParallel is the number of WAL segments that are uploaded, or fetched ahead in a recovery, at the same time.
                                The default is 4. It is refused for base backups, which have jobs.
                              format: int32
                              minimum: 1
                              type: integer
                          type: object
                      required:
                      - destinationPath
                      type: object
                    connectionParameters:
                      additionalProperties:
                        type: string
                      description: |-
                        ConnectionParameters say how to connect to the server. They are libpq's parameters, such as host, user, dbname
                        and sslmode. A password is refused here.
                      type: object
                    name:
                      description: |-
                        Name is how spec.bootstrap and spec.replica refer to this entry. It is also the default of
                        barmanObjectStore.serverName.
                      type: string
                    password:
                      description: Password names the key of a Secret that holds the
                        user's password.
                      properties:
                        key:
                          description: Key is the key that holds the value.
                          type: string
                        name:
                          description: Name is the name of the Secret or ConfigMap,
                            in the Cluster's namespace.
                          type: string
                      required:
                      - key
                      - name
                      type: object
                    plugin:
                      description: Plugin names an ObjectStore as the server's archive,
                        in place of barmanObjectStore.
                      properties:
                        enabled:
                          description: Enabled is true by default. With false, the
                            entry has no effect.
                          type: boolean
                        isWALArchiver:
                          description: |-
                            IsWALArchiver may have either value. As in CloudNativePG, an enabled entry of spec.plugins always receives the
                            WAL, and an entry of spec.externalClusters never does.
                          type: boolean
                        name:
                          description: Name must be barman-cloud.cloudnative-pg.io.
                          type: string
                        parameters:
                          additionalProperties:
                            type: string
                          description: |-
                            Parameters has two keys. barmanObjectName names an ObjectStore in the Cluster's namespace. serverName is the
                            folder in that store, and its default is this Cluster's name, also in spec.externalClusters.
                          type: object
                      required:
                      - name
                      type: object
                    sslCert:
                      description: SSLCert names the key of a Secret that holds the
                        client certificate to log in with.
                      properties:
                        key:
                          description: Key is the key that holds the value.
                          type: string
                        name:
                          description: Name is the name of the Secret or ConfigMap,
                            in the Cluster's namespace.
                          type: string
                      required:
                      - key
                      - name
                      type: object
                    sslKey:
                      description: SSLKey names the key of a Secret that holds the
                        private key of the client certificate.
                      properties:
                        key:
                          description: Key is the key that holds the value.
                          type: string
                        name:
                          description: Name is the name of the Secret or ConfigMap,
                            in the Cluster's namespace.
                          type: string
                      required:
                      - key
                      - name
                      type: object
                    sslRootCert:
                      description: SSLRootCert names the key of a Secret that holds
                        the CA certificate to verify the server with.
                      properties:
                        key:
                          description: Key is the key that holds the value.
                          type: string
                        name:
                          description: Name is the name of the Secret or ConfigMap,
                            in the Cluster's namespace.
                          type: string
                      required:
                      - key
                      - name
                      type: object
                  required:
                  - name
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              failoverDelay:
                description: |-
                  FailoverDelay is how many seconds the replicas go on waiting for a silent primary after its Lease has run out.
                  The default is 0. It does not delay a switchover, or the handover of a primary that shuts down.
                format: int32
                minimum: 0
                type: integer
              imageCatalogRef:
                description: ImageCatalog takes the image from an ImageCatalog or
                  a ClusterImageCatalog, in place of imageName.
                properties:
                  apiGroup:
                    description: APIGroup may be left out. Both values mean statehook's
                      own catalogs, and never CloudNativePG's.
                    enum:
                    - statehook.dev
                    - postgresql.cnpg.io
                    type: string
                  kind:
                    description: Kind is that of the catalog. An ImageCatalog must
                      be in the Cluster's namespace.
                    enum:
                    - ImageCatalog
                    - ClusterImageCatalog
                    type: string
                  major:
                    description: Major is the major version of PostgreSQL whose entry
                      is used. A higher one starts a major upgrade.
                    format: int32
                    minimum: 13
                    type: integer
                  name:
                    description: Name is that of the catalog.
                    type: string
                required:
                - kind
                - major
                - name
                type: object
              imageName:
                description: |-
                  ImageName is a container image of PostgreSQL 13 or later. If it is not set, a new Cluster takes the default image
                  of the statehook installation, and keeps it even if that default changes. A change restarts the instances. A
                  higher major version starts a major upgrade.
                type: string
              imagePullPolicy:
                description: ImagePullPolicy says when a node pulls the PostgreSQL
                  image.
                enum:
                - Always
                - IfNotPresent
                - Never
                type: string
              imagePullSecrets:
                description: ImagePullSecrets name the Secrets with which the Pods
                  pull the PostgreSQL image and statehook's own image.
                items:
                  description: LocalRef names an object in the parent's own namespace.
                  properties:
                    name:
                      description: Name is the object's name.
                      maxLength: 253
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                type: array
              inheritedMetadata:
                description: InheritedMetadata holds labels and annotations for every
                  object that statehook makes for this Cluster.
                properties:
                  annotations:
                    additionalProperties:
                      type: string
                    description: Annotations are added to each of those objects. Keys
                      that statehook sets itself are refused.
                    type: object
                  labels:
                    additionalProperties:
                      type: string
                    description: Labels are added to each of those objects. Keys that
                      statehook sets itself are refused.
                    type: object
                type: object
              instances:
                default: 1
                description: Instances is the number of PostgreSQL servers. One is
                  the primary, and the others are its streaming replicas.
                format: int32
                maximum: 32
                minimum: 1
                type: integer
              jobResources:
                description: JobResources are the requests and limits of Jobs, in
                  place of resources. A change restarts no instance.
                properties:
                  claims:
                    items:
                      description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                      properties:
                        name:
                          type: string
                        request:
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
                    type: object
                  requests:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    type: object
                type: object
              livenessProbeTimeout:
                description: |-
                  LivenessProbeTimeout is for how many seconds PostgreSQL may hang before its container restarts. The default is
                  60. probes.liveness.failureThreshold overrides it.
                format: int32
                minimum: 1
                type: integer
              logLevel:
                description: |-
                  LogLevel is the least severity that the instances' managers log. The default is info. It does not apply to
                  PostgreSQL's own messages. A change restarts nothing.
                enum:
                - error
                - warning
                - info
                - debug
                - trace
                type: string
              lostNodeDelay:
                description: |-
                  LostNodeDelay is how many seconds an instance may be stranded on a node that does not answer, or that its Pod
                  cannot return to. Then a new instance replaces it. Its volumes are kept. If this is not set, the Cluster waits
                  for the node for ever.
                format: int32
                minimum: 1
                type: integer
              managed:
                description: ManagedObjects are roles in PostgreSQL, and further Services.
                properties:
                  roles:
                    description: Roles are roles in PostgreSQL. One that is taken
                      off this list stays as it is.
                    items:
                      description: ManagedRole is a role in PostgreSQL. One that already
                        exists is changed to match, also in what is left out here.
                      properties:
                        bypassrls:
                          description: BypassRLS exempts the role from row-level security.
                          type: boolean
                        clientCertificate:
                          description: ClientCertificate has a certificate issued
                            and renewed, with which the role can log in.
                          properties:
                            enabled:
                              description: Enabled is true by default. With false,
                                no certificate is issued.
                              type: boolean
                            secretName:
                              description: |-
                                SecretName is the Secret that gets tls.crt and tls.key. It must end in -client-cert. A Cluster's entry needs it,
                                and a DatabaseRole's default is its own name with that ending.
                              type: string
                          type: object
                        comment:
                          description: Comment describes the role.
                          type: string
                        connectionLimit:
                          description: ConnectionLimit is the most sessions that the
                            role may have at once. The default, -1, is no limit.
                          format: int32
                          minimum: -1
                          type: integer
                        createdb:
                          description: CreateDB lets the role create databases.
                          type: boolean
                        createrole:
                          description: CreateRole lets the role create and change
                            other roles.
                          type: boolean
                        disablePassword:
                          description: DisablePassword takes the role's password away.
                          type: boolean
                        ensure:
                          description: |-
                            Ensure is present, which is the default, or absent. An absent role is dropped once it owns nothing, and has no
                            right on any object.
                          enum:
                          - present
                          - absent
                          type: string
                        inRoles:
                          description: InRoles are the roles that this one is a member
                            of. It is taken out of any other.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        inherit:
                          description: Inherit gives the role the rights of those
                            in inRoles without SET ROLE. The default is true.
                          type: boolean
                        login:
                          description: Login lets the role log in.
                          type: boolean
                        name:
                          description: Name is the name of the role.
                          maxLength: 63
                          minLength: 1
                          type: string
                        passwordSecret:
                          description: |-
                            PasswordSecret names a Secret with the keys username and password. The password may be a SCRAM-SHA-256 or MD5
                            hash. Without this field, the role keeps the password that it has.
                          properties:
                            name:
                              description: Name is the object's name.
                              maxLength: 253
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                        replication:
                          description: Replication lets the role stream WAL, and make
                            and drop replication slots.
                          type: boolean
                        superuser:
                          description: Superuser lets the role do anything, also with
                            the server's files.
                          type: boolean
                        validUntil:
                          description: ValidUntil is when the password expires. The
                            default is never.
                          format: date-time
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  services:
                    description: Services add Services for the instances, or leave
                      out default ones.
                    properties:
                      additional:
                        description: Additional are further Services. One that is
                          taken off this list is deleted.
                        items:
                          description: AdditionalService is a further Service for
                            a Cluster's instances.
                          properties:
                            selectorType:
                              description: 'SelectorType says where the Service leads:
                                rw to the primary, ro to the replicas, and r to all
                                instances.'
                              enum:
                              - rw
                              - ro
                              - r
                              type: string
                            serviceTemplate:
                              description: ServiceTemplate describes the Service.
                              properties:
                                metadata:
                                  description: Metadata has the Service's name, labels
                                    and annotations.
                                  properties:
                                    annotations:
                                      additionalProperties:
                                        type: string
                                      description: Annotations are added to the Service.
                                        inheritedMetadata overrides them.
                                      type: object
                                    labels:
                                      additionalProperties:
                                        type: string
                                      description: Labels are added to the Service.
                                        statehook's own labels and inheritedMetadata
                                        override them.
                                      type: object
                                    name:
                                      description: Name is the Service's. It is added
                                        to the generated certificate of the server.
                                      type: string
                                  required:
                                  - name
                                  type: object
                                spec:
                                  description: |-
                                    Spec is the Service's. The port 5432 is added, unless a port has that number or the name postgres. The fields
                                    selector, externalIPs and externalName are refused.
                                  properties:
                                    allocateLoadBalancerNodePorts:
                                      type: boolean
                                    clusterIP:
                                      type: string
                                    clusterIPs:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    externalIPs:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    externalName:
                                      type: string
                                    externalTrafficPolicy:
                                      type: string
                                    healthCheckNodePort:
                                      format: int32
                                      type: integer
                                    internalTrafficPolicy:
                                      type: string
                                    ipFamilies:
                                      items:
                                        description: |-
                                          IPFamily represents the IP Family (IPv4 or IPv6). This type is used
                                          to express the family of an IP expressed by a type (e.g. service.spec.ipFamilies).
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    ipFamilyPolicy:
                                      type: string
                                    loadBalancerClass:
                                      type: string
                                    loadBalancerIP:
                                      type: string
                                    loadBalancerSourceRanges:
                                      items:
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    ports:
                                      items:
                                        description: ServicePort contains information
                                          on service's port.
                                        properties:
                                          appProtocol:
                                            type: string
                                          name:
                                            type: string
                                          nodePort:
                                            format: int32
                                            type: integer
                                          port:
                                            format: int32
                                            type: integer
                                          protocol:
                                            default: TCP
                                            type: string
                                          targetPort:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            x-kubernetes-int-or-string: true
                                        required:
                                        - port
                                        type: object
                                      type: array
                                      x-kubernetes-list-map-keys:
                                      - port
                                      - protocol
                                      x-kubernetes-list-type: map
                                    publishNotReadyAddresses:
                                      type: boolean
                                    selector:
                                      additionalProperties:
                                        type: string
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    sessionAffinity:
                                      type: string
                                    sessionAffinityConfig:
                                      properties:
                                        clientIP:
                                          properties:
                                            timeoutSeconds:
                                              format: int32
                                              type: integer
                                          type: object
                                      type: object
                                    trafficDistribution:
                                      type: string
                                    type:
                                      type: string
                                  type: object
                              required:
                              - metadata
                              type: object
                            updateStrategy:
                              description: |-
                                UpdateStrategy says how a change of this entry is carried out. With patch, the default, the Service is updated.
                                With replace, it is deleted and made again, so that fields such as clusterIP can change.
                              enum:
                              - patch
                              - replace
                              type: string
                          required:
                          - selectorType
                          - serviceTemplate
                          type: object
                        maxItems: 32
                        type: array
                      disabledDefaultServices:
                        description: DisabledDefaultServices may list ro and r, to
                          do without the Services NAME-ro and NAME-r.
                        items:
                          description: ServiceSelector says which instances a Service
                            leads to.
                          enum:
                          - rw
                          - ro
                          - r
                          type: string
                        type: array
                    type: object
                type: object
              maxSyncReplicas:
                description: MaxSyncReplicas is a field of CloudNativePG that statehook
                  refuses. Use postgresql.synchronous.
                type: integer
                x-kubernetes-validations:
                - message: statehook does not support this field of CloudNativePG's;
                    write postgresql.synchronous
                  rule: "false"
              minSyncReplicas:
                description: MinSyncReplicas is a field of CloudNativePG that statehook
                  refuses. Use postgresql.synchronous.
                type: integer
                x-kubernetes-validations:
                - message: statehook does not support this field of CloudNativePG's;
                    write postgresql.synchronous
                  rule: "false"
              monitoring:
                description: Metrics says what the instances serve to Prometheus,
                  on port 9187.
                properties:
                  customQueriesConfigMap:
                    description: |-
                      CustomQueriesConfigMap names keys of ConfigMaps that hold further queries. A query takes the place of a default
                      one, or of an earlier one, with the same name.
                    items:
                      description: KeyRef names one key of a Secret or ConfigMap in
                        the Cluster's namespace.
                      properties:
                        key:
                          description: Key is the key that holds the value.
                          type: string
                        name:
                          description: Name is the name of the Secret or ConfigMap,
                            in the Cluster's namespace.
                          type: string
                      required:
                      - key
                      - name
                      type: object
                    type: array
                  customQueriesSecret:
                    description: CustomQueriesSecret names keys of Secrets that hold
                      further queries. They come after those of the ConfigMaps.
                    items:
                      description: KeyRef names one key of a Secret or ConfigMap in
                        the Cluster's namespace.
                      properties:
                        key:
                          description: Key is the key that holds the value.
                          type: string
                        name:
                          description: Name is the name of the Secret or ConfigMap,
                            in the Cluster's namespace.
                          type: string
                      required:
                      - key
                      - name
                      type: object
                    type: array
                  disableDefaultQueries:
                    description: |-
                      DisableDefaultQueries leaves out the metrics that come from PostgreSQL's statistics views. Those whose names
                      begin with cnpg_collector_ or statehook_ are always served.
                    type: boolean
                  enablePodMonitor:
                    description: |-
                      EnablePodMonitor makes a PodMonitor of the Cluster's name, so that the Prometheus Operator scrapes the instances.
                      It needs the chart's value optionalKinds.podmonitors.
                    type: boolean
                  metricsQueriesTTL:
                    description: |-
                      MetricsQueriesTTL is how long the result of a query is served before a scrape runs the query again. The default
                      is 30s. With 0s, every scrape runs the queries.
                    type: string
                  podMonitorMetricRelabelings:
                    description: PodMonitorMetricRelabelings change or drop the scraped
                      samples before Prometheus stores them.
                    items:
                      description: Relabeling is one of Prometheus's relabeling rules,
                        as a PodMonitor spells it.
                      properties:
                        action:
                          description: |-
                            Action is replace, keep, drop, keepequal, dropequal, hashmod, labelmap, labeldrop, labelkeep, lowercase or
                            uppercase. The default is replace.
                          enum:
                          - replace
                          - Replace
                          - keep
                          - Keep
                          - drop
                          - Drop
                          - hashmod
                          - HashMod
                          - labelmap
                          - LabelMap
                          - labeldrop
                          - LabelDrop
                          - labelkeep
                          - LabelKeep
                          - lowercase
                          - Lowercase
                          - uppercase
                          - Uppercase
                          - keepequal
                          - KeepEqual
                          - dropequal
                          - DropEqual
                          type: string
                        modulus:
                          description: Modulus is what the action hashmod divides
                            by.
                          format: int64
                          type: integer
                        regex:
                          description: Regex is the regular expression to match. The
                            default matches everything.
                          type: string
                        replacement:
                          description: Replacement is that result, and may refer to
                            the groups of regex. The default is $1.
                          type: string
                        separator:
                          description: Separator stands between those values. The
                            default is a semicolon.
                          type: string
                        sourceLabels:
                          description: SourceLabels are the labels whose values are
                            joined, and then matched.
                          items:
                            type: string
                          type: array
                        targetLabel:
                          description: TargetLabel is the label that gets the result.
                          type: string
                      type: object
                    type: array
                  podMonitorRelabelings:
                    description: PodMonitorRelabelings change the labels of each instance
                      before that PodMonitor has it scraped.
                    items:
                      description: Relabeling is one of Prometheus's relabeling rules,
                        as a PodMonitor spells it.
                      properties:
                        action:
                          description: |-
                            Action is replace, keep, drop, keepequal, dropequal, hashmod, labelmap, labeldrop, labelkeep, lowercase or
                            uppercase. The default is replace.
                          enum:
                          - replace
                          - Replace
                          - keep
                          - Keep
                          - drop
                          - Drop
                          - hashmod
                          - HashMod
                          - labelmap
                          - LabelMap
                          - labeldrop
                          - LabelDrop
                          - labelkeep
                          - LabelKeep
                          - lowercase
                          - Lowercase
                          - uppercase
                          - Uppercase
                          - keepequal
                          - KeepEqual
                          - dropequal
                          - DropEqual
                          type: string
                        modulus:
                          description: Modulus is what the action hashmod divides
                            by.
                          format: int64
                          type: integer
                        regex:
                          description: Regex is the regular expression to match. The
                            default matches everything.
                          type: string
                        replacement:
                          description: Replacement is that result, and may refer to
                            the groups of regex. The default is $1.
                          type: string
                        separator:
                          description: Separator stands between those values. The
                            default is a semicolon.
                          type: string
                        sourceLabels:
                          description: SourceLabels are the labels whose values are
                            joined, and then matched.
                          items:
                            type: string
                          type: array
                        targetLabel:
                          description: TargetLabel is the label that gets the result.
                          type: string
                      type: object
                    type: array
                  tls:
                    description: TLS protects the metrics' port.
                    properties:
                      enabled:
                        description: Enabled serves the metrics only over HTTPS, with
                          PostgreSQL's server certificate.
                        type: boolean
                    type: object
                type: object
              nodeMaintenanceWindow:
                description: NodeMaintenanceWindow says how nodes are drained whose
                  instances cannot simply start elsewhere.
                properties:
                  inProgress:
                    description: InProgress opens the window. Replicas and a primary
                      that has replicas can be evicted without it.
                    type: boolean
                  reusePVC:
                    description: |-
                      ReusePVC says whether a drained node comes back. With true, the default, even a Cluster's only instance may be
                      evicted, and lostNodeDelay does not apply. With false, an instance on a cordoned node is first replaced by a new
                      one elsewhere, and the drain waits for that.
                    type: boolean
                type: object
              plugins:
                description: |-
                  Plugins name an ObjectStore as the archive, in place of backup.barmanObjectStore. The only plugin is
                  barman-cloud.cloudnative-pg.io.
                items:
                  description: Plugin names an archive the way that CloudNativePG's
                    Barman Cloud plugin does. No plugin has to be installed.
                  properties:
                    enabled:
                      description: Enabled is true by default. With false, the entry
                        has no effect.
                      type: boolean
                    isWALArchiver:
                      description: |-
                        IsWALArchiver may have either value. As in CloudNativePG, an enabled entry of spec.plugins always receives the
                        WAL, and an entry of spec.externalClusters never does.
                      type: boolean
                    name:
                      description: Name must be barman-cloud.cloudnative-pg.io.
                      type: string
                    parameters:
                      additionalProperties:
                        type: string
                      description: |-
                        Parameters has two keys. barmanObjectName names an ObjectStore in the Cluster's namespace. serverName is the
                        folder in that store, and its default is this Cluster's name, also in spec.externalClusters.
                      type: object
                  required:
                  - name
                  type: object
                type: array
              podSecurityContext:
                description: |-
                  PodSecurityContext is that of every Pod. A field that is not set keeps statehook's value. runAsUser and
                  runAsGroup override postgresUID and postgresGID. The user cannot be root, and cannot change once there is data.
                properties:
                  appArmorProfile:
                    properties:
                      localhostProfile:
                        type: string
                      type:
                        type: string
                    required:
                    - type
                    type: object
                  fsGroup:
                    format: int64
                    type: integer
                  fsGroupChangePolicy:
                    type: string
                  runAsGroup:
                    format: int64
                    type: integer
                  runAsNonRoot:
                    type: boolean
                  runAsUser:
                    format: int64
                    type: integer
                  seLinuxChangePolicy:
                    type: string
                  seLinuxOptions:
                    properties:
                      level:
                        type: string
                      role:
                        type: string
                      type:
                        type: string
                      user:
                        type: string
                    type: object
                  seccompProfile:
                    properties:
                      localhostProfile:
                        type: string
                      type:
                        type: string
                    required:
                    - type
                    type: object
                  supplementalGroups:
                    items:
                      format: int64
                      type: integer
                    type: array
                    x-kubernetes-list-type: atomic
                  supplementalGroupsPolicy:
                    type: string
                  sysctls:
                    items:
                      description: Sysctl defines a kernel parameter to be set
                      properties:
                        name:
                          type: string
                        value:
                          type: string
                      required:
                      - name
                      - value
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  windowsOptions:
                    properties:
                      gmsaCredentialSpec:
                        type: string
                      gmsaCredentialSpecName:
                        type: string
                      hostProcess:
                        type: boolean
                      runAsUserName:
                        type: string
                    type: object
                type: object
              podSelectorRefs:
                description: PodSelectors name groups of Pods in this namespace, whose
                  addresses the rules of postgresql.pg_hba can use.
                items:
                  description: PodSelector gives a name to some Pods of the Cluster's
                    namespace.
                  properties:
                    name:
                      description: Name is what a rule of postgresql.pg_hba writes
                        as its address, in the form ${podselector:NAME}.
                      pattern: ^[a-z]([a-z0-9_-]*[a-z0-9])?$
                      type: string
                    selector:
                      description: Selector picks the Pods by their labels.
                      properties:
                        matchExpressions:
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                              values:
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                  required:
                  - name
                  - selector
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              postgresGID:
                default: 26
                description: PostgresGID is the ID of the group that PostgreSQL runs
                  as. It cannot change.
                format: int64
                minimum: 1
                type: integer
                x-kubernetes-validations:
                - message: postgresGID cannot change; if the Cluster has no data yet,
                    delete it and apply it again
                  rule: self == oldSelf
              postgresMajorVersion:
                description: |-
                  PostgresMajorVersion is the major version of PostgreSQL in imageName, such as 17. Set it if the image's tag or
                  digest does not show the version.
                format: int32
                minimum: 13
                type: integer
              postgresUID:
                default: 26
                description: |-
                  PostgresUID is the ID of the user that PostgreSQL runs as. The image need not know that user. It cannot change.
                  Where statehook is installed with assignedUsers, a new Cluster that leaves both this and postgresGID at 26 runs
                  as the user of its namespace.
                format: int64
                minimum: 1
                type: integer
                x-kubernetes-validations:
                - message: postgresUID cannot change; if the Cluster has no data yet,
                    delete it and apply it again
                  rule: self == oldSelf
              postgresql:
                description: 'PostgreSQL holds the server''s configuration: its parameters,
                  its rules for logins, and synchronous replication.'
                properties:
                  enableAlterSystem:
                    description: |-
                      EnableAlterSystem says whether a superuser may run ALTER SYSTEM, as by default. Even then, a value that
                      parameters would refuse is undone.
                    type: boolean
                  extensions:
                    description: |-
                      Extensions are mounted from images of their own, below /extensions. They need PostgreSQL 18, and a Kubernetes
                      with image volumes. A change restarts the instances.
                    items:
                      description: ExtensionImage is an extension in an image of its
                        own. Its directories are relative to the root of that image.
                      properties:
                        bin_path:
                          description: BinPath lists the directories to add to PostgreSQL's
                            PATH.
                          items:
                            type: string
                          type: array
                        dynamic_library_path:
                          description: DynamicLibraryPath lists the directories to
                            add to the parameter of that name. The default is lib.
                          items:
                            type: string
                          type: array
                        env:
                          description: Env adds environment variables. Each replaces
                            its namesake in spec.env, or in an earlier extension.
                          items:
                            description: ExtensionVariable is an environment variable
                              that an extension needs.
                            properties:
                              name:
                                description: Name is the variable's. PATH, LD_LIBRARY_PATH
                                  and the names that spec.env refuses are refused.
                                type: string
                              value:
                                description: |-
                                  Value may hold ${image_root}, which stands for the directory where the image is mounted. Write $${ for a
                                  literal ${.
                                type: string
                            required:
                            - name
                            - value
                            type: object
                          type: array
                          x-kubernetes-list-map-keys:
                          - name
                          x-kubernetes-list-type: map
                        extension_control_path:
                          description: ExtensionControlPath lists the directories
                            to add to the parameter of that name. The default is share.
                          items:
                            type: string
                          type: array
                        image:
                          description: Image has the reference of the image, and its
                            pullPolicy.
                          properties:
                            pullPolicy:
                              type: string
                            reference:
                              type: string
                          type: object
                        ld_library_path:
                          description: LdLibraryPath lists the directories to add
                            to PostgreSQL's LD_LIBRARY_PATH.
                          items:
                            type: string
                          type: array
                        name:
                          description: |-
                            Name says where the image is mounted: at /extensions/NAME. It also picks the extension from the Cluster's
                            catalog, whose entry gives each field that is not set here.
                          maxLength: 59
                          pattern: ^[a-z0-9]([-a-z0-9_]*[a-z0-9])?$
                          type: string
                      required:
                      - name
                      type: object
                    type: array
                  ldap:
                    description: LDAP has a directory server check the password of
                      every login that no rule of pg_hba matches.
                    properties:
                      bindAsAuth:
                        description: BindAsAuth logs in to the directory under a name
                          that is made from the role's.
                        properties:
                          prefix:
                            description: Prefix comes before the role's name, as in
                              "uid=".
                            type: string
                          suffix:
                            description: Suffix comes after the role's name, as in
                              ",dc=example,dc=org".
                            type: string
                        type: object
                      bindSearchAuth:
                        description: BindSearchAuth searches the directory for the
                          role's entry, and logs in as that.
                        properties:
                          baseDN:
                            description: BaseDN is the entry below which the search
                              looks.
                            type: string
                          bindDN:
                            description: BindDN is the account that searches. Without
                              it, the search is anonymous.
                            type: string
                          bindPassword:
                            description: BindPassword names the key of a Secret with
                              that account's password.
                            properties:
                              key:
                                description: Key is the key that holds the value.
                                type: string
                              name:
                                description: Name is the name of the Secret or ConfigMap,
                                  in the Cluster's namespace.
                                type: string
                            required:
                            - key
                            - name
                            type: object
                          searchAttribute:
                            description: SearchAttribute is the attribute that holds
                              the role's name. The default is uid.
                            type: string
                          searchFilter:
                            description: SearchFilter takes the place of searchAttribute.
                              In it, $username stands for the role's name.
                            type: string
                        type: object
                      port:
                        description: Port is the server's port. The default is that
                          of the scheme.
                        format: int32
                        maximum: 65535
                        minimum: 0
                        type: integer
                      scheme:
                        description: Scheme is ldap, the default, or ldaps for a connection
                          that begins with TLS.
                        enum:
                        - ldap
                        - ldaps
                        type: string
                      server:
                        description: |-
                          Server is the host name or the address of the directory server. Several are separated by spaces, and are tried in
                          turn.
                        type: string
                      tls:
                        description: TLS encrypts a connection of the scheme ldap
                          with StartTLS.
                        type: boolean
                    required:
                    - server
                    type: object
                  parameters:
                    additionalProperties:
                      type: string
                    description: |-
                      Parameters go into postgresql.conf. A change is applied with a reload, or with a restart if the parameter needs
                      one.
                    type: object
                  pg_hba:
                    description: |-
                      PgHBA are lines for pg_hba.conf. They come before the rule that lets any role log in with its password. The
                      address ${podselector:NAME} stands for the Pods of an entry of podSelectorRefs.
                    items:
                      type: string
                    type: array
                  pg_ident:
                    description: PgIdent are lines for pg_ident.conf. They make the
                      user name maps that rules of pg_hba name with map=.
                    items:
                      type: string
                    type: array
                  shared_preload_libraries:
                    description: |-
                      SharedPreloadLibraries lists the libraries that PostgreSQL loads at its start. It overrides
                      shared_preload_libraries in parameters.
                    items:
                      type: string
                    type: array
                  syncReplicaElectionConstraint:
                    description: |-
                      SyncReplicaElectionConstraint requires the replicas that a commit waits for to be in another zone than the
                      primary.
                    properties:
                      enabled:
                        description: Enabled lets only those replicas confirm a commit
                          that are in another zone than the primary.
                        type: boolean
                      nodeLabelsAntiAffinity:
                        description: |-
                          NodeLabelsAntiAffinity are the labels of a node that make up its zone, such as topology.kubernetes.io/zone. Two
                          nodes are in different zones if the value of one of these labels differs.
                        items:
                          type: string
                        type: array
                    required:
                    - enabled
                    type: object
                  synchronous:
                    description: Synchronous makes each commit wait until replicas
                      have it. Without it, a failover can lose the last commits.
                    properties:
                      dataDurability:
                        default: required
                        description: |-
                          DataDurability says what happens while fewer replicas are available than number asks for. With required, commits
                          wait, and no failover loses an acknowledged commit. With preferred, commits wait only for the replicas that are
                          available.
                        enum:
                        - required
                        - preferred
                        type: string
                      failoverQuorum:
                        description: |-
                          FailoverQuorum lets a replica take over only if it is sure to have every commit that replicas have confirmed.
                          With dataDurability required, that is checked whatever this says. With true, a spec is refused under which
                          standbys outside the Cluster alone could confirm a commit.
                        type: boolean
                      maxStandbyNamesFromCluster:
                        description: |-
                          MaxStandbyNamesFromCluster is how many of the Cluster's replicas may confirm commits at a time. When one of them
                          is lost, commits wait until another has taken its place. By default, all may.
                        format: int32
                        minimum: 0
                        type: integer
                      method:
                        default: any
                        description: |-
                          Method says which replicas a commit waits for. With any, it waits for the fastest ones. With first, it waits for
                          those whose names sort first.
                        enum:
                        - any
                        - first
                        type: string
                      number:
                        description: |-
                          Number is how many replicas must have a commit on disk before it is acknowledged. It must be less than
                          spec.instances, plus the names in standbyNamesPre and standbyNamesPost.
                        format: int32
                        minimum: 1
                        type: integer
                      standbyNamesPost:
                        description: StandbyNamesPost is like standbyNamesPre, but
                          they come after the Cluster's replicas.
                        items:
                          type: string
                        type: array
                      standbyNamesPre:
                        description: |-
                          StandbyNamesPre are the application names of standbys outside the Cluster that may confirm commits. They come
                          before the Cluster's replicas.
                        items:
                          type: string
                        type: array
                    required:
                    - number
                    type: object
                type: object
              primaryLease:
                description: PrimaryLease sets the timing of the Lease that the primary
                  holds.
                properties:
                  leaseDurationSeconds:
                    description: LeaseDurationSeconds is how long the replicas wait
                      for a primary that has gone silent. The default is 12.
                    format: int32
                    maximum: 600
                    minimum: 3
                    type: integer
                  renewDeadlineSeconds:
                    description: |-
                      RenewDeadlineSeconds is how long a primary goes on that reaches neither the API server nor its replicas. The
                      default, and the most, is two thirds of leaseDurationSeconds. The rest is the margin in which it stops.
                    format: int32
                    minimum: 1
                    type: integer
                  retryPeriodSeconds:
                    description: |-
                      RetryPeriodSeconds is how often the primary renews the Lease. The default is a quarter of renewDeadlineSeconds,
                      and the most is half of it.
                    format: int32
                    minimum: 1
                    type: integer
                type: object
              primaryUpdateMethod:
                description: |-
                  PrimaryUpdateMethod says how a change that needs a restart reaches the primary. With restart, the default, the
                  same instance restarts and stays the primary. With switchover, a replica becomes the primary first, which stops
                  writes for a shorter time.
                enum:
                - restart
                - switchover
                type: string
              primaryUpdateStrategy:
                description: |-
                  PrimaryUpdateStrategy says when a change that needs a restart reaches the primary, after the replicas have it.
                  With unsupervised, the default, that happens by itself. With supervised, the primary waits until you ask for a
                  switchover or delete its Pod.
                enum:
                - unsupervised
                - supervised
                type: string
              priorityClassName:
                description: PriorityClassName names the PriorityClass of the Pods.
                type: string
              probes:
                description: Probes change how the kubelet checks the instances.
                properties:
                  liveness:
                    description: |-
                      Liveness restarts the container of a server that hangs. By default it is tried every 10 seconds, and may fail 6
                      times.
                    properties:
                      failureThreshold:
                        description: FailureThreshold is how many tries in a row must
                          fail for the probe to fail.
                        format: int32
                        type: integer
                      initialDelaySeconds:
                        description: InitialDelaySeconds is the time from the container's
                          start to the first try.
                        format: int32
                        type: integer
                      isolationCheck:
                        description: |-
                          IsolationCheck is for manifests of CloudNativePG. Here a primary that is cut off always stops, within the time
                          that primaryLease sets. A change restarts nothing.
                        properties:
                          connectionTimeout:
                            description: ConnectionTimeout is refused unless it is
                              CloudNativePG's default, 1000.
                            format: int32
                            type: integer
                          enabled:
                            description: Enabled cannot switch statehook's fencing
                              off. With false, the condition SafeSettings says so.
                            type: boolean
                          requestTimeout:
                            description: RequestTimeout is refused unless it is CloudNativePG's
                              default, 1000.
                            format: int32
                            type: integer
                        type: object
                      periodSeconds:
                        description: PeriodSeconds is the time between two tries.
                          If failureThreshold is set, the default is 10.
                        format: int32
                        type: integer
                      successThreshold:
                        description: SuccessThreshold is how many tries in a row must
                          pass. Only readiness can have more than 1.
                        format: int32
                        type: integer
                      terminationGracePeriodSeconds:
                        description: |-
                          TerminationGracePeriodSeconds is how long PostgreSQL may take to stop once the probe has failed. The default is
                          stopDelay for startup, and 5 for liveness. Readiness has none.
                        format: int64
                        type: integer
                      timeoutSeconds:
                        description: TimeoutSeconds is how long one try may take.
                          The default is 5.
                        format: int32
                        type: integer
                    type: object
                  readiness:
                    description: |-
                      Readiness decides whether the Services lead to the instance. By default it is tried every 2 seconds, and may fail
                      3 times.
                    properties:
                      failureThreshold:
                        description: FailureThreshold is how many tries in a row must
                          fail for the probe to fail.
                        format: int32
                        type: integer
                      initialDelaySeconds:
                        description: InitialDelaySeconds is the time from the container's
                          start to the first try.
                        format: int32
                        type: integer
                      maximumLag:
                        anyOf:
                        - type: integer
                        - type: string
                        description: |-
                          MaximumLag is how many bytes of its primary's WAL a replica may have left to replay, such as 16Mi. It needs the
                          type streaming.
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      periodSeconds:
                        description: PeriodSeconds is the time between two tries.
                          If failureThreshold is set, the default is 10.
                        format: int32
                        type: integer
                      successThreshold:
                        description: SuccessThreshold is how many tries in a row must
                          pass. Only readiness can have more than 1.
                        format: int32
                        type: integer
                      terminationGracePeriodSeconds:
                        description: |-
                          TerminationGracePeriodSeconds is how long PostgreSQL may take to stop once the probe has failed. The default is
                          stopDelay for startup, and 5 for liveness. Readiness has none.
                        format: int64
                        type: integer
                      timeoutSeconds:
                        description: TimeoutSeconds is how long one try may take.
                          The default is 5.
                        format: int32
                        type: integer
                      type:
                        description: |-
                          Type says what a server that the manager has started must do to pass. With pg_isready, it accepts connections.
                          With query, the default, it also lets the superuser in. With streaming, a replica also receives WAL.
                        enum:
                        - pg_isready
                        - query
                        - streaming
                        type: string
                    type: object
                  startup:
                    description: |-
                      Startup holds the other probes back until it has passed once. It is tried every second by default, for
                      startDelay. If it never passes, the container restarts. Without it, Liveness enforces startDelay.
                    properties:
                      failureThreshold:
                        description: FailureThreshold is how many tries in a row must
                          fail for the probe to fail.
                        format: int32
                        type: integer
                      initialDelaySeconds:
                        description: InitialDelaySeconds is the time from the container's
                          start to the first try.
                        format: int32
                        type: integer
                      maximumLag:
                        anyOf:
                        - type: integer
                        - type: string
                        description: |-
                          MaximumLag is how many bytes of its primary's WAL a replica may have left to replay, such as 16Mi. It needs the
                          type streaming.
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      periodSeconds:
                        description: PeriodSeconds is the time between two tries.
                          If failureThreshold is set, the default is 10.
                        format: int32
                        type: integer
                      successThreshold:
                        description: SuccessThreshold is how many tries in a row must
                          pass. Only readiness can have more than 1.
                        format: int32
                        type: integer
                      terminationGracePeriodSeconds:
                        description: |-
                          TerminationGracePeriodSeconds is how long PostgreSQL may take to stop once the probe has failed. The default is
                          stopDelay for startup, and 5 for liveness. Readiness has none.
                        format: int64
                        type: integer
                      timeoutSeconds:
                        description: TimeoutSeconds is how long one try may take.
                          The default is 5.
                        format: int32
                        type: integer
                      type:
                        description: |-
                          Type says what a server that the manager has started must do to pass. With pg_isready, it accepts connections.
                          With query, the default, it also lets the superuser in. With streaming, a replica also receives WAL.
                        enum:
                        - pg_isready
                        - query
                        - streaming
                        type: string
                    type: object
                type: object
              projectedVolumeTemplate:
                description: |-
                  ProjectedVolumeTemplate mounts keys of Secrets and ConfigMaps, and the other sources of a projected volume, at
                  /projected. A change in what they hold restarts nothing.
                properties:
                  defaultMode:
                    format: int32
                    type: integer
                  sources:
                    items:
                      description: |-
                        Projection that may be projected along with other supported volume types.
                        Exactly one of these fields must be set.
                      properties:
                        clusterTrustBundle:
                          properties:
                            labelSelector:
                              properties:
                                matchExpressions:
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            name:
                              type: string
                            optional:
                              type: boolean
                            path:
                              type: string
                            signerName:
                              type: string
                          required:
                          - path
                          type: object
                        configMap:
                          properties:
                            items:
                              items:
                                description: Maps a string key to a path within a
                                  volume.
                                properties:
                                  key:
                                    type: string
                                  mode:
                                    format: int32
                                    type: integer
                                  path:
                                    type: string
                                required:
                                - key
                                - path
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            name:
                              default: ""
                              type: string
                            optional:
                              type: boolean
                          type: object
                          x-kubernetes-map-type: atomic
                        downwardAPI:
                          properties:
                            items:
                              items:
                                description: DownwardAPIVolumeFile represents information
                                  to create the file containing the pod field
                                properties:
                                  fieldRef:
                                    properties:
                                      apiVersion:
                                        type: string
                                      fieldPath:
                                        type: string
                                    required:
                                    - fieldPath
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  mode:
                                    format: int32
                                    type: integer
                                  path:
                                    type: string
                                  resourceFieldRef:
                                    properties:
                                      containerName:
                                        type: string
                                      divisor:
                                        anyOf:
                                        - type: integer
                                        - type: string
                                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                        x-kubernetes-int-or-string: true
                                      resource:
                                        type: string
                                    required:
                                    - resource
                                    type: object
                                    x-kubernetes-map-type: atomic
                                required:
                                - path
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                        podCertificate:
                          properties:
                            certificateChainPath:
                              type: string
                            credentialBundlePath:
                              type: string
                            keyPath:
                              type: string
                            keyType:
                              type: string
                            maxExpirationSeconds:
                              format: int32
                              type: integer
                            signerName:
                              type: string
                            userAnnotations:
                              additionalProperties:
                                type: string
                              type: object
                          required:
                          - keyType
                          - signerName
                          type: object
                        secret:
                          properties:
                            items:
                              items:
                                description: Maps a string key to a path within a
                                  volume.
                                properties:
                                  key:
                                    type: string
                                  mode:
                                    format: int32
                                    type: integer
                                  path:
                                    type: string
                                required:
                                - key
                                - path
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            name:
                              default: ""
                              type: string
                            optional:
                              type: boolean
                          type: object
                          x-kubernetes-map-type: atomic
                        serviceAccountToken:
                          properties:
                            audience:
                              type: string
                            expirationSeconds:
                              format: int64
                              type: integer
                            path:
                              type: string
                          required:
                          - path
                          type: object
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              replica:
                description: ReplicaCluster makes the Cluster a copy that follows
                  one of externalClusters, and accepts no writes.
                properties:
                  enabled:
                    description: |-
                      Enabled makes the Cluster follow source. A change to false promotes it, and a change to true demotes it. It
                      cannot be combined with primary. With neither, the Cluster follows.
                    type: boolean
                  minApplyDelay:
                    description: |-
                      MinApplyDelay keeps the Cluster behind its source by this long, such as 8h. It cannot be combined with
                      promotionToken.
                    type: string
                  primary:
                    description: Primary names the site that accepts writes. The Cluster
                      follows source unless that is self.
                    type: string
                  promotionToken:
                    description: |-
                      PromotionToken is the status.demotionToken of the former primary site. With it, a promotion waits until the
                      Cluster has replayed all that the token stands for. A promotion does not need it.
                    type: string
                  self:
                    description: Self is this site's name, for comparison with primary.
                      The default is the Cluster's name.
                    type: string
                  source:
                    description: |-
                      Source is the entry of spec.externalClusters to follow. The write-ahead log (WAL) is streamed from its
                      connectionParameters, read from its archive, or both.
                    minLength: 1
                    type: string
                required:
                - source
                type: object
              replicationSlots:
                description: ReplicationSlots says which replication slots the primary
                  keeps, and which the replicas copy.
                properties:
                  highAvailability:
                    description: HighAvailability is about the slots that the primary
                      keeps for the Cluster's own replicas.
                    properties:
                      enabled:
                        description: |-
                          Enabled is true by default. Without slots, a replica that falls behind by more than wal_keep_size needs the
                          archive, or is replaced, and no logical slot is copied.
                        type: boolean
                      slotPrefix:
                        description: SlotPrefix starts the name of each of those slots.
                          The default is _cnpg_. It cannot change.
                        pattern: ^[0-9a-z_]*$
                        type: string
                      synchronizeLogicalDecoding:
                        description: |-
                          SynchronizeLogicalDecoding has the replicas copy the primary's logical slots. By default they do so where they
                          can, which is from PostgreSQL 17 on. With true, a spec is refused under which they cannot.
                        type: boolean
                    type: object
                  synchronizeReplicas:
                    description: SynchronizeReplicas is about the physical slots that
                      you make on the primary.
                    properties:
                      enabled:
                        description: Enabled is true by default. With false, the copies
                          are dropped.
                        type: boolean
                      excludePatterns:
                        description: ExcludePatterns are regular expressions. A slot
                          whose name matches one is not copied.
                        items:
                          type: string
                        type: array
                    type: object
                  updateInterval:
                    description: |-
                      UpdateInterval is how many seconds pass between two updates of the copies of your physical slots. The default is
                      30.
                    format: int32
                    minimum: 1
                    type: integer
                type: object
              resources:
                description: Resources are the requests and limits of every container.
                properties:
                  claims:
                    items:
                      description: ResourceClaim references one entry in PodSpec.ResourceClaims.
                      properties:
                        name:
                          type: string
                        request:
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
                    type: object
                  requests:
                    additionalProperties:
                      anyOf:
                      - type: integer
                      - type: string
                      pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                      x-kubernetes-int-or-string: true
                    type: object
                type: object
              restore:
                description: |-
                  Restore takes the Cluster back to a time or a backup in its own archive. New instances are restored beside the
                  present ones, and then take their place. The former volumes are kept. Each request is carried out once.
                properties:
                  backup:
                    description: |-
                      Backup names a completed Backup of this Cluster. Without a recoveryTarget, the data is restored as it was at the
                      end of that Backup.
                    properties:
                      name:
                        description: Name is the object's name.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                  id:
                    description: ID is any text. Change it to carry out the same request
                      once more.
                    type: string
                  recoveryTarget:
                    description: RecoveryTarget is the point that the data is taken
                      back to. An empty one, {}, asks for all that the archive has.
                    properties:
                      backupID:
                        description: |-
                          BackupID is the ID of the base backup to start from, in the archive that source names. The default is the newest
                          backup that ends before the target. statehook can find that backup only for a time or an LSN. So when the base
                          backup comes from source, targetXID, targetName and targetImmediate each need backupID.
                        type: string
                      exclusive:
                        description: Exclusive stops the recovery just before the
                          target. By default it stops just after it.
                        type: boolean
                      targetImmediate:
                        description: TargetImmediate stops the recovery as soon as
                          the data is consistent, which is at the end of the base
                          backup.
                        type: boolean
                      targetLSN:
                        description: TargetLSN stops the recovery at a log sequence
                          number (LSN), which is a position in the WAL such as 0/3000060.
                        type: string
                      targetName:
                        description: TargetName stops the recovery at the restore
                          point of this name, which pg_create_restore_point() made.
                        type: string
                      targetTLI:
                        description: |-
                          TargetTLI is the timeline to follow: latest, which is the default, or a timeline's number. PostgreSQL starts a
                          new timeline at each promotion.
                        type: string
                      targetTime:
                        description: |-
                          TargetTime stops the recovery at a time. It must have a time zone, as in 2030-01-02T03:04:05Z or 2030-01-02
                          03:04:05.678+00.
                        type: string
                      targetXID:
                        description: TargetXID stops the recovery at the transaction
                          with this ID.
                        type: string
                    type: object
                  undo:
                    description: |-
                      Undo goes back to the volumes that this restore has set aside, and sets the restored ones aside in turn. It also
                      calls off a restore that has not finished.
                    type: boolean
                type: object
              schedulerName:
                description: SchedulerName names the scheduler that places the Pods.
                type: string
              seccompProfile:
                description: |-
                  SeccompProfile is that of every Pod and container whose security context names none. The default is
                  RuntimeDefault.
                properties:
                  localhostProfile:
                    type: string
                  type:
                    type: string
                required:
                - type
                type: object
              securityContext:
                description: SecurityContext is that of every container. A field that
                  is not set keeps statehook's value.
                properties:
                  allowPrivilegeEscalation:
                    type: boolean
                  appArmorProfile:
                    properties:
                      localhostProfile:
                        type: string
                      type:
                        type: string
                    required:
                    - type
                    type: object
                  capabilities:
                    properties:
                      add:
                        items:
                          description: Capability represent POSIX capabilities type
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                      drop:
                        items:
                          description: Capability represent POSIX capabilities type
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                    type: object
                  privileged:
                    type: boolean
                  procMount:
                    type: string
                  readOnlyRootFilesystem:
                    type: boolean
                  runAsGroup:
                    format: int64
                    type: integer
                  runAsNonRoot:
                    type: boolean
                  runAsUser:
                    format: int64
                    type: integer
                  seLinuxOptions:
                    properties:
                      level:
                        type: string
                      role:
                        type: string
                      type:
                        type: string
                      user:
                        type: string
                    type: object
                  seccompProfile:
                    properties:
                      localhostProfile:
                        type: string
                      type:
                        type: string
                    required:
                    - type
                    type: object
                  windowsOptions:
                    properties:
                      gmsaCredentialSpec:
                        type: string
                      gmsaCredentialSpecName:
                        type: string
                      hostProcess:
                        type: boolean
                      runAsUserName:
                        type: string
                    type: object
                type: object
              serviceAccountName:
                description: |-
                  ServiceAccountName names a ServiceAccount of your own for the Pods, in place of the generated one. statehook
                  binds it to the Role that the Pods need.
                type: string
              serviceAccountTemplate:
                description: |-
                  ServiceAccountTemplate adds labels and annotations to the generated ServiceAccount, such as those that give the
                  Pods an identity at a cloud provider. A change restarts the instances, because a Pod gets its identity when it is
                  made. It excludes serviceAccountName.
                properties:
                  metadata:
                    description: Metadata has the account's labels and annotations.
                    properties:
                      annotations:
                        additionalProperties:
                          type: string
                        description: |-
                          Annotations are added to the account, and override inheritedMetadata. Keys that statehook sets itself are
                          refused.
                        type: object
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels are added to the account, and override
                          inheritedMetadata. Keys that statehook sets itself are refused.
                        type: object
                    type: object
                type: object
              smartShutdownTimeout:
                description: |-
                  SmartShutdownTimeout is how many seconds an instance that is stopped or restarted waits for its clients to
                  disconnect. It lets no new ones in meanwhile. The default is 0, and no more than half of stopDelay is used. A
                  switchover and a failover never wait.
                format: int32
                minimum: 0
                type: integer
              startDelay:
                default: 3600
                description: StartDelay is how many seconds PostgreSQL may take to
                  start, crash recovery included.
                format: int32
                minimum: 1
                type: integer
              stopDelay:
                default: 1800
                description: StopDelay is how many seconds PostgreSQL may take to
                  shut down.
                format: int32
                minimum: 1
                type: integer
              storage:
                description: Storage describes the volume that holds each instance's
                  data directory.
                properties:
                  autoGrow:
                    description: AutoGrow lets the volume grow by itself before it
                      is full. The size is then the least that it has.
                    properties:
                      maxSize:
                        anyOf:
                        - type: integer
                        - type: string
                        description: |-
                          MaxSize is the size at which it stops, such as 100Gi. It must be at least the volume's size. A burst of writes
                          can take the volume there in one step.
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      pause:
                        description: |-
                          Pause is the least time between two resizes of one volume, from 0s to 168h. Each step is large enough to last
                          that long. The default is 6h, which suits Amazon EBS.
                        type: string
                    required:
                    - maxSize
                    type: object
                  pvcTemplate:
                    description: PVCTemplate is the spec of new PVCs. A change of
                      its volumeAttributesClassName also reaches existing PVCs.
                    properties:
                      accessModes:
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                      dataSource:
                        properties:
                          apiGroup:
                            type: string
                          kind:
                            type: string
                          name:
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                        x-kubernetes-map-type: atomic
                      dataSourceRef:
                        properties:
                          apiGroup:
                            type: string
                          kind:
                            type: string
                          name:
                            type: string
                          namespace:
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                      resources:
                        properties:
                          limits:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            type: object
                          requests:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            type: object
                        type: object
                      selector:
                        properties:
                          matchExpressions:
                            items:
                              description: |-
                                A label selector requirement is a selector that contains values, a key, and an operator that
                                relates the key and values.
                              properties:
                                key:
                                  type: string
                                operator:
                                  type: string
                                values:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                              required:
                              - key
                              - operator
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          matchLabels:
                            additionalProperties:
                              type: string
                            type: object
                        type: object
                        x-kubernetes-map-type: atomic
                      storageClassName:
                        type: string
                      volumeAttributesClassName:
                        type: string
                      volumeMode:
                        type: string
                      volumeName:
                        type: string
                    type: object
                  replace:
                    description: |-
                      Replace moves the data to new volumes when the existing ones cannot be changed to the size or the class in the
                      spec. To do so, the instances are replaced one at a time. It can be set only in spec.storage, and then also
                      applies to the WAL and tablespace volumes.
                    type: boolean
                  resizeInUseVolumes:
                    description: |-
                      ResizeInUseVolumes lets existing volumes be expanded. The default is true. The value in spec.storage also applies
                      to the WAL and tablespace volumes, so false is refused anywhere else.
                    type: boolean
                  size:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      Size is the capacity to request, such as 10Gi. It overrides the size in pvcTemplate, and one of the two must be
                      set. A larger size expands existing volumes. A smaller size leaves them as they are, with a warning, unless
                      replace is set.
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                  storageClass:
                    description: |-
                      StorageClass is the StorageClass of new volumes. If it is not set, they get the class in pvcTemplate, or else the
                      default class.
                    type: string
                type: object
              superuserSecret:
                description: |-
                  SuperuserSecret names a Secret of your own that has the superuser's password under the key password. It is used
                  in place of the generated Secret NAME-superuser.
                properties:
                  name:
                    description: Name is the object's name.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              switchoverDelay:
                description: |-
                  SwitchoverDelay is how many seconds the primary may take to shut down in a switchover. Then it is stopped at
                  once, and the switchover is called off so that no commit is lost. The default is stopDelay.
                format: int32
                minimum: 0
                type: integer
              tablespaces:
                description: Tablespaces are PostgreSQL tablespaces, each on a volume
                  of its own. They can be added later, but not removed.
                items:
                  description: Tablespace is a PostgreSQL tablespace on a volume of
                    its own.
                  properties:
                    name:
                      description: Name is the tablespace's name in SQL.
                      maxLength: 63
                      pattern: ^[a-zA-Z_][a-zA-Z0-9_$]*$
                      type: string
                    owner:
                      description: |-
                        Owner is the role that owns the tablespace. The role must already exist. The default is the owner of the
                        application's database.
                      properties:
                        name:
                          description: Name is the role's name.
                          maxLength: 63
                          type: string
                      type: object
                    storage:
                      description: Storage describes the volume that holds the tablespace.
                      properties:
                        autoGrow:
                          description: AutoGrow lets the volume grow by itself before
                            it is full. The size is then the least that it has.
                          properties:
                            maxSize:
                              anyOf:
                              - type: integer
                              - type: string
                              description: |-
                                MaxSize is the size at which it stops, such as 100Gi. It must be at least the volume's size. A burst of writes
                                can take the volume there in one step.
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            pause:
                              description: |-
                                Pause is the least time between two resizes of one volume, from 0s to 168h. Each step is large enough to last
                                that long. The default is 6h, which suits Amazon EBS.
                              type: string
                          required:
                          - maxSize
                          type: object
                        pvcTemplate:
                          description: PVCTemplate is the spec of new PVCs. A change
                            of its volumeAttributesClassName also reaches existing
                            PVCs.
                          properties:
                            accessModes:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            dataSource:
                              properties:
                                apiGroup:
                                  type: string
                                kind:
                                  type: string
                                name:
                                  type: string
                              required:
                              - kind
                              - name
                              type: object
                              x-kubernetes-map-type: atomic
                            dataSourceRef:
                              properties:
                                apiGroup:
                                  type: string
                                kind:
                                  type: string
                                name:
                                  type: string
                                namespace:
                                  type: string
                              required:
                              - kind
                              - name
                              type: object
                            resources:
                              properties:
                                limits:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                                requests:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  type: object
                              type: object
                            selector:
                              properties:
                                matchExpressions:
                                  items:
                                    description: |-
                                      A label selector requirement is a selector that contains values, a key, and an operator that
                                      relates the key and values.
                                    properties:
                                      key:
                                        type: string
                                      operator:
                                        type: string
                                      values:
                                        items:
                                          type: string
                                        type: array
                                        x-kubernetes-list-type: atomic
                                    required:
                                    - key
                                    - operator
                                    type: object
                                  type: array
                                  x-kubernetes-list-type: atomic
                                matchLabels:
                                  additionalProperties:
                                    type: string
                                  type: object
                              type: object
                              x-kubernetes-map-type: atomic
                            storageClassName:
                              type: string
                            volumeAttributesClassName:
                              type: string
                            volumeMode:
                              type: string
                            volumeName:
                              type: string
                          type: object
                        replace:
                          description: |-
                            Replace moves the data to new volumes when the existing ones cannot be changed to the size or the class in the
                            spec. To do so, the instances are replaced one at a time. It can be set only in spec.storage, and then also
                            applies to the WAL and tablespace volumes.
                          type: boolean
                        resizeInUseVolumes:
                          description: |-
                            ResizeInUseVolumes lets existing volumes be expanded. The default is true. The value in spec.storage also applies
                            to the WAL and tablespace volumes, so false is refused anywhere else.
                          type: boolean
                        size:
                          anyOf:
                          - type: integer
                          - type: string
                          description: |-
                            Size is the capacity to request, such as 10Gi. It overrides the size in pvcTemplate, and one of the two must be
                            set. A larger size expands existing volumes. A smaller size leaves them as they are, with a warning, unless
                            replace is set.
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        storageClass:
                          description: |-
                            StorageClass is the StorageClass of new volumes. If it is not set, they get the class in pvcTemplate, or else the
                            default class.
                          type: string
                      type: object
                    temporary:
                      description: |-
                        Temporary adds the tablespace to the parameter temp_tablespaces, so that PostgreSQL puts temporary tables and
                        files there.
                      type: boolean
                  required:
                  - name
                  - storage
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              topologySpreadConstraints:
                description: TopologySpreadConstraints spread the Pods over zones
                  or other domains.
                items:
                  description: TopologySpreadConstraint specifies how to spread matching
                    pods among the given topology.
                  properties:
                    labelSelector:
                      properties:
                        matchExpressions:
                          items:
                            description: |-
                              A label selector requirement is a selector that contains values, a key, and an operator that
                              relates the key and values.
                            properties:
                              key:
                                type: string
                              operator:
                                type: string
                              values:
                                items:
                                  type: string
                                type: array
                                x-kubernetes-list-type: atomic
                            required:
                            - key
                            - operator
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        matchLabels:
                          additionalProperties:
                            type: string
                          type: object
                      type: object
                      x-kubernetes-map-type: atomic
                    matchLabelKeys:
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    maxSkew:
                      format: int32
                      type: integer
                    minDomains:
                      format: int32
                      type: integer
                    nodeAffinityPolicy:
                      type: string
                    nodeTaintsPolicy:
                      type: string
                    topologyKey:
                      type: string
                    whenUnsatisfiable:
                      type: string
                  required:
                  - maxSkew
                  - topologyKey
                  - whenUnsatisfiable
                  type: object
                type: array
              walStorage:
                description: |-
                  WalStorage puts each instance's write-ahead log (WAL) on a volume of its own. It can be added later, but not
                  removed.
                properties:
                  autoGrow:
                    description: AutoGrow lets the volume grow by itself before it
                      is full. The size is then the least that it has.
                    properties:
                      maxSize:
                        anyOf:
                        - type: integer
                        - type: string
                        description: |-
                          MaxSize is the size at which it stops, such as 100Gi. It must be at least the volume's size. A burst of writes
                          can take the volume there in one step.
                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                        x-kubernetes-int-or-string: true
                      pause:
                        description: |-
                          Pause is the least time between two resizes of one volume, from 0s to 168h. Each step is large enough to last
                          that long. The default is 6h, which suits Amazon EBS.
                        type: string
                    required:
                    - maxSize
                    type: object
                  pvcTemplate:
                    description: PVCTemplate is the spec of new PVCs. A change of
                      its volumeAttributesClassName also reaches existing PVCs.
                    properties:
                      accessModes:
                        items:
                          type: string
                        type: array
                        x-kubernetes-list-type: atomic
                      dataSource:
                        properties:
                          apiGroup:
                            type: string
                          kind:
                            type: string
                          name:
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                        x-kubernetes-map-type: atomic
                      dataSourceRef:
                        properties:
                          apiGroup:
                            type: string
                          kind:
                            type: string
                          name:
                            type: string
                          namespace:
                            type: string
                        required:
                        - kind
                        - name
                        type: object
                      resources:
                        properties:
                          limits:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            type: object
                          requests:
                            additionalProperties:
                              anyOf:
                              - type: integer
                              - type: string
                              pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                              x-kubernetes-int-or-string: true
                            type: object
                        type: object
                      selector:
                        properties:
                          matchExpressions:
                            items:
                              description: |-
                                A label selector requirement is a selector that contains values, a key, and an operator that
                                relates the key and values.
                              properties:
                                key:
                                  type: string
                                operator:
                                  type: string
                                values:
                                  items:
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                              required:
                              - key
                              - operator
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          matchLabels:
                            additionalProperties:
                              type: string
                            type: object
                        type: object
                        x-kubernetes-map-type: atomic
                      storageClassName:
                        type: string
                      volumeAttributesClassName:
                        type: string
                      volumeMode:
                        type: string
                      volumeName:
                        type: string
                    type: object
                  replace:
                    description: |-
                      Replace moves the data to new volumes when the existing ones cannot be changed to the size or the class in the
                      spec. To do so, the instances are replaced one at a time. It can be set only in spec.storage, and then also
                      applies to the WAL and tablespace volumes.
                    type: boolean
                  resizeInUseVolumes:
                    description: |-
                      ResizeInUseVolumes lets existing volumes be expanded. The default is true. The value in spec.storage also applies
                      to the WAL and tablespace volumes, so false is refused anywhere else.
                    type: boolean
                  size:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      Size is the capacity to request, such as 10Gi. It overrides the size in pvcTemplate, and one of the two must be
                      set. A larger size expands existing volumes. A smaller size leaves them as they are, with a warning, unless
                      replace is set.
                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                    x-kubernetes-int-or-string: true
                  storageClass:
                    description: |-
                      StorageClass is the StorageClass of new volumes. If it is not set, they get the class in pvcTemplate, or else the
                      default class.
                    type: string
                type: object
            required:
            - storage
            type: object
            x-kubernetes-validations:
            - message: walStorage cannot be removed
              rule: '!has(oldSelf.walStorage) || has(self.walStorage)'
          status:
            description: Status reports what exists.
            properties:
              archiveServerName:
                description: |-
                  ArchiveServerName is the folder of the store that the Cluster archives to. After a major upgrade, that is another
                  one than the spec names.
                type: string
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
              currentPrimary:
                description: |-
                  CurrentPrimary is the name of the Pod that accepts writes. In a replica cluster, it is the one that follows the
                  source.
                type: string
              danglingPVC:
                description: DanglingPVC lists the PVCs that hold data, but have no
                  Pod.
                items:
                  type: string
                type: array
              demotionToken:
                description: |-
                  DemotionToken says where the WAL of a demoted Cluster ends. It can be given to the next primary site as
                  spec.replica.promotionToken.
                type: string
              firstRecoverabilityPoint:
                description: |-
                  FirstRecoverabilityPoint is the earliest time that a recovery can reach. The primary has checked that the store
                  has a backup for it, and all WAL from there to lastRecoverabilityPoint.
                format: date-time
                type: string
              healthyPVC:
                description: HealthyPVC lists the PVCs that a Pod uses.
                items:
                  type: string
                type: array
              image:
                description: |-
                  Image is the PostgreSQL image that the Cluster runs. That is spec.imageName, or else the default image that the
                  Cluster started with.
                type: string
              initializingPVC:
                description: InitializingPVC lists the PVCs that a Job has yet to
                  fill with data.
                items:
                  type: string
                type: array
              instances:
                description: Instances counts the instances that have a data volume.
                format: int32
                type: integer
              keptPVC:
                description: KeptPVC lists the PVCs that a restore in place has set
                  aside. They stay until you delete them.
                items:
                  type: string
                type: array
              lastRecoverabilityPoint:
                description: LastRecoverabilityPoint is the latest time that a recovery
                  could reach when the store was last checked.
                format: date-time
                type: string
              lastSuccessfulBackup:
                description: LastSuccessfulBackup is the end of the newest backup
                  that can be restored.
                format: date-time
                type: string
              observedGeneration:
                description: ObservedGeneration is the metadata.generation that this
                  status describes.
                format: int64
                type: integer
              readyInstances:
                description: ReadyInstances counts the instances that accept connections.
                format: int32
                type: integer
              replica:
                description: Replica is set for a Cluster that has spec.replica, or
                  that is being promoted.
                properties:
                  lagBytes:
                    description: LagBytes is the same lag in bytes of WAL. It is 0
                      below 64 MiB.
                    format: int64
                    type: integer
                  lagSeconds:
                    description: |-
                      LagSeconds is how far the replay is behind the source, rounded down to a power of two. It is 0 below 64 seconds,
                      and absent while the Cluster does not follow.
                    format: int64
                    type: integer
                  role:
                    description: Role is Primary, Demoting, Replica or Promoting.
                    type: string
                  source:
                    description: Source is the entry of spec.externalClusters that
                      the Cluster follows.
                    type: string
                  streaming:
                    description: Streaming is true while the WAL comes from the source's
                      server, and not from its archive.
                    type: boolean
                required:
                - role
                type: object
              resizingPVC:
                description: ResizingPVC lists the PVCs that a Pod uses and that are
                  being expanded.
                items:
                  type: string
                type: array
              unusablePVC:
                description: UnusablePVC lists the PVCs that cannot be used because
                  another PVC of the same instance is lost.
                items:
                  type: string
                type: array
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
      scale:
        specReplicasPath: .spec.instances
        statusReplicasPath: .status.instances
      status: {}
