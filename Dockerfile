FROM golang:1.26.8-trixie AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=${VERSION}" -o /processor ./cmd/processor

# Not scratch: purego makes the binary load glibc, even without cgo.
FROM debian:13.1-slim
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /processor /usr/local/bin/processor
COPY LICENSE NOTICE /usr/share/doc/weir/
USER 65532:65532
ENV WEIR_HTTP_ADDR=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["processor", "health"]
ENTRYPOINT ["processor"]
CMD ["run"]
