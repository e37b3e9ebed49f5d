# Weir's production shape on one host. It has no built-in secrets, so create them once:
#
#   (umask 077; set -C; {
#     echo "WEIR_KEY=$(openssl rand -base64 32)"
#     for name in WEIR_API_TOKEN POSTGRES_PASSWORD CLICKHOUSE_PASSWORD; do echo "$name=$(openssl rand -hex 24)"; done
#   } > .env)
#   docker compose up --build --wait --scale processor=2
#
# Keep .env: sealed values cannot be read without its key. The passwords go into
# URLs, so use only letters and digits.
name: weir

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      # Clients reconnect to the advertised address, which differs inside and outside the network.
      KAFKA_LISTENERS: INTERNAL://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      # The defaults need three brokers, and no transaction starts without them.
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_MESSAGE_MAX_BYTES: 16777216
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports:
      - 127.0.0.1:9092:9092
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "kafka:19092"]
      interval: 15s
      timeout: 15s
      retries: 5
      start_period: 60s

  postgres:
    image: postgres:18.3
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: weir
      POSTGRES_DB: weir
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see the top of docker-compose.yml}
    ports:
      - 127.0.0.1:5432:5432
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      # Over TCP, because the image's setup server already answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=weir, --dbname=weir]
      interval: 5s
      timeout: 5s
      retries: 5
      start_period: 30s

  clickhouse:
    image: clickhouse/clickhouse-server:26.7
    restart: unless-stopped
    environment:
      CLICKHOUSE_USER: weir
      CLICKHOUSE_DB: weir
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:?see the top of docker-compose.yml}
    ulimits:
      nofile: {soft: 262144, hard: 262144}
    ports:
      - 127.0.0.1:9000:9000
    volumes:
      - clickhouse:/var/lib/clickhouse
    healthcheck:
      # By name, because the image's setup server already answers on loopback.
      test: [CMD, wget, --quiet, --output-document=/dev/null, "http://clickhouse:8123/ping"]
      interval: 5s
      timeout: 5s
      retries: 5
      start_period: 60s

  # Each replica migrates and creates the topics itself, and takes its host name as its instance ID.
  processor:
    build: .
    command: [run]
    restart: unless-stopped
    stop_grace_period: 30s
    read_only: true
    tmpfs: [/tmp] # replay's scratch file
    cap_drop: [ALL]
    environment:
      WEIR_KAFKA_BROKERS: kafka:19092
      WEIR_POSTGRES_URL: postgres://weir:${POSTGRES_PASSWORD}@postgres:5432/weir?sslmode=disable
      WEIR_CLICKHOUSE_URL: clickhouse://weir:${CLICKHOUSE_PASSWORD}@clickhouse:9000/weir
      WEIR_KEY: ${WEIR_KEY:?see the top of docker-compose.yml}
      WEIR_FALLBACK_KEY: ${WEIR_FALLBACK_KEY:-}
      WEIR_API_TOKEN: ${WEIR_API_TOKEN:?see the top of docker-compose.yml}
      WEIR_HTTP_ADDR: 0.0.0.0:8080
    ports:
      # One port for each replica; `docker compose ps` shows which.
      - 127.0.0.1:8080-8089:8080
    depends_on:
      kafka: {condition: service_healthy}
      postgres: {condition: service_healthy}
      clickhouse: {condition: service_healthy}
    healthcheck:
      test: [CMD, processor, health]
      interval: 10s
      timeout: 5s
      retries: 3
      start_period: 60s

volumes:
  kafka:
  postgres:
  clickhouse:
