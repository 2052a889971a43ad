# Hookhaul with its own Postgres and Valkey on one machine. Its settings go in .env beside this file: see
# docs/deployment.md.
name: hookhaul

x-hookhaul: &hookhaul
  build: ..
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://hookhaul:${POSTGRES_PASSWORD:?set it in deploy/.env, for example from openssl rand -hex 16}@postgres:5432/hookhaul
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it in deploy/.env, for example from openssl rand -hex 16}@redis:6379
    HOOKHAUL_SECRET: ${HOOKHAUL_SECRET:?set it in deploy/.env, for example from openssl rand -hex 32}
    HOOKHAUL_PUBLIC_URL: ${HOOKHAUL_PUBLIC_URL:-http://127.0.0.1:${PORT:-3000}}
    HOST: 0.0.0.0
    PORT: 3000
    HOOKHAUL_WORKER_PORT: 3001
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }
  init: true
  restart: unless-stopped
  # A process takes up to 75 seconds to finish and record its requests.
  stop_grace_period: 90s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-ready: &ready
  interval: 10s
  timeout: 5s
  start_period: 60s

services:
  web:
    <<: *hookhaul
    command: [web]
    ports: ["${HOST:-127.0.0.1}:${PORT:-3000}:3000"]
    healthcheck:
      <<: *ready
      test: [CMD, node, -e, "fetch('http://127.0.0.1:3000/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]

  worker:
    <<: *hookhaul
    command: [worker]
    healthcheck:
      <<: *ready
      test: [CMD, node, -e, "fetch('http://127.0.0.1:3001/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]

  postgres:
    image: postgres:17
    # Statements, their parameters and an error's detail can all hold payloads, so none is logged.
    command:
      - --shared_buffers=512MB
      - --max_wal_size=4GB
      - --random_page_cost=1.1
      - --jit=off
      - --max_connections=200
      - --log_min_error_statement=panic
      - --log_parameter_max_length=0
      - --log_error_verbosity=terse
    environment:
      POSTGRES_USER: hookhaul
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    shm_size: 256mb
    restart: unless-stopped
    stop_grace_period: 60s
    healthcheck:
      # Over TCP, since the server that sets up a new database listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=hookhaul]
      interval: 2s
      retries: 60

  redis:
    image: valkey/valkey:8
    command: [valkey-server, --save, "", --requirepass, "${REDIS_PASSWORD}"]
    restart: unless-stopped

volumes:
  postgres:
