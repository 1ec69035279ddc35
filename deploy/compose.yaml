# A coordinator and three robots that explore a simulated building, with mutual TLS.
#   docker compose -f deploy/compose.yaml up
#   docker compose -f deploy/compose.yaml exec ada koalition concepts list
# With two servers on PostgreSQL:
#   docker compose -f deploy/compose.yaml --env-file deploy/cluster.env up
x-node: &node
  image: ${KOALITION_IMAGE:-koalition}
  restart: unless-stopped
  depends_on:
    certs:
      condition: service_completed_successfully
  environment:
    KOALITION_CERTS: /data/certs
    KOALITION_DATA_DIR: /data/node
    KOALITION_LISTEN: 0.0.0.0:7421
    KOALITION_SERVER: ${SERVERS:-coordinator:7421}
    KOALITION_DATABASE: ${DATABASE:-}
    KOALITION_VERBOSE: "true"

services:
  # Only this service sees the authority's key. Each node gets its own certificate, in its own volume.
  certs:
    image: ${KOALITION_IMAGE:-koalition}
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        BASE_IMAGE: ${BASE_IMAGE:-debian:bookworm-slim}
    user: root
    network_mode: none
    healthcheck:
      disable: true
    entrypoint: ["/bin/sh", "/make-certs"]
    volumes:
      - ./make-certs:/make-certs:ro
      - authority:/authority
      - coordinator:/nodes/coordinator
      - coordinator2:/nodes/coordinator2
      - ada:/nodes/ada
      - ben:/nodes/ben
      - cyd:/nodes/cyd

  coordinator:
    <<: *node
    command: [server]
    volumes: ["coordinator:/data", "socket:/database"]
  coordinator2:
    <<: *node
    profiles: [cluster]
    command: [server]
    volumes: ["coordinator2:/data", "socket:/database"]
  database:
    image: ${KOALITION_IMAGE:-koalition}-database
    profiles: [cluster]
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      target: database
      args:
        BASE_IMAGE: ${BASE_IMAGE:-debian:bookworm-slim}
    restart: unless-stopped
    network_mode: none
    volumes: ["database:/var/lib/postgresql", "socket:/run/postgresql"]

  ada:
    <<: *node
    command: [agent, --base, "sim:1", --explore, team, --contact-timeout, "300"]
    volumes: ["ada:/data"]

  ben:
    <<: *node
    command: [agent, --base, "sim:1", --explore, team, --contact-timeout, "300"]
    volumes: ["ben:/data"]

  cyd:
    <<: *node
    command: [agent, --base, "sim:1", --explore, team, --contact-timeout, "300"]
    volumes: ["cyd:/data"]

volumes:
  authority:
  coordinator:
  coordinator2:
  database:
  socket:
  ada:
  ben:
  cyd:
