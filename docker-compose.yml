# Copy .env.example to .env, fill it in, then: docker compose up --build
name: xrelay

services:
  xrelay:
    build: .
    env_file: .env
    environment:
      DATABASE_URL: postgres://xrelay:${POSTGRES_PASSWORD:-xrelay}@postgres:5432/xrelay
      # API_PORT in .env chooses the port on the host.
      API_HOST: 0.0.0.0
      API_PORT: 3000
    ports:
      - ${API_HOST:-0.0.0.0}:${API_PORT:-3000}:3000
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

volumes:
  postgres:
