# From the repository's root: docker build -f deploy/Dockerfile -t skuway .

FROM python:3.12-slim AS build

# npm fetches the browser libraries that go into the package.
RUN apt-get update && apt-get install --yes --no-install-recommends npm

WORKDIR /source
COPY pyproject.toml constraints.txt package.json hatch_build.py README.md LICENSE ./
COPY src src
RUN python -m venv /opt/skuway && /opt/skuway/bin/pip install --constraint constraints.txt .


FROM python:3.12-slim

COPY --from=build /opt/skuway /opt/skuway
RUN useradd --system --create-home --home-dir /data skuway

USER skuway
WORKDIR /data
VOLUME /data
ENV PATH=/opt/skuway/bin:$PATH SKUWAY_WORKER__LOG_FORMAT=json

EXPOSE 8000
ENTRYPOINT ["skuway"]
CMD ["serve", "--host", "0.0.0.0"]
