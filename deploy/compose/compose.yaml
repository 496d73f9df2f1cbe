# Run ./init.sh first. docs/topics/install.md has the other steps.
name: toolgate

x-confined: &confined
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  stop_grace_period: 60s

x-settings: &settings
  TOOLGATE_TLS_CERT: /etc/toolgate/tls/tls.crt
  TOOLGATE_TLS_KEY: /etc/toolgate/tls/tls.key
  NODE_EXTRA_CA_CERTS: /etc/toolgate/tls/ca.pem
  TOOLGATE_METRICS_TOKEN: ${TOOLGATE_METRICS_TOKEN:?Run init.sh first}

x-probe: &probe
  interval: 10s
  timeout: 5s
  start_period: 60s

services:
  postgres:
    # No newer than the client in the control plane's image, which takes the backups.
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: toolgate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Run init.sh first}
    volumes: [postgres:/var/lib/postgresql/data]
    networks: [storage]
    healthcheck:
      <<: *probe
      # Over TCP, which the temporary server of the first start does not answer.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, toolgate]

  # It holds only the job queue, which is rebuilt from PostgreSQL, so it has no volume.
  valkey:
    image: valkey/valkey:9
    restart: unless-stopped
    command: [valkey-server, --save, '', --requirepass, '${VALKEY_PASSWORD:?Run init.sh first}']
    networks: [storage]
    healthcheck:
      <<: *probe
      test: [CMD-SHELL, 'valkey-cli ping | grep -q NOAUTH']

  control-plane:
    <<: *confined
    image: toolgate-control-plane:0.2.0
    pull_policy: build
    build: { context: ../.., dockerfile: deploy/Dockerfile, target: control-plane }
    depends_on:
      postgres: { condition: service_healthy }
      valkey: { condition: service_healthy }
    environment:
      <<: *settings
      DATABASE_URL: postgres://toolgate:${POSTGRES_PASSWORD}@postgres/toolgate
      REDIS_URL: redis://:${VALKEY_PASSWORD}@valkey
      TOOLGATE_ENCRYPTION_KEY: ${TOOLGATE_ENCRYPTION_KEY:?Run init.sh first}
      TOOLGATE_PUBLIC_URL: https://${PUBLIC_HOST:?Run init.sh first}:4400
    ports: ['${LISTEN_ADDRESS:-127.0.0.1}:4400:4400']
    volumes: [control-plane:/var/lib/toolgate, ./local/control-plane:/etc/toolgate/tls:ro]
    networks: [default, storage]
    healthcheck:
      <<: *probe
      test: [CMD, node, -e, "fetch('https://127.0.0.1:4400/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]

  # In a profile, because its first start needs a token from the running control plane.
  gateway:
    <<: *confined
    profiles: [gateway]
    image: toolgate-gateway:0.2.0
    pull_policy: build
    build: { context: ../.., dockerfile: deploy/Dockerfile, target: gateway }
    environment:
      <<: *settings
      TOOLGATE_ENROLL_TOKEN: ${TOOLGATE_ENROLL_TOKEN:-}
      TOOLGATE_CONTROL_PLANE_URL: https://control-plane:4400
      TOOLGATE_PUBLIC_URL: https://${PUBLIC_HOST}:4401
    ports: ['${LISTEN_ADDRESS:-127.0.0.1}:4401:4401']
    volumes: [gateway:/var/lib/toolgate, ./local/gateway:/etc/toolgate/tls:ro]
    healthcheck:
      <<: *probe
      test: [CMD, node, -e, "fetch('https://127.0.0.1:4401/readyz').then((r) => process.exit(r.ok ? 0 : 1))"]

networks:
  storage: { internal: true }

volumes:
  postgres:
  control-plane:
  gateway:
