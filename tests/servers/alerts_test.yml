# For `promtool test rules`.
rule_files: [../../packaging/prometheus/alerts.yml]
tests:
  - name: a file that stands still
    interval: 1m
    input_series:
      - {series: 'turboscope_written_timestamp_seconds{instance="alive"}', values: 0+60x30}
      - {series: 'turboscope_written_timestamp_seconds{instance="dead"}', values: 0+60x5 300+0x25}
    alert_rule_test:
      - {eval_time: 12m, alertname: TurboscopeStale, exp_alerts: []}
      - eval_time: 20m
        alertname: TurboscopeStale
        exp_alerts:
          - exp_labels: {instance: dead, severity: warning}
            exp_annotations: {summary: Turboscope has stopped writing its metrics on dead.}

  - name: causes that last, and those that are brief, by design or simulated
    interval: 1m
    input_series:
      - {series: 'turboscope_cause_seconds_total{instance="capped",cause="frequency-cap"}', values: 0+50x60}
      - {series: 'turboscope_cause_seconds_total{instance="brief",cause="frequency-cap"}', values: 0+10x60}
      - {series: 'turboscope_cause_seconds_total{instance="fine",cause="at-top"}', values: 0+60x60}
      - {series: 'turboscope_cause_seconds_total{instance="full",cause="active-cores"}', values: 0+60x60}
      - {series: 'turboscope_cause_seconds_total{instance="demo",cause="idle-limit",simulated="true"}', values: 0+60x60}
      - {series: 'turboscope_cause_seconds_total{instance="hot",cause="thermal"}', values: 0+20x60}
      - {series: 'turboscope_cause_seconds_total{instance="warm",cause="thermal"}', values: 0+2x60}
    alert_rule_test:
      - {eval_time: 10m, alertname: TurboscopeMissesTurbo, exp_alerts: []}
      - eval_time: 45m
        alertname: TurboscopeMissesTurbo
        exp_alerts:
          - exp_labels: {instance: capped, cause: frequency-cap, severity: warning}
            exp_annotations: {summary: capped misses its turbo because of frequency-cap. Run turboscope-cli explain there.}
      - eval_time: 45m
        alertname: TurboscopeThrottled
        exp_alerts:
          - exp_labels: {instance: hot, cause: thermal, severity: warning}
            exp_annotations: {summary: hot is throttled (thermal). Check its cooling and its power supply.}

  - name: gaps of 400 and 100 MHz
    interval: 1m
    input_series:
      - {series: 'turboscope_gap_cycles_total{instance="slow",cause="unknown"}', values: 0+24000000000x100}
      - {series: 'turboscope_gap_cycles_total{instance="near",cause="unknown"}', values: 0+6000000000x100}
      - {series: 'turboscope_gap_cycles_total{instance="full",cause="active-cores"}', values: 0+24000000000x100}
    alert_rule_test:
      - eval_time: 90m
        alertname: TurboscopeUnexplainedGap
        exp_alerts:
          - exp_labels: {instance: slow, cause: unknown, severity: info}
            exp_annotations: {summary: "slow runs more than 200 MHz below max turbo, and nothing that was checked accounts for it."}

  - name: shallow sleep that lasts, and that is brief or simulated
    interval: 1m
    input_series:
      - {series: 'turboscope_sleep_cause_seconds_total{instance="stuck",cause="device"}', values: 0+55x150}
      - {series: 'turboscope_sleep_cause_seconds_total{instance="stuck",cause="gpu"}', values: 0+0x150}
      - {series: 'turboscope_sleep_cause_seconds_total{instance="brief",cause="wake-ups"}', values: 0+10x150}
      - {series: 'turboscope_sleep_cause_seconds_total{instance="demo",cause="device",simulated="true"}', values: 0+60x150}
    alert_rule_test:
      - {eval_time: 60m, alertname: TurboscopeSleepsLightly, exp_alerts: []}
      - eval_time: 140m
        alertname: TurboscopeSleepsLightly
        exp_alerts:
          - exp_labels: {instance: stuck, cause: device, severity: info}
            exp_annotations: {summary: "stuck is idle but sleeps lightly (likely cause: device). Run turboscope-cli explain --idle there."}
