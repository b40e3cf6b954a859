# Two servers on MySQL and ZooKeeper, on one host. docs/containers.md says how to make the three secrets.
# Found the fleet once, before the first start: docker compose -f docker/compose.yml run --build --rm leafmint-1 init
name: leafmint

x-server: &server
  build:
    context: ..
    dockerfile: docker/Dockerfile
  environment:
    # This network is private to the four containers. Anywhere else, use TLS.
    LEAFMINT_MYSQL: mysql://leafmint:${MYSQL_PASSWORD:?make one with openssl rand -hex 24}@mysql:3306/leafmint?allowPublicKeyRetrieval=true
    LEAFMINT_ZOOKEEPER: zookeeper:2181
    LEAFMINT_ADMIN_TOKEN: ${ADMIN_TOKEN:?make one with openssl rand -hex 24}
    LEAFMINT_CLIENT_TOKEN: ${CLIENT_TOKEN:?make one with openssl rand -hex 24} * @snowflake
  depends_on:
    mysql:
      condition: service_healthy
    zookeeper:
      condition: service_healthy
  restart: unless-stopped
  stop_grace_period: 15s
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  leafmint-1:
    <<: *server
    hostname: leafmint-1
    ports: ["127.0.0.1:7410:7410", "127.0.0.1:7411:7411"]

  leafmint-2:
    <<: *server
    hostname: leafmint-2
    ports: ["127.0.0.1:7420:7410", "127.0.0.1:7421:7411"]

  mysql:
    image: mysql:8.4
    environment:
      MYSQL_DATABASE: leafmint
      MYSQL_USER: leafmint
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?make one with openssl rand -hex 24}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
    volumes: ["mysql:/var/lib/mysql"]
    healthcheck:
      # Over TCP, which the image opens only after it has made the database.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1, --silent]
      interval: 3s
      start_period: 2m
    restart: unless-stopped

  zookeeper:
    image: zookeeper:3.9
    environment:
      ZOO_ADMINSERVER_ENABLED: "false"
      ZOO_AUTOPURGE_PURGEINTERVAL: "1"
    volumes: ["zookeeper:/data", "zookeeper-log:/datalog"]
    healthcheck:
      test: [CMD, zkServer.sh, status]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

volumes:
  mysql:
  zookeeper:
  zookeeper-log:
