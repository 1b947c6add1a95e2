# From the root of the checkout:
#   docker build -f real/deploy/Dockerfile -t reprise:0.1.0 .
#   docker run -p 127.0.0.1:9092:9092 -p 127.0.0.1:9644:9644 -v reprise:/var/lib/reprise reprise:0.1.0
FROM debian:12 AS build
WORKDIR /source
COPY . .
RUN ./dev package

FROM debian:12-slim
# The user has a fixed number, so that volumes outlive the image. curl is for the health routes.
RUN --mount=from=build,source=/source/build/package,target=/package \
    groupadd --gid 9092 reprise \
    && useradd --uid 9092 --gid reprise --home-dir /var/lib/reprise --shell /usr/sbin/nologin reprise \
    && apt-get update \
    && apt-get install -y --no-install-recommends curl /package/reprise_*.deb \
    && rm -rf /var/lib/apt/lists/*

ENV KAFKA_LISTENERS=PLAINTEXT://:9092 \
    KAFKA_ADVERTISED_LISTENERS=PLAINTEXT://localhost:9092 \
    KAFKA_HTTP_LISTENER=0.0.0.0:9644 \
    KAFKA_LOG_DIRS=/var/lib/reprise/data

USER 9092:9092
WORKDIR /var/lib/reprise
VOLUME /var/lib/reprise
EXPOSE 9092 9093 9644
HEALTHCHECK CMD ["curl", "--fail-with-body", "--silent", "http://127.0.0.1:9644/health/ready"]
ENTRYPOINT ["reprise"]
CMD ["serve"]
