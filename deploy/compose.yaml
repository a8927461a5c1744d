# Copy env.example to .env and fill it in. Then: docker compose up --detach --build
name: kesheng

x-service: &service
  restart: unless-stopped
  security_opt: [no-new-privileges:true]
  logging:
    driver: local

x-kesheng: &kesheng
  <<: *service
  image: kesheng
  pull_policy: never
  init: true
  read_only: true
  cap_drop: [ALL]
  tmpfs: [/tmp]
  ulimits:
    core: 0 # a dump would hold voices
  env_file: [.env]
  environment:
    KESHENG_DATABASE_URL: postgresql://kesheng:${POSTGRES_PASSWORD:?set it in .env}@postgres/kesheng
    KESHENG_QUEUE_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis
    KESHENG_PUBLIC_URL: https://${KESHENG_DOMAIN:?set it in .env}
    KESHENG_PROXY: &proxy-network ${PROXY_NETWORK:-192.168.247.0/27}
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
    encoder: { condition: service_completed_successfully }

services:
  caddy:
    <<: *service
    image: caddy:2.11
    read_only: true
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    ports: ["80:80", "443:443", "443:443/udp"]
    environment:
      KESHENG_DOMAIN: ${KESHENG_DOMAIN:?set it in .env}
      KESHENG_CADDY_TLS: ${KESHENG_CADDY_TLS:-}
      KESHENG_SERVER_HOST: server
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - ./certificates:/certificates:ro
      - caddy:/data
    tmpfs: [/config]
    networks: [public, proxy]

  # It publishes no port and has no route out: only Caddy reaches it.
  server:
    <<: *kesheng
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [serve, --no-workers, --host, 0.0.0.0]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8000/readyz")
      start_period: 60s
    volumes:
      - backups:/backups
      - models:/models:ro
    networks: [proxy, storage]

  # Servers read comments too, and cannot download. This fetches their encoder, and ends.
  encoder:
    <<: *kesheng
    restart: "no"
    depends_on: {}
    entrypoint:
      - sh
      - -c
      - test "$$KESHENG_READER" = naive-bayes || exec kesheng models pull bert-base-chinese
    volumes:
      - models:/models
    networks: [downloads]

  worker:
    <<: *kesheng
    command: [worker]
    cpu_shares: 64 # pages go first when the cores are busy
    volumes:
      - models:/models
    networks: [storage, downloads]

  postgres:
    <<: *service
    image: postgres:15
    # By default, the report of an error quotes the row, which may be a comment.
    command: [postgres, -c, log_error_verbosity=terse, -c, log_min_error_statement=panic]
    environment:
      POSTGRES_USER: kesheng
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    healthcheck:
      # Over TCP, which is closed while the image is still creating the database.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, kesheng]
      interval: 5s
      start_period: 60s
    shm_size: 256m
    volumes:
      - postgres:/var/lib/postgresql/data
    networks: [storage]

  # Nothing is saved to disk: it only wakes workers and counts wrong guesses.
  redis:
    <<: *service
    image: redis:7
    user: redis
    read_only: true
    cap_drop: [ALL]
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
    networks: [storage]

networks:
  public:
  downloads:
  proxy:
    internal: true
    ipam:
      config:
        - subnet: *proxy-network
  storage:
    internal: true

volumes:
  backups:
  caddy:
  models:
  postgres:
