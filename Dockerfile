# Targets:
#   image     (default) compiles readygate for the platform being built, and packs it
#   binary    holds only /readygate, for `--output`
#   prebuilt  packs dist/readygate, dist/links and dist/ca-certificates.crt, and pulls nothing; scripts/release/image builds it
#
# Arguments: BUILDER_IMAGE, and VERSION, REVISION and SOURCE for the labels.

# Needs bash, cargo, a C compiler with static glibc, and CA roots.
ARG BUILDER_IMAGE=rust:1.95-bookworm

# Each platform compiles natively, on its own machine or under emulation, so no cross C toolchain is needed.
FROM ${BUILDER_IMAGE} AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
COPY scripts scripts
COPY src src
RUN scripts/build \
 && install -m 0755 dist/readygate /readygate \
 && mkdir /links && ln -s /readygate /links/kubernetes-entrypoint \
 && /readygate --version

FROM scratch AS binary
COPY --from=build /readygate /readygate

FROM scratch AS runtime
ARG VERSION=dev
ARG REVISION=
ARG SOURCE=
LABEL org.opencontainers.image.title="readygate" \
      org.opencontainers.image.description="Waits until Kubernetes objects and URLs are ready, or says why they are not" \
      org.opencontainers.image.licenses="Apache-2.0" \
      org.opencontainers.image.version="${VERSION}" \
      org.opencontainers.image.revision="${REVISION}" \
      org.opencontainers.image.source="${SOURCE}"
COPY LICENSE /LICENSE
# Numeric, because the kubelet cannot check `runAsNonRoot` against a name.
USER 65532:65532
ENV PATH=/usr/local/bin
ENTRYPOINT ["/readygate"]

FROM runtime AS prebuilt
COPY dist/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY dist/readygate /readygate
COPY dist/links /usr/local/bin

FROM runtime AS image
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY --from=build /readygate /readygate
COPY --from=build /links /usr/local/bin
