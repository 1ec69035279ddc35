# A coordinator and three robots that explore a simulated building, with mutual TLS.
#   docker compose -f deploy/compose.yaml up
#   docker compose -f deploy/compose.yaml exec ada koalition concepts list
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
    KOALITION_SERVER: coordinator:7421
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
      - ada:/nodes/ada
      - ben:/nodes/ben
      - cyd:/nodes/cyd

  coordinator:
    <<: *node
    command: [server]
    volumes: ["coordinator:/data"]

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
  ada:
  ben:
  cyd:
