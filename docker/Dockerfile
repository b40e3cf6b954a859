# From the repository's root: docker build -f docker/Dockerfile -t leafmint .

# The full image has the compiler that ZooKeeper's native client needs.
FROM node:24-bookworm AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
# npm lets an optional package fail to build. Loading it makes that fail the image.
RUN npm rebuild zookeeper && node -e "require('zookeeper')"
COPY tsconfig.json ./
COPY scripts/build.js scripts/
COPY core core
COPY client client
COPY server server
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund
COPY docker/entrypoint.sh bin/
# A copy of the sources that was saved on Windows may have CRLF, which no shell takes.
RUN sed -i 's/\r$//' bin/entrypoint.sh
RUN ln -s ../dist/server/cli/main.js bin/leafmint && chmod 755 bin/entrypoint.sh bin/leafmint && mkdir data witness

FROM node:24-bookworm-slim
WORKDIR /app
COPY package.json ./
COPY proto proto
COPY sql sql
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/bin bin
COPY --from=build --chown=1000:1000 /app/data /var/lib/leafmint
COPY --from=build --chown=1000:1000 /app/witness /var/lib/leafmint-witness
ENV PATH=/app/bin:$PATH
ENV NODE_ENV=production XDG_DATA_HOME=/var/lib XDG_STATE_HOME=/var/lib/leafmint-witness
ENV LEAFMINT_LISTEN=0.0.0.0:7410 LEAFMINT_HTTP=0.0.0.0:7411
USER 1000:1000
EXPOSE 7410 7411
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
  CMD ["leafmint", "health", "--service", "readiness", "--timeout", "3s"]
ENTRYPOINT ["entrypoint.sh"]
CMD ["serve"]
