# Copy .env.example to .env, fill it in, then: docker compose up --build
# With COMPOSE_PROFILES=observability in .env, it also runs Grafana, Prometheus, Tempo and the OpenTelemetry collector.
name: xrelay

services:
  xrelay:
    build: .
    env_file: .env
    environment:
      DATABASE_URL: postgres://xrelay:${POSTGRES_PASSWORD:-xrelay}@postgres:5432/xrelay
      # API_PORT and OPS_PORT in .env choose the ports on the host.
      API_HOST: 0.0.0.0
      API_PORT: 3000
      OPS_PORT: 9464
      # Empty, which is off, unless a profile or a collector of your own is named. `--profile` cannot be seen from here.
      OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-${COMPOSE_PROFILES:+http://collector:4318}}
      CONFIG_FILE: /etc/xrelay/xrelay.yaml
    volumes:
      # CONFIG_FILE in .env is the path on the host. A wrong one must fail, and not become an empty folder.
      - type: bind
        source: ${CONFIG_FILE:-./deploy/no-chains.yaml}
        target: /etc/xrelay/xrelay.yaml
        read_only: true
        bind: { create_host_path: false }
    ports:
      - ${API_HOST:-0.0.0.0}:${API_PORT:-3000}:3000
      - 127.0.0.1:${OPS_PORT:-9464}:9464
    depends_on:
      postgres:
        condition: service_healthy
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 30s
    restart: unless-stopped

  # No port is published: only the service can reach the database.
  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: xrelay
      POSTGRES_DB: xrelay
      # Applied when the volume is created. It goes into a URL, so keep to letters and digits.
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-xrelay}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      # Over TCP, because the image's temporary first-run server answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=xrelay]
      interval: 2s
      timeout: 3s
      retries: 30
    restart: unless-stopped

  collector:
    profiles: [observability]
    image: otel/opentelemetry-collector:0.136.0
    volumes:
      - ./deploy/tracing/collector.yml:/etc/otelcol/config.yaml:ro
    depends_on: [tempo]
    restart: unless-stopped

  # Tempo runs as 10001, and a new volume can belong to root.
  tempo-volume:
    profiles: [observability]
    image: busybox:1.37
    command: [chown, '10001:10001', /var/tempo]
    volumes:
      - tempo:/var/tempo

  tempo:
    profiles: [observability]
    image: grafana/tempo:2.9.0
    command: [-config.file=/etc/tempo.yml]
    volumes:
      - ./deploy/tracing/tempo.yml:/etc/tempo.yml:ro
      - tempo:/var/tempo
    depends_on:
      tempo-volume:
        condition: service_completed_successfully
    restart: unless-stopped

  prometheus:
    profiles: [observability]
    image: prom/prometheus:v3.5.0
    volumes:
      - ./deploy/prometheus/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./deploy/helm/xrelay/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    ports:
      - 127.0.0.1:9090:9090
    restart: unless-stopped

  grafana:
    profiles: [observability]
    image: grafana/grafana:12.2.0
    environment:
      # For the user `admin`. Applied when the volume is created.
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:-admin}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/xrelay.json
      GF_ANALYTICS_REPORTING_ENABLED: 'false'
    volumes:
      - ./deploy/grafana/datasources.yml:/etc/grafana/provisioning/datasources/xrelay.yml:ro
      - ./deploy/grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/xrelay.yml:ro
      - ./deploy/grafana/xrelay.json:/etc/grafana/dashboards/xrelay.json:ro
      - grafana:/var/lib/grafana
    ports:
      - 127.0.0.1:3001:3000
    depends_on: [prometheus, tempo]
    restart: unless-stopped

volumes:
  postgres:
  tempo:
  prometheus:
  grafana:
