# The state of every parent as metrics, for the flag --custom-resource-state-config-file of kube-state-metrics.
# The value kubeStateMetrics.enabled installs it, with the rights that it needs.
kind: CustomResourceStateMetrics
spec:
  resources:
    - groupVersionKind: {group: statehook.dev, version: v1alpha1, kind: Cluster}
      resourcePlural: clusters
      metricNamePrefix: statehook
      # A field that a status does not have yet is not worth a line in the log.
      errorLogV: 5
      labelsFromPath:
        kind: [kind]
        namespace: [metadata, namespace]
        name: [metadata, name]
        cluster_namespace: [metadata, namespace]
        cluster_name: [metadata, name]
      metrics:
        - &ready
          name: parent_ready
          help: Whether the parent is Ready, with the reason.
          labelsFromPath:
            reason: [status, conditions, "[type=Ready]", reason]
          each:
            type: Gauge
            gauge: {path: [status, conditions, "[type=Ready]", status], nilIsZero: true}
        - &condition
          name: parent_condition
          help: Whether a condition of the parent is true, with the reason.
          each:
            type: Gauge
            gauge: {path: [status, conditions], valueFrom: [status], labelsFromPath: {type: [type], reason: [reason]}}
        - &created
          name: parent_created_timestamp_seconds
          help: When the parent was created.
          each: {type: Gauge, gauge: {path: [metadata, creationTimestamp]}}
        - name: cluster_desired_instances
          help: The number of instances that the spec asks for.
          each: {type: Gauge, gauge: {path: [spec, instances]}}
        - name: cluster_ready_instances
          help: The number of instances that accept connections.
          each: {type: Gauge, gauge: {path: [status, readyInstances], nilIsZero: true}}
        - name: cluster_last_backup_timestamp_seconds
          help: When the newest backup ended that can be restored, as checked against the store.
          each: {type: Gauge, gauge: {path: [status, lastSuccessfulBackup]}}

    - groupVersionKind: {group: statehook.dev, version: v1alpha1, kind: ScheduledBackup}
      resourcePlural: scheduledbackups
      metricNamePrefix: statehook
      errorLogV: 5
      labelsFromPath: &labelsOfBackups
        kind: [kind]
        namespace: [metadata, namespace]
        name: [metadata, name]
        cluster_name: [spec, cluster, name]
      metrics:
        - *ready
        - *condition
        - *created
        - name: schedule_last_backup_timestamp_seconds
          help: When the last run ended that succeeded.
          each: {type: Gauge, gauge: {path: [status, lastSuccessfulTime]}}
        - name: schedule_last_drill_timestamp_seconds
          help: When the last drill ended that passed.
          each: {type: Gauge, gauge: {path: [status, lastProof, time]}}

    - groupVersionKind: {group: statehook.dev, version: v1alpha1, kind: Backup}
      resourcePlural: backups
      metricNamePrefix: statehook
      errorLogV: 5
      labelsFromPath: *labelsOfBackups
      # There are many Backups, and Ready says all about one.
      metrics: [*ready, *created]

    - groupVersionKind: {group: statehook.dev, version: v1alpha1, kind: DatabaseRole}
      resourcePlural: databaseroles
      metricNamePrefix: statehook
      errorLogV: 5
      labelsFromPath: *labelsOfBackups
      metrics: [*ready, *condition, *created]

    - groupVersionKind: {group: statehook.dev, version: v1alpha1, kind: Pooler}
      resourcePlural: poolers
      metricNamePrefix: statehook
      errorLogV: 5
      labelsFromPath: *labelsOfBackups
      metrics: [*ready, *condition, *created]

    - groupVersionKind: {group: statehook.dev, version: v1alpha1, kind: Publication}
      resourcePlural: publications
      metricNamePrefix: statehook
      errorLogV: 5
      labelsFromPath: *labelsOfBackups
      metrics: [*ready, *condition, *created]

    - groupVersionKind: {group: statehook.dev, version: v1alpha1, kind: Subscription}
      resourcePlural: subscriptions
      metricNamePrefix: statehook
      errorLogV: 5
      labelsFromPath: *labelsOfBackups
      metrics: [*ready, *condition, *created]

    - groupVersionKind: {group: statehook.dev, version: v1alpha1, kind: Database}
      resourcePlural: databases
      metricNamePrefix: statehook
      errorLogV: 5
      labelsFromPath:
        kind: [kind]
        namespace: [metadata, namespace]
        name: [metadata, name]
        cluster_namespace: [spec, clusterNamespace]
        cluster_name: [spec, clusterRef, name]
      metrics: [*ready, *condition, *created]

    - groupVersionKind: {group: cinder.openstack.c5c3.io, version: v1alpha1, kind: Cinder}
      resourcePlural: cinders
      metricNamePrefix: statehook
      errorLogV: 5
      labelsFromPath: &labels
        kind: [kind]
        namespace: [metadata, namespace]
        name: [metadata, name]
      metrics: [*ready, *condition, *created]

    - groupVersionKind: {group: cinder.openstack.c5c3.io, version: v1alpha1, kind: CinderBackend}
      resourcePlural: cinderbackends
      metricNamePrefix: statehook
      errorLogV: 5
      labelsFromPath: *labels
      metrics: [*ready, *condition, *created]

    - groupVersionKind: {group: cinder.openstack.c5c3.io, version: v1alpha1, kind: CinderBackupBackend}
      resourcePlural: cinderbackupbackends
      metricNamePrefix: statehook
      errorLogV: 5
      labelsFromPath: *labels
      metrics: [*ready, *condition, *created]
