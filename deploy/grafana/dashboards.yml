apiVersion: 1

providers:
  - name: xrelay
    type: file
    options:
      path: /etc/grafana/dashboards
