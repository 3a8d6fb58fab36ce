global:
  scrape_interval: 15s
  evaluation_interval: 15s

# Alerts show at /alerts. To be paged, add your Alertmanager under `alerting`.
rule_files: [alerts.yml]

scrape_configs:
  - job_name: xrelay
    static_configs:
      - targets: ['xrelay:9464']
