ARG NODE_IMAGE=node:22-slim

FROM ${NODE_IMAGE} AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY scripts scripts
COPY src src
# lmdb is 19 MB of native code that only `cozyschema dev` uses.
RUN npm run build && npm pkg delete dependencies.lmdb && npm prune --omit=dev --ignore-scripts

FROM ${NODE_IMAGE}
ENV NODE_ENV=production
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json LICENSE ./
COPY bin bin
# A number, so that the kubelet can tell that it is not root.
USER 1000:1000
EXPOSE 8443
ENTRYPOINT ["node", "/app/bin/cozyschema.js"]
CMD ["serve"]
