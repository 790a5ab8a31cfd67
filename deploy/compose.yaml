# Copy .env.example to .env and fill it in, then: docker compose up --build
name: wellworn

# These win over the rest of .env, which the service and the worker get whole.
x-settings: &settings
  WELLWORN_DATABASE_URL: ${WELLWORN_DATABASE_URL:-postgresql+psycopg://wellworn:${POSTGRES_PASSWORD}@postgres/wellworn}
  WELLWORN_REDIS_URL: ${WELLWORN_REDIS_URL:-redis://redis:6379/0}
  WELLWORN_DATA_DIR: /data
  GRAFANA_PASSWORD: ""

x-wellworn: &wellworn
  image: wellworn:cpu
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  stop_grace_period: ${WELLWORN_SHUTDOWN_SECONDS:-30}s10s # Ten seconds more than requests get.
  volumes:
    - checkpoints:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  service:
    <<: *wellworn
    environment:
      <<: *settings
      WELLWORN_API_KEY: ${WELLWORN_API_KEY:?set it in .env}
      WELLWORN_ADMIN_KEY: ${WELLWORN_ADMIN_KEY:?set it in .env}
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *wellworn
    image: wellworn-worker:cpu
    command: [worker]
    environment: *settings

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: wellworn
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, wellworn]
      interval: 5s
      start_period: 30s

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --maxmemory-policy, noeviction]
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=30d # As far back as the dashboards look.
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    secrets: [api_key]
    ports:
      - 127.0.0.1:9090:9090

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in .env}
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    ports:
      - 127.0.0.1:3000:3000

secrets:
  api_key:
    environment: WELLWORN_API_KEY

volumes:
  checkpoints:
  grafana:
  postgres:
  prometheus:
  redis:
