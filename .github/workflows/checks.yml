name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  quick:
    name: Lint and quick tests, Python ${{ matrix.python }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - run: make lint quick

  test:
    name: All tests
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # The fault tests start and kill database servers of their own, so they need the programs
    # themselves, which service containers would not give.
    container:
      image: python:3.11-bookworm
      options: --init --shm-size 2g
    env:
      NO_SKIPS: "1"
      SKUWAY_TEST_POSTGRESQL: postgresql://postgres:postgres@127.0.0.1:5432
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Install the servers and the browser
        env:
          DEBIAN_FRONTEND: noninteractive
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends \
            chromium mariadb-server npm openssh-server postgresql vsftpd
      - name: Start MariaDB and PostgreSQL
        run: |
          service mariadb start
          mariadb -e "ALTER USER root@localhost IDENTIFIED BY ''"
          service postgresql start
          su postgres -c "psql -c \"ALTER USER postgres PASSWORD 'postgres'\""
      - name: Run every test that needs no outside data
        run: |
          git config --global --add safe.directory "$GITHUB_WORKSPACE/.git"
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
          make test ARGS='-m "not outside_data"'
