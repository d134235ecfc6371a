# First:  (umask 077; deploy/make-env voices.example.org > .env)      See docs/operators.md.
name: arqam

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}

x-arqam: &arqam
  <<: *service
  build: .
  init: true
  cap_drop: [ALL]
  # Any other setting in .env reaches every part.
  env_file: [{path: .env, required: false}]
  environment:
    ARQAM_PUBLIC_URL: https://${ARQAM_DOMAIN:?make a .env with deploy/make-env}
    ARQAM_SECRET_KEY: ${ARQAM_SECRET_KEY:?make a .env with deploy/make-env}
    ARQAM_HEARTBEAT_FILE: /tmp/alive
    DATABASE_URL: postgres://arqam:${POSTGRES_PASSWORD:?make a .env with deploy/make-env}@postgres:5432/arqam
    REDIS_URL: redis://:${REDIS_PASSWORD:?make a .env with deploy/make-env}@redis:6379/0
  # The list of withdrawals has a volume of its own, so that it outlasts the others being put back from a copy.
  volumes: ["data:/data", "withdrawals:/data-withdrawals"]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
  healthcheck:
    test: [CMD-SHELL, 'test -n "$$(find "$$ARQAM_HEARTBEAT_FILE" -mmin -1)"']
    interval: 15s
    start_period: 60s

services:
  proxy:
    <<: *service
    build: {context: deploy, dockerfile: proxy.Dockerfile}
    command: [caddy, run, --config, /etc/caddy/Caddyfile, --adapter, caddyfile]
    environment: {ARQAM_DOMAIN: "${ARQAM_DOMAIN}"}
    sysctls: {net.ipv4.ip_unprivileged_port_start: 0}
    # IPv4 only: Docker would relay IPv6 visitors from one address, and they would all share one throttle.
    ports: ["0.0.0.0:80:80", "0.0.0.0:443:443", "0.0.0.0:443:443/udp"]
    volumes: ["certificates:/data"]
    depends_on:
      site: {condition: service_healthy}
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "443"]
      interval: 15s

  site:
    <<: *arqam
    command: [arqam, serve, --only, site, --host, 0.0.0.0, --port, "8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 60s

  audio:
    <<: *arqam
    command: [arqam, serve, --only, audio]
    deploy:
      replicas: ${ARQAM_AUDIO_WORKERS:-2}

  schedule:
    <<: *arqam
    command: [arqam, serve, --only, schedule]

  training:
    <<: *arqam
    command: [arqam, serve, --only, training]
    deploy:
      replicas: ${ARQAM_CPU_TRAINERS:-1}

  training-gpu:
    <<: *arqam
    profiles: [gpu]
    build: {context: ., args: {EXTRAS: --extra gpu}}
    command: [arqam, serve, --only, training]
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  postgres:
    <<: *service
    image: postgres:17-bookworm
    user: postgres
    environment:
      POSTGRES_USER: arqam
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql/data"]
    shm_size: 256mb
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, arqam]
      interval: 5s
      start_period: 30s

  # Nothing here needs to last: every job is a row in the database, and is sent again if its message is lost.
  redis:
    <<: *service
    image: redis:7.2-bookworm
    user: redis
    command: [redis-server, --port, "6379", --save, "", --requirepass, "${REDIS_PASSWORD}"]
    environment: {REDISCLI_AUTH: "${REDIS_PASSWORD}"}
    healthcheck:
      test: [CMD-SHELL, redis-cli -p 6379 ping | grep PONG]
      interval: 5s

volumes:
  data:
  withdrawals:
  database:
  certificates:
