# From the repository's root:
#   docker build -f deploy/Dockerfile --target gateway -t toolgate-gateway:0.2.0 .
#   docker build -f deploy/Dockerfile --target control-plane -t toolgate-control-plane:0.2.0 .

FROM node:24-trixie-slim AS build
WORKDIR /src
ENV TURBO_TELEMETRY_DISABLED=1
COPY . .
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
RUN npm run build && npm run build:gateway

# Everything is bundled, so Node's one file is enough: there is no npm and no node_modules.
FROM debian:trixie-slim AS runtime
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates libatomic1 libstdc++6 tini \
  && rm -rf /var/lib/apt/lists/* \
  && useradd --uid 65532 --user-group --no-log-init --create-home --home-dir /var/lib/toolgate toolgate \
  && ln -s /opt/toolgate/bin/toolgate.js /usr/local/bin/toolgate
COPY --from=build /usr/local/bin/node /usr/local/bin/node
COPY --from=build /usr/local/LICENSE /usr/local/share/doc/node/LICENSE
COPY --from=build /src/LICENSE /opt/toolgate/LICENSE
# The data folder lies inside the volume, whose own owner and mode are often not the container's to set.
ENV HOME=/var/lib/toolgate TOOLGATE_DATA_DIR=/var/lib/toolgate/data TOOLGATE_HOST=0.0.0.0
WORKDIR /opt/toolgate
# tini collects the processes that servers leave behind.
ENTRYPOINT ["tini", "--", "toolgate"]

FROM runtime AS control-plane
# For backup and restore.
RUN apt-get update && apt-get install --yes --no-install-recommends postgresql-client && rm -rf /var/lib/apt/lists/*
COPY --from=build /src/package.json /opt/toolgate/package.json
COPY --from=build /src/bin /opt/toolgate/bin
COPY --from=build /src/dist /opt/toolgate/dist
# A container's output goes to a log store, which is no place for the key.
ENV TOOLGATE_WITHHOLD_OPERATOR_KEY=true
USER 65532:65532
EXPOSE 4400
CMD ["control-plane", "--json"]

FROM runtime AS gateway
RUN apt-get update && apt-get install --yes --no-install-recommends bubblewrap && rm -rf /var/lib/apt/lists/*
COPY --from=build /src/deploy/gateway-package /opt/toolgate
USER 65532:65532
VOLUME /var/lib/toolgate
EXPOSE 4401
CMD ["gateway", "--json"]
