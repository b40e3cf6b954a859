# Run with: promtool test rules docker/alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 30s

tests:
  - name: a healthy young server raises nothing, though its stock and reservation are short
    interval: 1m
    input_series:
      - { series: 'up{job="leafmint",instance="a"}', values: 1x60 }
      - { series: 'leafmint_store_up{job="leafmint",instance="a",mode="segment"}', values: 1x60 }
      - { series: 'leafmint_store_up{job="leafmint",instance="a",mode="snowflake"}', values: 1x60 }
      - { series: 'leafmint_can_issue{job="leafmint",instance="a",mode="segment"}', values: 1x60 }
      - { series: 'leafmint_key_survey_ok{job="leafmint",instance="a"}', values: 0 1x59 }
      - { series: 'leafmint_keys{job="leafmint",instance="a",state="refused"}', values: 0x60 }
      - { series: 'leafmint_keys{job="leafmint",instance="a",state="disabled"}', values: 3x60 }
      - { series: 'leafmint_key_used_ratio{job="leafmint",instance="a",key="order"}', values: 0.79x60 }
      - { series: 'leafmint_key_runout_seconds{job="leafmint",instance="a",key="order"}', values: 700000x60 }
      - { series: 'leafmint_key_stock_seconds{job="leafmint",instance="a",key="order"}', values: 20x60 }
      - { series: 'leafmint_reservation_headroom_seconds{job="leafmint",instance="a"}', values: 30x60 }
      - { series: 'leafmint_layout_runout_seconds{job="leafmint",instance="a"}', values: 1600000000x60 }
      - { series: 'leafmint_rollbacks_healed_total{job="leafmint",instance="a"}', values: 2x60 }
      - { series: 'leafmint_clock_steps_total{job="leafmint",instance="a",direction="back"}', values: 0x30 1x29 }
      - { series: 'leafmint_errors_total{job="leafmint",instance="a",status="NOT_FOUND"}', values: 0+100x60 }
      - { series: 'leafmint_errors_total{job="leafmint",instance="a",status="UNAVAILABLE"}', values: 0x10 50x49 }
    promql_expr_test:
      - { expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 60m, exp_samples: [] }

  - name: a key that runs out raises one alert of each kind, however many servers see it
    interval: 1m
    input_series:
      - { series: 'leafmint_key_used_ratio{job="leafmint",instance="a",key="order"}', values: 0.9x60 }
      - { series: 'leafmint_key_used_ratio{job="leafmint",instance="b",key="order"}', values: 0.9x60 }
      - { series: 'leafmint_key_runout_seconds{job="leafmint",instance="a",key="order"}', values: 172800x29 3600x30 }
      - { series: 'leafmint_key_runout_seconds{job="leafmint",instance="b",key="order"}', values: 9000000x60 }
    alert_rule_test:
      - alertname: LeafmintKeyMostlyUsed
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning, job: leafmint, key: order }
            exp_annotations: { summary: Key order is 90% used }
      - { alertname: LeafmintKeyRunsOutToday, eval_time: 29m }
      - alertname: LeafmintKeyRunsOutToday
        eval_time: 36m
        exp_alerts:
          - exp_labels: { severity: critical, job: leafmint, key: order }
            exp_annotations: { summary: Key order runs out in 1h 0m 0s }

  - name: a lull does not hide a key that runs out this week, and a burst does not raise one that does not
    interval: 1m
    input_series:
      - series: 'leafmint_key_runout_seconds{job="leafmint",instance="a",key="lull"}'
        values: 172800x8 9000000x2 172800x8
      - series: 'leafmint_key_runout_seconds{job="leafmint",instance="a",key="burst"}'
        values: 9000000x8 3600x2 9000000x8
    alert_rule_test:
      - alertname: LeafmintKeyRunsOutThisWeek
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning, job: leafmint, key: lull }
            exp_annotations: { summary: Key lull runs out in 2d 0h 0m 0s }
      - { alertname: LeafmintKeyRunsOutToday, eval_time: 11m }

  - name: a lost store warns at first, is critical once what is reserved runs low, and clears when it is back
    interval: 1m
    input_series:
      - { series: 'leafmint_store_up{job="leafmint",instance="a",mode="segment"}', values: 1 0x9 1x5 }
      - { series: 'leafmint_store_up{job="leafmint",instance="b",mode="snowflake"}', values: 1x5 0x4 1x5 }
      - { series: 'leafmint_key_stock_seconds{job="leafmint",instance="a",key="order"}', values: 600-60x10 }
      - { series: 'leafmint_key_survey_ok{job="leafmint",instance="a"}', values: 1 0x9 1x5 }
      - { series: 'leafmint_reservation_headroom_seconds{job="leafmint",instance="b"}', values: 1020-60x15 }
    alert_rule_test:
      - alertname: LeafmintStoreLost
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: warning, job: leafmint, instance: a, mode: segment }
            exp_annotations: { summary: a cannot use its segment store }
      - { alertname: LeafmintStockEnding, eval_time: 5m }
      - alertname: LeafmintStockEnding
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: critical, job: leafmint, instance: a }
            exp_annotations: { summary: "a has no store, and a key's stock ends in 3m 0s" }
      - { alertname: LeafmintReservationEnding, eval_time: 7m }
      - alertname: LeafmintReservationEnding
        eval_time: 9m
        exp_alerts:
          - exp_labels: { severity: critical, job: leafmint, instance: b }
            exp_annotations: { summary: "b has no store, and Snowflake IDs stop in 8m 0s" }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 12m, exp_samples: [] }

  - name: a rolling upgrade raises nothing, and one that is left unfinished does
    interval: 1m
    input_series:
      - { series: 'leafmint_build_info{job="leafmint",instance="a",version="1.0.0"}', values: 1x1500 }
      - { series: 'leafmint_build_info{job="leafmint",instance="b",version="1.1.0"}', values: 1x1500 }
      - { series: 'leafmint_upgrade_pending{job="leafmint",instance="b"}', values: 1x1500 }
    promql_expr_test:
      - { expr: 'ALERTS{alertstate="firing"}', eval_time: 50m, exp_samples: [] }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25h
        exp_samples:
          - { labels: '{alertname="LeafmintUpgradePending"}', value: 1 }
          - { labels: '{alertname="LeafmintVersionsDiffer"}', value: 1 }

  - name: what follows from a lost store raises no alert of its own
    interval: 1m
    input_series:
      - { series: 'leafmint_store_up{job="leafmint",instance="a",mode="segment"}', values: 0x20 }
      - { series: 'leafmint_keys{job="leafmint",instance="a",state="failing"}', values: 1x20 }
      - { series: 'leafmint_mend_failures_total{job="leafmint",instance="a"}', values: 0+60x20 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS)
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="LeafmintStoreLost"}', value: 1 }

  - name: each other fault raises its own alert
    interval: 1m
    input_series:
      - { series: 'up{job="leafmint",instance="b"}', values: 0x20 }
      - { series: 'up{job="other",instance="c"}', values: 0x20 }
      - { series: 'leafmint_can_issue{job="leafmint",instance="a",mode="snowflake"}', values: 0x20 }
      - { series: 'leafmint_store_up{job="leafmint",instance="a",mode="segment"}', values: 1x20 }
      - { series: 'leafmint_key_survey_ok{job="leafmint",instance="a"}', values: 0x20 }
      - { series: 'leafmint_keys{job="leafmint",instance="a",state="refused"}', values: 1x20 }
      - { series: 'leafmint_keys{job="leafmint",instance="b",state="stalled"}', values: 1x20 }
      - { series: 'leafmint_layout_runout_seconds{job="leafmint",instance="a"}', values: 8640000x20 }
      - { series: 'leafmint_rollbacks_healed_total{job="leafmint",instance="a"}', values: 0x10 1x10 }
      - { series: 'leafmint_clock_steps_total{job="leafmint",instance="a",direction="back"}', values: 0+1x20 }
      - { series: 'leafmint_errors_total{job="leafmint",instance="a",status="UNAVAILABLE"}', values: 0+5x20 }
      - { series: 'leafmint_keys{job="leafmint",instance="a",state="failing"}', values: 1x20 }
      - { series: 'leafmint_mend_failures_total{job="leafmint",instance="a"}', values: 0+1x20 }
      - { series: 'leafmint_servers{job="leafmint",instance="a",state="vanished"}', values: 1x20 }
      - { series: 'leafmint_call_duration_seconds_bucket{job="leafmint",instance="a",le="0.25"}', values: 0+90x20 }
      - { series: 'leafmint_call_duration_seconds_bucket{job="leafmint",instance="a",le="1"}', values: 0+100x20 }
      - { series: 'leafmint_call_duration_seconds_bucket{job="leafmint",instance="a",le="+Inf"}', values: 0+100x20 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="LeafmintCallsFailing"}', value: 1 }
          - { labels: '{alertname="LeafmintCannotIssue"}', value: 1 }
          - { labels: '{alertname="LeafmintClockStepping"}', value: 1 }
          - { labels: '{alertname="LeafmintDown"}', value: 1 }
          - { labels: '{alertname="LeafmintKeysRefused"}', value: 1 }
          - { labels: '{alertname="LeafmintKeysStalled"}', value: 1 }
          - { labels: '{alertname="LeafmintKeysUnwatched"}', value: 1 }
          - { labels: '{alertname="LeafmintLayoutRunsOut"}', value: 1 }
          - { labels: '{alertname="LeafmintRollbackHealed"}', value: 1 }
          - { labels: '{alertname="LeafmintCallsSlow"}', value: 1 }
          - { labels: '{alertname="LeafmintMendFailing"}', value: 1 }
          - { labels: '{alertname="LeafmintRefillsFailing"}', value: 1 }
          - { labels: '{alertname="LeafmintServerVanished"}', value: 1 }

  - name: a certificate near its end and a quota at its limit raise alerts, and others do not
    interval: 1m
    input_series:
      - {
          series: 'leafmint_certificate_expiry_seconds{job="leafmint",instance="a",file="tls-cert"}',
          values: 864000x20,
        }
      - {
          series: 'leafmint_certificate_expiry_seconds{job="leafmint",instance="b",file="tls-cert"}',
          values: 1728000x20,
        }
      - { series: 'leafmint_token_quota_used_ratio{job="leafmint",token="shop",scope="order"}', values: 1x20 }
      - { series: 'leafmint_token_quota_used_ratio{job="leafmint",token="jobs",scope="order"}', values: 0.5x20 }
    promql_expr_test:
      - expr: count by (alertname, instance, token) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="LeafmintCertificateExpires",instance="a"}', value: 1 }
          - { labels: '{alertname="LeafmintQuotaUsedUp",token="shop"}', value: 1 }
