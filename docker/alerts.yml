# Prometheus alert rules for Leafmint. They expect the scrape job to be named "leafmint".
# docs/monitoring.md says what to do about each; alerts.test.yml holds their tests.
groups:
  # Every server reports on every key, so these rules merge the servers of a job into one alert.
  - name: leafmint-running-out
    rules:
      - alert: LeafmintKeyMostlyUsed
        expr: max by (job, key) (leafmint_key_used_ratio) >= 0.8
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Key {{ $labels.key }} is {{ $value | humanizePercentage }} used"

      - alert: LeafmintKeyRunsOutThisWeek
        # The median of half an hour, so that a lull in the traffic does not start the wait again.
        expr: |
          min by (job, key) (
            quantile_over_time(0.5, leafmint_key_runout_seconds[30m]) and leafmint_key_runout_seconds
          ) < 7 * 86400
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Key {{ $labels.key }} runs out in {{ $value | humanizeDuration }}"

      - alert: LeafmintKeyRunsOutToday
        expr: min by (job, key) (leafmint_key_runout_seconds) < 86400
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Key {{ $labels.key }} runs out in {{ $value | humanizeDuration }}"

      - alert: LeafmintLayoutRunsOut
        expr: min by (job) (leafmint_layout_runout_seconds) < 365 * 86400
        labels: { severity: warning }
        annotations:
          summary: "The Snowflake layout's timestamp bits run out in {{ $value | humanizeDuration }}"

      - alert: LeafmintKeysRefused
        expr: max by (job) (leafmint_keys{state="refused"}) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} key(s) are halted or damaged; the status page names them"

      - alert: LeafmintKeysUnwatched
        expr: leafmint_key_survey_ok == 0 and on (job, instance) leafmint_store_up{mode="segment"} == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot read all keys, so it may miss one that runs out"

  - name: leafmint-stores
    rules:
      - alert: LeafmintStoreLost
        expr: leafmint_store_up == 0
        for: 30s
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot use its {{ $labels.mode }} store"

      - alert: LeafmintStockEnding
        expr: |
          min by (job, instance) (leafmint_key_stock_seconds) < 300
          and on (job, instance) leafmint_store_up{mode="segment"} == 0
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} has no store, and a key's stock ends in {{ $value | humanizeDuration }}"

      - alert: LeafmintKeysStalled
        expr: leafmint_keys{state="stalled"} > 0
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot reserve {{ $value }} key(s), and has no stock of them"

      - alert: LeafmintRefillsFailing
        expr: leafmint_keys{state="failing"} > 0 and on (job, instance) leafmint_store_up{mode="segment"} == 1
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot reserve {{ $value }} key(s), and goes on from stock"

      - alert: LeafmintMendFailing
        expr: increase(leafmint_mend_failures_total[3m]) > 0 unless on (job, instance) leafmint_store_up == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot compare the two stores, so one may stay behind"

      # A young server's reservation is short by design, so this too needs the store to be away.
      - alert: LeafmintReservationEnding
        expr: |
          leafmint_reservation_headroom_seconds < 600
          and on (job, instance) leafmint_store_up{mode="snowflake"} == 0
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} has no store, and Snowflake IDs stop in {{ $value | humanizeDuration }}"

      - alert: LeafmintRollbackHealed
        expr: increase(leafmint_rollbacks_healed_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} found a counter that went back: the store has lost writes"

  - name: leafmint-servers
    rules:
      - alert: LeafmintDown
        expr: up{job="leafmint"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped"

      - alert: LeafmintCannotIssue
        expr: leafmint_can_issue == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot issue {{ $labels.mode }} IDs"

      - alert: LeafmintCallsFailing
        expr: rate(leafmint_errors_total{status=~"INTERNAL|OUT_OF_RANGE|RESOURCE_EXHAUSTED|UNAVAILABLE"}[2m]) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} keeps failing calls with {{ $labels.status }}"

      - alert: LeafmintCallsSlow
        expr: |
          histogram_quantile(0.99, sum by (job, instance, le) (rate(leafmint_call_duration_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "One call in 100 takes {{ $value | humanizeDuration }} on {{ $labels.instance }}"

      - alert: LeafmintCertificateExpires
        expr: min by (job, instance, file) (leafmint_certificate_expiry_seconds) < 14 * 86400
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "--{{ $labels.file }} of {{ $labels.instance }} ends within 14 days: renew it and send SIGHUP"

      - alert: LeafmintQuotaUsedUp
        expr: max by (job, token, scope) (leafmint_token_quota_used_ratio) > 0.95
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "The token {{ $labels.token }} is at its quota for {{ $labels.scope }}"

      - alert: LeafmintClockStepping
        expr: sum by (job, instance) (increase(leafmint_clock_steps_total[1h])) > 5
        labels: { severity: warning }
        annotations:
          summary: "The clock of {{ $labels.instance }} keeps stepping"

  - name: leafmint-fleet
    rules:
      # Service discovery drops a pod that is gone, so LeafmintDown never fires for it.
      - alert: LeafmintServerVanished
        expr: max by (job) (leafmint_servers{state="vanished"}) > 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} server(s) fell silent without stopping; `leafmint status` names them"

      - alert: LeafmintVersionsDiffer
        expr: count by (job) (count by (job, version) (leafmint_build_info)) > 1
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "The servers run {{ $value }} different versions"

      - alert: LeafmintUpgradePending
        expr: max by (job) (leafmint_upgrade_pending) == 1
        for: 1d
        labels: { severity: warning }
        annotations:
          summary: "The fleet still admits servers of 0.1.0: run `leafmint upgrade`"
