# Copy env.example to .env and fill it in, then: docker compose up --build --detach --wait
name: prove2me

x-settings: &settings
  DATABASE_URL: postgres://prove2me:${POSTGRES_PASSWORD:?set it in docker/.env}@postgres/prove2me
  REDIS_URL: redis://:${REDIS_PASSWORD:?set it in docker/.env}@redis
  PROVE2ME_SECRET_KEY: ${PROVE2ME_SECRET_KEY:?set it in docker/.env}
  PROVE2ME_PUBLIC_URL: ${PROVE2ME_PUBLIC_URL:?set it in docker/.env}
  # A reverse proxy on the host reaches the web server from the network's gateway.
  PROVE2ME_TRUSTED_PROXIES: ${PROVE2ME_TRUSTED_PROXIES:-${NETWORK:-172.29.62}.1}

x-service: &service
  build:
    context: ..
    dockerfile: docker/Dockerfile
    target: service
  env_file: .env
  environment: *settings
  volumes:
    - data:/var/lib/prove2me
  init: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges]
  restart: unless-stopped
  depends_on: &migrated
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-worker: &worker
  env_file: .env
  environment:
    <<: *settings
    PROVE2ME_HOME: &judge-folder ${JUDGE_FOLDER:-/var/lib/prove2me-judge}
  volumes:
    # Sandboxes are the worker's siblings, so what they mount must have the same path on the host.
    - type: bind
      source: *judge-folder
      target: *judge-folder
      bind:
        create_host_path: true
    - ${ENGINE_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
  # Workers share that folder, and tell by a process id whether the owner of a job's files is alive.
  pid: host
  restart: unless-stopped
  depends_on: *migrated
  deploy:
    replicas: ${WORKERS:-2}
  healthcheck:
    test: [CMD, /usr/local/bin/lean-entrypoint, prove2me, worker, --check]
    interval: 60s
    timeout: 30s
    # The first start copies the library and builds the checker.
    start_period: 30m

services:
  postgres:
    image: docker.io/library/postgres:18
    environment:
      POSTGRES_USER: prove2me
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in docker/.env}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C.UTF-8
    volumes:
      - postgres:/var/lib/postgresql
    shm_size: 256m
    restart: unless-stopped
    healthcheck:
      # Over TCP, because the server that sets up a new database listens on its socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=prove2me]
      interval: 5s
      start_period: 60s

  redis:
    image: docker.io/library/redis:8
    # It holds nothing that must last.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in docker/.env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in docker/.env}
    restart: unless-stopped
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

  migrate:
    <<: *service
    command: [prove2me, migrate, --no-input]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *service
    command: [prove2me, web, --port, "8000"]
    ports:
      - ${PUBLISH:-127.0.0.1:8000}:8000
    healthcheck:
      test: [CMD, python3, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/api/v1/health')"]
      interval: 10s
      start_period: 60s

  sweeper:
    <<: *service
    command: [prove2me, sweeper]
    healthcheck:
      test: [CMD, prove2me, migrate, --check]
      interval: 60s
      start_period: 60s

  # For another environment, repeat this service under another name and with another commit.
  worker:
    <<: *worker
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: lean
      args:
        COMMIT: ${MATHLIB_COMMIT:-0df444a360eaa60ab8c11dca51a86af692955474}

networks:
  default:
    ipam:
      config:
        - subnet: ${NETWORK:-172.29.62}.0/24
          gateway: ${NETWORK:-172.29.62}.1

volumes:
  data:
  postgres:
