# Alerts on the metrics of a Cluster's instances, as a rule file for Prometheus. The value prometheusRule.clusters
# installs them. They need the target labels namespace and pod, which any PodMonitor gives.
#
# Only statehook's instances serve statehook_instance_primary. Matching on it leaves CloudNativePG's alone.
groups:
  - name: statehook-clusters
    rules:
      - alert: StatehookNoPrimary
        expr: |-
          max by (namespace, cluster_name) (
            label_replace(statehook_instance_primary, "cluster_name", "$1", "pod", "(.+)-[0-9]+")
          ) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No instance of the Cluster {{ $labels.namespace }}/{{ $labels.cluster_name }} accepts writes.
      - alert: StatehookInstanceDown
        expr: |-
          max by (namespace, pod) (
            (cnpg_collector_up == 0 or up == 0)
            and on (job, namespace, pod) last_over_time(statehook_instance_primary[1d])
          )
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: PostgreSQL or its manager does not answer in the Pod {{ $labels.namespace }}/{{ $labels.pod }}.
      - alert: StatehookFailedOver
        expr: max by (namespace, pod) (increase(statehook_promotions_total{cause="failover"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: The Pod {{ $labels.namespace }}/{{ $labels.pod }} has taken over from a primary that failed.
      # A replica cluster may be fed by an archive, or be delayed on purpose. StatehookReplicaClusterBehind knows that.
      - alert: StatehookReplicaNotStreaming
        expr: |-
          max by (namespace, pod) (cnpg_pg_replication_in_recovery > cnpg_pg_replication_is_wal_receiver_up)
          and on (namespace, pod) statehook_instance_primary == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The replica {{ $labels.namespace }}/{{ $labels.pod }} receives no WAL from the primary.
      - alert: StatehookReplicaLags
        expr: |-
          max by (namespace, pod) (cnpg_pg_replication_lag) > 60
          and on (namespace, pod) statehook_instance_primary
          unless on (namespace, pod) cnpg_collector_replica_mode == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The replica {{ $labels.namespace }}/{{ $labels.pod }} is {{ $value | humanizeDuration }} behind.
      - alert: StatehookArchivingFails
        expr: max by (namespace, pod) (statehook_archive_failing) == 1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The Pod {{ $labels.namespace }}/{{ $labels.pod }} cannot archive. Its WAL fills the volume meanwhile.
      # With the default archive_timeout, a healthy Cluster is above this for a minute at most.
      - alert: StatehookRecoverableRangeStale
        expr: max by (namespace, pod) (statehook_recoverable_age_seconds) > 600
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            A recovery would miss what {{ $labels.namespace }}/{{ $labels.pod }} has written in the last
            {{ $value | humanizeDuration }}.
      - alert: StatehookVolumeNearlyFull
        expr: min by (namespace, pod, volume) (statehook_volume_available_bytes / statehook_volume_size_bytes) < 0.15
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            The volume {{ $labels.volume }} of {{ $labels.namespace }}/{{ $labels.pod }} has only
            {{ $value | humanizePercentage }} left.
      # Autovacuum begins to freeze at that setting. PostgreSQL stops writing at an age of about two billion.
      - alert: StatehookWraparoundNears
        expr: |-
          max by (namespace, pod) (cnpg_pg_database_xid_age)
          > clamp_max(2 * max by (namespace, pod) (cnpg_pg_settings_setting{name="autovacuum_freeze_max_age"}), 1.5e9)
          and on (namespace, pod) statehook_instance_primary == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            Vacuum does not keep up in {{ $labels.namespace }}/{{ $labels.pod }}: the oldest unfrozen transaction has
            the age {{ $value | humanize }}.
