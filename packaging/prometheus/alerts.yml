# Alert rules for `turboscope-cli metrics`. List this file under rule_files in prometheus.yml.
groups:
  - name: turboscope
    rules:
      # node_exporter serves a dead writer's file for ever.
      - alert: TurboscopeStale
        expr: time() - turboscope_written_timestamp_seconds > 300
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Turboscope has stopped writing its metrics on {{ $labels.instance }}."

      # Many active cores and the power limit are left out, since a fully loaded server meets both by design.
      - alert: TurboscopeMissesTurbo
        expr: >
          rate(turboscope_cause_seconds_total{simulated!="true",
            cause=~"turbo-off|frequency-cap|governor|epp|idle-limit|wake-ups"}[15m]) > 0.5
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} misses its turbo because of {{ $labels.cause }}. Run turboscope-cli explain there."

      - alert: TurboscopeThrottled
        expr: rate(turboscope_cause_seconds_total{simulated!="true", cause=~"thermal|platform"}[15m]) > 0.1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is throttled ({{ $labels.cause }}). Check its cooling and its power supply."

      - alert: TurboscopeUnexplainedGap
        expr: rate(turboscope_gap_cycles_total{simulated!="true", cause="unknown"}[15m]) > 200e6
        for: 1h
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.instance }} runs more than 200 MHz below max turbo, and nothing that was checked accounts for it."

      # It needs Intel's counters to know that a package stops short, and a machine that is idle most of the time.
      - alert: TurboscopeSleepsLightly
        expr: rate(turboscope_sleep_cause_seconds_total{simulated!="true"}[1h]) > 0.5
        for: 1h
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.instance }} is idle but sleeps lightly (likely cause: {{ $labels.cause }}). Run turboscope-cli explain --idle there."
