# Alerts on the state of parents, as a rule file for Prometheus. The value prometheusRule.parents installs them. They
# need the metrics of kube-state-metrics.yaml.
#
# A hibernated Cluster raises none, and nor do its Databases and ScheduledBackups.
groups:
  - name: statehook-parents
    rules:
      - alert: StatehookClusterDown
        expr: |-
          max by (namespace, cluster_name) (statehook_cluster_ready_instances) == 0
          and on (namespace, cluster_name) statehook_parent_condition{kind="Cluster", type="Initialized"} == 1
          unless on (namespace, cluster_name) statehook_parent_ready{kind="Cluster", reason="Hibernated"}
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No instance of the Cluster {{ $labels.namespace }}/{{ $labels.cluster_name }} is ready.
      # A Backup that has failed stays so, even after a later one has succeeded. Its ScheduledBackup speaks for it.
      # The reason is no label of the alert, because each new one would start the wait again.
      - alert: StatehookParentNotReady
        expr: |-
          max by (kind, namespace, name) (
            statehook_parent_ready{kind!="Backup"} == 0
            unless on (namespace, cluster_name) statehook_parent_ready{kind="Cluster", reason="Hibernated"}
            unless on (cluster_namespace, cluster_name) statehook_parent_ready{kind="Cluster", reason="Hibernated"}
          )
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.kind }} {{ $labels.namespace }}/{{ $labels.name }} is not Ready. Its conditions say why.
      - alert: StatehookReplicaClusterBehind
        expr: |-
          max by (namespace, cluster_name) (
            statehook_parent_condition{kind="Cluster", type="Following", reason!="WaitingForData"}
          ) == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: >-
            The replica cluster {{ $labels.namespace }}/{{ $labels.cluster_name }} lags, or does not follow its source.
            Its condition Following says why.
      - alert: StatehookBackupStale
        expr: |-
          time() - max by (namespace, cluster_name) (statehook_cluster_last_backup_timestamp_seconds) > 8 * 86400
          unless on (namespace, cluster_name) statehook_parent_ready{kind="Cluster", reason="Hibernated"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            The newest backup of the Cluster {{ $labels.namespace }}/{{ $labels.cluster_name }} is
            {{ $value | humanizeDuration }} old.
      - alert: StatehookDrillFailed
        expr: |-
          max by (namespace, name) (
            statehook_parent_condition{type="Proven", reason!~"NoDrillYet|WaitingForDrill"} == 0
            unless on (namespace, cluster_name) statehook_parent_ready{kind="Cluster", reason="Hibernated"}
          )
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: >-
            The last drill of the ScheduledBackup {{ $labels.namespace }}/{{ $labels.name }} has failed, or cannot run.
            Its condition Proven says why.
      # Until a drill has passed, the time counts from the schedule's creation.
      - alert: StatehookDrillStale
        expr: |-
          time() - max by (namespace, name, cluster_name) (
            statehook_schedule_last_drill_timestamp_seconds
            or statehook_parent_created_timestamp_seconds{kind="ScheduledBackup"}
          ) > 8 * 86400
          and on (namespace, name) statehook_parent_condition{type="Proven"}
          unless on (namespace, cluster_name) statehook_parent_ready{kind="Cluster", reason="Hibernated"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            No drill of the ScheduledBackup {{ $labels.namespace }}/{{ $labels.name }} has passed for
            {{ $value | humanizeDuration }}.
      - alert: StatehookStateMissing
        expr: count(statehook_instance_primary) unless count(statehook_parent_ready)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Clusters run, but kube-state-metrics shows no parent. The other alerts on parents cannot fire.
