# From the project's root: docker build -f deploy/Dockerfile -t koalition .
ARG BASE_IMAGE=debian:bookworm-slim

FROM ${BASE_IMAGE} AS runtime
RUN apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        libgrpc++1.51 libhwy1 libopencv-calib3d406 libopencv-objdetect406 libopencv-videoio406 libspdlog1.10 \
        libavahi-client3 libcpp-httplib0.11 libcsv3 libpq5 libsqlite3-0 libyaml-cpp0.7 >/dev/null \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --groups video,dialout --home-dir /data --create-home koalition
USER koalition
WORKDIR /data
EXPOSE 7421
# With certificates, set KOALITION_CERTS. An agent needs --listen for this.
HEALTHCHECK --interval=10s --timeout=8s --start-period=10s CMD ["koalition", "status", "--server", "127.0.0.1:7421"]
ENTRYPOINT ["koalition"]

# For compose.yaml's profile `cluster`. It has no network, and trusts whoever can reach its socket.
FROM ${BASE_IMAGE} AS database
RUN apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends postgresql >/dev/null \
    && rm -rf /var/lib/apt/lists/* \
    && echo "local all all trust" > /etc/postgresql/15/main/pg_hba.conf
USER postgres
STOPSIGNAL SIGINT
HEALTHCHECK --interval=2s CMD ["pg_isready"]
CMD ["/usr/lib/postgresql/15/bin/postgres", "-c", "config_file=/etc/postgresql/15/main/postgresql.conf"]

FROM ${BASE_IMAGE} AS build
WORKDIR /source
COPY scripts/install-packages scripts/packages.txt scripts/
RUN scripts/install-packages build
COPY . .
RUN scripts/build

FROM runtime
COPY --from=build /source/build/koalition /usr/local/bin/
