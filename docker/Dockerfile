# Two targets: `service`, and `lean`, which is the service plus one Lean environment.
# Build from the repository's root. docs/containers.md explains both.

ARG BASE=docker.io/library/debian:trixie-slim
# The stage or image that holds /opt/lean/toolchain and a built Lake project in /opt/lean/project.
ARG LIBRARY=mathlib

FROM ${BASE} AS python
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates python3 python3-venv \
    && rm -rf /var/lib/apt/lists/*

FROM python AS package
COPY requirements.txt /source/
RUN python3 -m venv /opt/prove2me \
    && /opt/prove2me/bin/pip install --no-cache-dir --requirement /source/requirements.txt
COPY . /source
RUN /opt/prove2me/bin/pip install --no-cache-dir --no-deps /source

FROM python AS service
RUN useradd --uid 10001 --home-dir /var/lib/prove2me prove2me \
    && install --directory --owner prove2me --group prove2me --mode 700 /var/lib/prove2me
COPY --from=package /opt/prove2me /opt/prove2me
ENV PATH=/opt/prove2me/bin:/usr/sbin:/usr/bin:/sbin:/bin LANG=C.UTF-8 PYTHONUNBUFFERED=1 \
    PROVE2ME_HOME=/var/lib/prove2me PROVE2ME_HOST=0.0.0.0
USER prove2me
EXPOSE 8000
CMD ["prove2me", "web"]

FROM ${BASE} AS mathlib
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates curl elan git
ARG REPOSITORY=https://github.com/leanprover-community/mathlib4
ARG COMMIT
WORKDIR /opt/lean/project
RUN git init --quiet \
    && git remote add origin "$REPOSITORY" \
    && git fetch --depth 1 origin "$COMMIT" \
    && git checkout --quiet --detach FETCH_HEAD \
    && { [ "$(git rev-parse HEAD)" = "$COMMIT" ] || { echo "COMMIT must be a full commit hash." >&2; exit 1; }; }
# elan fetches the toolchain that the commit names. `--no-build` fails on a gap in the cache rather than compile for hours.
RUN lake exe cache get \
    && lake build --no-build --rehash \
    && cp --archive "$(lean --print-prefix)" /opt/lean/toolchain

FROM ${LIBRARY} AS library

FROM service AS lean
USER root
RUN apt-get update \
    && apt-get install --yes --no-install-recommends docker-cli git libseccomp2 \
    && rm -rf /var/lib/apt/lists/*
COPY --from=library --chown=prove2me:prove2me /opt/lean /opt/lean
COPY docker/lean-entrypoint /usr/local/bin/
ENV PROVE2ME_SANDBOX=docker
ENTRYPOINT ["/usr/local/bin/lean-entrypoint"]
CMD []
