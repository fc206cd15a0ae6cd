# For promtool. All is well for 30 minutes, and then each Cluster gets one kind of trouble.
rule_files: [../statehook/files/alerts-clusters.yaml]
tests:
  - name: troubles
    interval: 1m
    input_series:
      - {series: 'statehook_instance_primary{namespace="a",pod="stopped-1"}', values: 1x30 0x30}
      - {series: 'cnpg_collector_up{namespace="a",pod="stopped-1"}', values: 1x30 0x30}
      # The primary's machine is lost, and the replica takes over.
      - {series: 'up{namespace="a",pod="lost-1"}', values: 1x30 0x30}
      - {series: 'statehook_instance_primary{namespace="a",pod="lost-1"}', values: 1x30 stale}
      - {series: 'statehook_instance_primary{namespace="a",pod="lost-2"}', values: 0x31 1x29}
      - {series: 'statehook_promotions_total{namespace="a",pod="lost-2",cause="failover"}', values: 0x40 1x20}
      - {series: 'statehook_instance_primary{namespace="a",pod="behind-1"}', values: 1x60}
      - {series: 'statehook_instance_primary{namespace="a",pod="behind-2"}', values: 0x60}
      - {series: 'cnpg_pg_replication_lag{namespace="a",pod="behind-2"}', values: 0x30 60+60x30}
      - {series: 'statehook_instance_primary{namespace="a",pod="behind-3"}', values: 0x60}
      - {series: 'cnpg_pg_replication_in_recovery{namespace="a",pod="behind-3"}', values: 1x60}
      - {series: 'cnpg_pg_replication_is_wal_receiver_up{namespace="a",pod="behind-3"}', values: 1x30 0x30}
      - {series: 'statehook_archive_failing{namespace="a",pod="refused-1"}', values: 0x30 1x30}
      - {series: 'statehook_recoverable_age_seconds{namespace="a",pod="stale-1"}', values: 60x30 120+60x30}
      - {series: 'statehook_volume_size_bytes{namespace="a",pod="full-1",volume="pgdata"}', values: 100x60}
      - {series: 'statehook_volume_available_bytes{namespace="a",pod="full-1",volume="pgdata"}', values: 19x30 14x30}
      - {series: 'statehook_instance_primary{namespace="a",pod="old-1"}', values: 1x60}
      - {series: 'cnpg_pg_database_xid_age{namespace="a",pod="old-1",datname="app"}', values: 210000000x30 410000000x30}
      - {series: 'cnpg_pg_settings_setting{namespace="a",pod="old-1",name="autovacuum_freeze_max_age"}', values: 200000000x60}
      # Twice this setting is never reached.
      - {series: 'statehook_instance_primary{namespace="a",pod="older-1"}', values: 1x60}
      - {series: 'cnpg_pg_database_xid_age{namespace="a",pod="older-1",datname="app"}', values: 1400000000x30 1600000000x30}
      - {series: 'cnpg_pg_settings_setting{namespace="a",pod="older-1",name="autovacuum_freeze_max_age"}', values: 2000000000x60}
    promql_expr_test:
      - {expr: 'ALERTS', eval_time: 30m, exp_samples: []}
      - expr: 'count by (alertname, pod, cluster_name) (ALERTS{alertstate="firing"})'
        eval_time: 52m
        exp_samples:
          - {labels: '{alertname="StatehookNoPrimary",cluster_name="stopped"}', value: 1}
          - {labels: '{alertname="StatehookInstanceDown",pod="stopped-1"}', value: 1}
          - {labels: '{alertname="StatehookInstanceDown",pod="lost-1"}', value: 1}
          - {labels: '{alertname="StatehookFailedOver",pod="lost-2"}', value: 1}
          - {labels: '{alertname="StatehookReplicaLags",pod="behind-2"}', value: 1}
          - {labels: '{alertname="StatehookReplicaNotStreaming",pod="behind-3"}', value: 1}
          - {labels: '{alertname="StatehookArchivingFails",pod="refused-1"}', value: 1}
          - {labels: '{alertname="StatehookRecoverableRangeStale",pod="stale-1"}', value: 1}
          - {labels: '{alertname="StatehookVolumeNearlyFull",pod="full-1"}', value: 1}
          - {labels: '{alertname="StatehookWraparoundNears",pod="old-1"}', value: 1}
          - {labels: '{alertname="StatehookWraparoundNears",pod="older-1"}', value: 1}

  - name: no trouble
    interval: 1m
    input_series:
      # A Cluster that writes little closes a segment only after archive_timeout.
      - {series: 'statehook_recoverable_age_seconds{namespace="a",pod="quiet-1"}', values: 0+60x11 360+60x5 360+60x5}
      - {series: 'statehook_promotions_total{namespace="a",pod="switched-2",cause="switchover"}', values: 0x30 1x30}
      # A Cluster takes three minutes to hibernate.
      - {series: 'up{namespace="a",pod="asleep-1"}', values: 1x32 0 stale}
      - {series: 'cnpg_collector_up{namespace="a",pod="asleep-1"}', values: 1x29 0x2 stale}
      - {series: 'statehook_instance_primary{namespace="a",pod="asleep-1"}', values: 1x29 0x2 stale}
      # This designated primary is fed by an archive, with a delay.
      - {series: 'statehook_instance_primary{namespace="a",pod="site-1"}', values: 1x60}
      - {series: 'cnpg_collector_replica_mode{namespace="a",pod="site-1"}', values: 1x60}
      - {series: 'cnpg_pg_replication_lag{namespace="a",pod="site-1"}', values: 3600x60}
      - {series: 'cnpg_pg_replication_in_recovery{namespace="a",pod="site-1"}', values: 1x60}
      - {series: 'cnpg_pg_replication_is_wal_receiver_up{namespace="a",pod="site-1"}', values: 0x60}
      # This Pod is CloudNativePG's.
      - {series: 'up{namespace="a",pod="theirs-1"}', values: 0x60}
      - {series: 'cnpg_collector_up{namespace="a",pod="theirs-1"}', values: 0x60}
      - {series: 'cnpg_pg_replication_lag{namespace="a",pod="theirs-1"}', values: 900x60}
      - {series: 'cnpg_pg_replication_in_recovery{namespace="a",pod="theirs-1"}', values: 1x60}
      - {series: 'cnpg_pg_replication_is_wal_receiver_up{namespace="a",pod="theirs-1"}', values: 0x60}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 60m, exp_samples: []}
