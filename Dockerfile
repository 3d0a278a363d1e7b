FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN go build -trimpath -ldflags "-s -w" -o /bot ./cmd/bot

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates fonts-nanum \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --system --uid 10001 switchboard \
 && install -d -o switchboard -m 700 /data
COPY --from=build /bot /usr/local/bin/bot
USER 10001
# The memory goes here, and config.toml is read from here if there is one.
WORKDIR /data
VOLUME /data
ENTRYPOINT ["bot"]
CMD ["run"]
