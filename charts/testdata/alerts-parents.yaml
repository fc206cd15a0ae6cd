# For promtool.
rule_files: [../statehook/files/alerts-parents.yaml]
evaluation_interval: 5m
tests:
  - name: troubles that begin after 30 minutes
    interval: 5m
    input_series:
      - {series: 'statehook_cluster_ready_instances{namespace="a",cluster_name="down"}', values: 3x6 0x12}
      - {series: 'statehook_parent_condition{kind="Cluster",namespace="a",cluster_name="down",type="Initialized"}', values: 1x18}
      # A new Cluster has no instance yet.
      - {series: 'statehook_cluster_ready_instances{namespace="a",cluster_name="new"}', values: 0x18}
      - {series: 'statehook_parent_condition{kind="Cluster",namespace="a",cluster_name="new",type="Initialized"}', values: 0x18}
      # The reason changes on the way.
      - {series: 'statehook_parent_ready{kind="Cinder",namespace="a",name="cinder",reason="AllReady"}', values: 1x6 stale}
      - {series: 'statehook_parent_ready{kind="Cinder",namespace="a",name="cinder",reason="One"}', values: _x7 0x3 stale}
      - {series: 'statehook_parent_ready{kind="Cinder",namespace="a",name="cinder",reason="Another"}', values: _x11 0x7}
      - {series: 'statehook_parent_ready{kind="Backup",namespace="a",name="failed-long-ago"}', values: 0x18}
      - {series: 'statehook_parent_condition{namespace="a",name="bad",type="Proven",reason="CheckFailed"}', values: _x7 0x11}
      - {series: 'statehook_parent_condition{namespace="a",name="first",type="Proven",reason="WaitingForDrill"}', values: 0x18}
      - {series: 'statehook_parent_condition{kind="Cluster",namespace="a",cluster_name="west",type="Following",reason="Lagging"}', values: _x7 0x11}
      - {series: 'statehook_parent_condition{kind="Cluster",namespace="a",cluster_name="new",type="Following",reason="WaitingForData"}', values: 0x18}
    promql_expr_test:
      - {expr: 'ALERTS', eval_time: 30m, exp_samples: []}
      - expr: 'count by (alertname, name, cluster_name) (ALERTS{alertstate="firing"})'
        eval_time: 70m
        exp_samples:
          - {labels: '{alertname="StatehookClusterDown",cluster_name="down"}', value: 1}
          - {labels: '{alertname="StatehookParentNotReady",name="cinder"}', value: 1}
          - {labels: '{alertname="StatehookDrillFailed",name="bad"}', value: 1}
          - {labels: '{alertname="StatehookReplicaClusterBehind",cluster_name="west"}', value: 1}

  - name: eight days pass
    interval: 5m
    input_series:
      - {series: 'statehook_cluster_last_backup_timestamp_seconds{namespace="a",cluster_name="old"}', values: -687600x24}
      - {series: 'statehook_cluster_last_backup_timestamp_seconds{namespace="a",cluster_name="fresh"}', values: 0x24}
      - {series: 'statehook_schedule_last_drill_timestamp_seconds{kind="ScheduledBackup",namespace="a",name="old"}', values: -687600x24}
      - {series: 'statehook_parent_condition{namespace="a",name="old",type="Proven",reason="Proven"}', values: 1x24}
      - {series: 'statehook_parent_created_timestamp_seconds{kind="ScheduledBackup",namespace="a",name="never"}', values: -687600x24}
      - {series: 'statehook_parent_condition{namespace="a",name="never",type="Proven",reason="NoDrillYet"}', values: 0x24}
      - {series: 'statehook_parent_created_timestamp_seconds{kind="ScheduledBackup",namespace="a",name="fresh"}', values: -999999x24}
      - {series: 'statehook_schedule_last_drill_timestamp_seconds{kind="ScheduledBackup",namespace="a",name="fresh"}', values: 0x24}
      - {series: 'statehook_parent_condition{namespace="a",name="fresh",type="Proven",reason="Proven"}', values: 1x24}
      - {series: 'statehook_parent_created_timestamp_seconds{kind="ScheduledBackup",namespace="a",name="no-drills"}', values: -999999x24}
    promql_expr_test:
      - {expr: 'ALERTS', eval_time: 55m, exp_samples: []}
      - expr: 'count by (alertname, name, cluster_name) (ALERTS{alertstate="firing"})'
        eval_time: 90m
        exp_samples:
          - {labels: '{alertname="StatehookBackupStale",cluster_name="old"}', value: 1}
          - {labels: '{alertname="StatehookDrillStale",name="old"}', value: 1}
          - {labels: '{alertname="StatehookDrillStale",name="never"}', value: 1}

  - name: a hibernated Cluster silences its own parents, and no others
    interval: 5m
    input_series:
      - {series: 'statehook_parent_ready{kind="Cluster",namespace="a",name="pg",cluster_namespace="a",cluster_name="pg",reason="Hibernated"}', values: 0x12}
      - {series: 'statehook_parent_condition{kind="Cluster",namespace="a",cluster_name="pg",type="Initialized"}', values: 1x12}
      - {series: 'statehook_cluster_ready_instances{namespace="a",cluster_name="pg"}', values: 0x12}
      - {series: 'statehook_cluster_last_backup_timestamp_seconds{namespace="a",cluster_name="pg"}', values: -999999x12}
      - {series: 'statehook_parent_ready{kind="ScheduledBackup",namespace="a",name="daily",cluster_name="pg"}', values: 0x12}
      - {series: 'statehook_parent_condition{namespace="a",name="daily",cluster_name="pg",type="Proven",reason="CheckFailed"}', values: 0x12}
      - {series: 'statehook_schedule_last_drill_timestamp_seconds{namespace="a",name="daily",cluster_name="pg"}', values: -999999x12}
      - {series: 'statehook_parent_ready{kind="Database",namespace="a",name="local",cluster_name="pg"}', values: 0x12}
      - {series: 'statehook_parent_ready{kind="Database",namespace="b",name="guest",cluster_namespace="a",cluster_name="pg"}', values: 0x12}
      - {series: 'statehook_parent_ready{kind="Database",namespace="b",name="other",cluster_name="pg"}', values: 0x12}
    promql_expr_test:
      - expr: 'count by (alertname, name) (ALERTS)'
        eval_time: 60m
        exp_samples: [{labels: '{alertname="StatehookParentNotReady",name="other"}', value: 1}]

  - name: kube-state-metrics stops
    interval: 5m
    input_series:
      - {series: 'statehook_instance_primary{namespace="a",pod="pg-1"}', values: 1x12}
      - {series: 'statehook_parent_ready{kind="Cluster",namespace="a",name="pg"}', values: 1x6 stale}
    promql_expr_test:
      - {expr: 'ALERTS', eval_time: 30m, exp_samples: []}
      - expr: 'count by (alertname) (ALERTS{alertstate="firing"})'
        eval_time: 60m
        exp_samples: [{labels: '{alertname="StatehookStateMissing"}', value: 1}]
