FROM node:22-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
# Without --ignore-scripts, `prepare` would try to build before the sources are here.
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY nest-cli.json tsconfig*.json ./
COPY abi abi
COPY src src
COPY sdk sdk
COPY console console
# The sandbox is only for the demo and the tests. The SDK is built for its types, which the console reads.
RUN npx nest build && npm run build:sdk && npm run build:console

FROM node:22-slim AS dependencies
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
# anvil is an optional dependency.
RUN npm ci --omit=dev --omit=optional --ignore-scripts --no-audit --no-fund

FROM node:22-slim
# There is no PostgreSQL in the image, so XRELAY_IN_CONTAINER makes DATABASE_URL required.
ENV NODE_ENV=production XRELAY_IN_CONTAINER=true
WORKDIR /app
COPY --from=dependencies /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/sdk/dist sdk/dist
COPY --chown=node:node package.json ./
COPY --chown=node:node abi abi
# The `node` user, by number so that Kubernetes can verify runAsNonRoot.
USER 1000:1000
EXPOSE 3000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.API_PORT || 3000}/health/ready`).then((reply) => process.exit(reply.ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["node", "dist/main.js"]
