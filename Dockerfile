FROM python:3.11-slim-bookworm

# "--extra gpu" adds CUDA's libraries. The driver comes from the host.
ARG EXTRAS=""
ENV UV_PROJECT_ENVIRONMENT=/opt/arqam UV_NO_CACHE=1 PATH=/opt/arqam/bin:$PATH

RUN pip install --no-cache-dir uv==0.14.0 \
    && useradd --uid 10001 --home-dir /data --create-home arqam \
    && chmod 700 /data \
    && install --directory --owner arqam --mode 700 /data-withdrawals

WORKDIR /src
COPY pyproject.toml uv.lock ./
# hadolint ignore=SC2086
RUN uv sync --frozen --no-dev --no-install-project $EXTRAS
COPY README.md LICENSE ./
COPY recognizer recognizer
COPY platform platform
COPY templates templates
COPY static static
# hadolint ignore=SC2086
RUN chmod -R a+rX . && uv sync --frozen --no-dev --no-editable $EXTRAS

USER 10001
WORKDIR /data
ENV ARQAM_DATA_DIR=/data
CMD ["arqam", "serve", "--host", "0.0.0.0"]
