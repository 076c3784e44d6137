version: v17
external: true
resources:
  cpu: 500m
  memory: 2Gi
maxConnections: 50
users:
  - name: wiki
    password: example-password
databases:
  - name: pages
    admins: [wiki]
