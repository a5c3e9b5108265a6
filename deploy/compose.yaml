# A coordinator and its workers on one host. From this folder:
#
#   mkdir -m 700 secrets && (umask 022 && openssl rand -hex 32 > secrets/token)
#   docker compose up --scale worker=4
#
# The containers' user has to read the token, so it is the folder that keeps others out.

name: bakeoff

x-bakeoff: &bakeoff
  image: ${BAKEOFF_IMAGE:-bakeoff}
  # Built here, and never taken from a registry that happens to know the name.
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  secrets: [token]

services:
  coordinator:
    <<: *bakeoff
    build: { context: .., dockerfile: deploy/Dockerfile }
    command: [coordinator]
    working_dir: /campaign
    environment:
      # A preset, or a file in BAKEOFF_FOLDER.
      BAKEOFF_CAMPAIGN: ${BAKEOFF_CAMPAIGN:-quick}
      BAKEOFF_DB: /data/results.db
      BAKEOFF_LISTEN: 0.0.0.0:7070
      BAKEOFF_HTTP: 0.0.0.0:8080
      # Longer than a worker may wait on a name that was not there yet.
      BAKEOFF_LINGER: 15s
      BAKEOFF_TOKEN_FILE: /run/secrets/token
    volumes:
      - results:/data
      - ${BAKEOFF_FOLDER:-.}:/campaign:ro
    # Workers wait for a coordinator, but a short campaign would not wait for the last worker.
    depends_on: [worker]
    networks: [cluster, page]
    ports: ["127.0.0.1:${BAKEOFF_PAGE_PORT:-8080}:8080"]

  worker:
    <<: *bakeoff
    command: [worker]
    environment:
      BAKEOFF_CONNECT: http://coordinator:7070
      BAKEOFF_TOKEN_FILE: /run/secrets/token
      BAKEOFF_GIVE_UP_AFTER: 1m
    # A worker runs one task for each CPU that it is allowed.
    cpus: ${BAKEOFF_WORKER_CPUS:-1}
    restart: on-failure:2
    networks: [cluster]

networks:
  cluster: { internal: true }
  # An internal network cannot publish a port.
  page: {}

volumes:
  results: {}

secrets:
  token: { file: secrets/token }
