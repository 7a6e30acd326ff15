# From the repository's root: docker build -f deploy/Dockerfile -t patentd:0.3.0 .
FROM python:3.11-slim-bookworm AS build
COPY pyproject.toml README.md requirements.lock /source/
COPY daemon /source/daemon
COPY learners /source/learners
# `--build-arg EXTRAS=` leaves the encoder out. PyTorch's GPU builds, such as cu130, add about 5 GB.
ARG EXTRAS=[encoder] TORCH=cpu
RUN pip install --no-cache-dir --constraint /source/requirements.lock uv \
    && python -m venv /opt/patentd \
    && uv pip install --python /opt/patentd --no-cache --compile-bytecode --torch-backend "$TORCH" \
        --constraint /source/requirements.lock "/source$EXTRAS"

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --user-group --home-dir /tmp --no-create-home patentd \
    && install -d -o patentd -g patentd -m 700 /var/lib/patentd
COPY --from=build /opt/patentd /opt/patentd
# The root file system may be read-only: patentd writes only to /var/lib/patentd and /tmp.
# The state is a subfolder, since patentd must own it and a volume's top may belong to root.
# Compiled kernels and an encoder's model stay on the volume, so only its first start needs to
# compile and download. A container without the volume must set HF_HOME, and compiles in /tmp.
ENV PATH=/opt/patentd/bin:$PATH \
    NUMBA_CACHE_DIR=/var/lib/patentd/kernels \
    HF_HOME=/var/lib/patentd/models \
    PATENTD_STATE=/var/lib/patentd/state \
    PATENTD_HTTP__HOST=0.0.0.0
USER 10001:10001
EXPOSE 9464
HEALTHCHECK --start-period=3m CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/healthz')"]
ENTRYPOINT ["patentd"]
CMD ["run"]
