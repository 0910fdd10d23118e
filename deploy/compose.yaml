# From this folder:
#
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 16)" > .env
#   docker compose up --detach
#   docker compose exec web skuway user add admin --role admin
#
# The app is then at http://127.0.0.1:8000, on a sandbox. Put SKUWAY_EXCHANGE,
# SKUWAY_SHOP__DATABASE and the like in .env to reach a real shop.

name: skuway

x-skuway: &skuway
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  env_file: .env
  environment:
    SKUWAY_DATABASE: postgresql://skuway:${POSTGRES_PASSWORD:?}@database/skuway
  # Only the sandbox and a folder as the exchange need this volume.
  volumes:
    - data:/data
  depends_on:
    database:
      condition: service_healthy
  restart: unless-stopped
  stop_grace_period: 60s

services:
  web:
    <<: *skuway
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *skuway
    command: worker

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: skuway
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username skuway
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  data:
  database:
