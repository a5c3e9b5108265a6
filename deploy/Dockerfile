# From source:
#   docker build -t bakeoff -f deploy/Dockerfile .
# From a folder that holds a static `bakeoff`, such as an unpacked release, pulling nothing:
#   docker build -t bakeoff -f deploy/Dockerfile --target prebuilt FOLDER
#
# `prebuilt` comes before `build`, because the classic builder runs every stage above its target.

# Any image with Rust, a C compiler and a static glibc of 2.34 or later.
ARG RUST_IMAGE=rust:1-bookworm

# Without a shell, this is the way to make a folder that the user below owns.
FROM scratch AS empty
WORKDIR /data

FROM scratch AS runtime
COPY --from=empty --chown=65532:65532 /data /data
USER 65532:65532
WORKDIR /data
ENV TMPDIR=/data
EXPOSE 7070 8080
ENTRYPOINT ["/bakeoff"]

FROM runtime AS prebuilt
# That builder passes through here on its way to `build` too, where there is no `bakeoff`. A pattern
# may match nothing as long as another matches, and in a checkout the second one does.
COPY bakeof[f] Cargo.tom[l] /

FROM ${RUST_IMAGE} AS build
WORKDIR /source
COPY . .
RUN binary=$(deploy/build-static.sh) && cp "$binary" /bakeoff

FROM runtime
COPY --from=build /bakeoff /bakeoff
