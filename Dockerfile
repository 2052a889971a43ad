ARG NODE_IMAGE=node:24-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci --include=dev --ignore-scripts
COPY . .
RUN npm run build
# The image contains the npm package, with the locked versions of the dependencies that are not bundled.
# The complete package.json is put back afterwards, so that scanners see the bundled dependencies too.
RUN npm pack --ignore-scripts \
  && tar --extract --file hookhaul-*.tgz \
  && cp package-lock.json .npmrc package/ \
  && node --import tsx scripts/trim-dependencies.ts package/package.json \
  && npm ci --prefix package --omit=dev --ignore-scripts \
  && cp package.json package/

FROM ${NODE_IMAGE}
ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000 HOOKHAUL_WORKER_PORT=3001
WORKDIR /app
COPY --from=build /source/package ./
# The base image's user `node`. Kubernetes can only tell that a user is not root from its number.
USER 1000:1000
EXPOSE 3000 3001
ENTRYPOINT ["node", "/app/bin/hookhaul.js"]
CMD ["web"]
