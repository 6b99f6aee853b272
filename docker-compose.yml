# Living Skills on a MongoDB replica set of one member.
#
#   echo "MONGO_PASSWORD=$(openssl rand -hex 24)" > .env
#   docker compose up --build --wait
#   docker compose exec living-skills living-skills token link    # signs you in to the console
#   docker compose exec living-skills cat /data/credentials.json
#
# With Kafka:
#
#   printf 'COMPOSE_PROFILES=kafka\nLIVING_SKILLS_KAFKA_BROKERS=kafka:9092\n' >> .env
#
# Any other LIVING_SKILLS_ setting in .env reaches the service too.
# The password goes into a URL, so keep it to letters and digits. MongoDB stores it on its first start.
name: living-skills

services:
  living-skills:
    build: .
    init: true
    restart: unless-stopped
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    env_file:
      - path: .env
        required: false
    environment:
      # Empty is off. The service does not wait for Kafka: it catches up when the broker is there.
      LIVING_SKILLS_KAFKA_BROKERS: ${LIVING_SKILLS_KAFKA_BROKERS:-}
      LIVING_SKILLS_LOG_FORMAT: ${LIVING_SKILLS_LOG_FORMAT:-json}
      LIVING_SKILLS_MONGO_URL: "mongodb://living-skills:${MONGO_PASSWORD:?set it in .env, as the top of docker-compose.yml shows}@mongo:27017/?replicaSet=living-skills&authSource=admin"
    ports:
      - "127.0.0.1:${HOST_PORT:-8000}:8000"
    volumes:
      - data:/data
    depends_on:
      mongo:
        condition: service_healthy
    # More than STOP_DELAY_SECONDS, STOP_DRAIN_SECONDS and 10 s together.
    stop_grace_period: 30s

  mongo:
    # MongoDB 8 does not run on Linux 6.19 to 7.0.13. There, set MONGO_VERSION=7.0 before the first start.
    image: mongo:${MONGO_VERSION:-8.0}
    hostname: mongo
    restart: unless-stopped
    environment:
      MONGO_INITDB_ROOT_USERNAME: living-skills
      MONGO_INITDB_ROOT_PASSWORD: "${MONGO_PASSWORD:?set it in .env, as the top of docker-compose.yml shows}"
    # A replica set with authentication needs a keyfile. A lone member shares it with nobody,
    # so each start makes a new one. The image's own entrypoint then leaves root for the user mongodb.
    entrypoint:
      - bash
      - -euc
      - |
        (umask 077 && head -c 48 /dev/urandom | base64 > /data/configdb/keyfile)
        chown mongodb: /data/configdb/keyfile
        exec docker-entrypoint.sh mongod --replSet living-skills --keyFile /data/configdb/keyfile --bind_ip_all
    # Initiates the set when it has no configuration, and is healthy once it takes writes. It asks by
    # host name because the image first runs a temporary server, on loopback only, to create the user.
    healthcheck:
      test:
        - CMD
        - mongosh
        - --quiet
        - --host
        - mongo
        - --eval
        - |
          const { MONGO_INITDB_ROOT_USERNAME: user, MONGO_INITDB_ROOT_PASSWORD: password } = process.env;
          db.getSiblingDB("admin").auth(user, password);
          if (!db.hello().setName) {
            rs.initiate({ _id: "living-skills", members: [{ _id: 0, host: "mongo:27017" }] });
          }
          quit(db.hello().isWritablePrimary ? 0 : 1);
      interval: 10s
      timeout: 10s
      start_period: 60s
    volumes:
      - mongo-data:/data/db
      - mongo-config:/data/configdb
    stop_grace_period: 30s

  # One broker that is its own controller (KRaft). It has no authentication, so its port is not published.
  kafka:
    profiles: [kafka]
    image: apache/kafka:${KAFKA_VERSION:-4.1.0}
    hostname: kafka
    restart: unless-stopped
    # Given any setting, the image drops its own configuration, so all of these are needed.
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: "0"
      KAFKA_NUM_PARTITIONS: "3"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9092", --list]
      interval: 30s
      timeout: 20s
      start_period: 90s
    volumes:
      - kafka-data:/var/lib/kafka/data
    stop_grace_period: 30s

volumes:
  data:
  mongo-data:
  mongo-config:
  kafka-data:
