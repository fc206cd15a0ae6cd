# Build from the top of the repository: docker build -f images/statehook/Dockerfile .
# `make dist` builds the same image without Docker; hack/image repeats the last two lines.
FROM golang:1.26-trixie AS build
COPY images/statehook/packages /packages
RUN apt-get update && xargs apt-get install -y --no-install-recommends </packages
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN images/statehook/assemble /image /etc/ssl/certs/ca-certificates.crt

FROM scratch
COPY --from=build /image/ /
USER 65532:65532
ENTRYPOINT ["/statehook"]
