replicas: 3
size: 20Gi
postgresql:
  parameters:
    max_connections: "200"
    shared_buffers: 512MB
users:
  shop:
    password: example-password
  reports:
    replication: false
databases:
  orders:
    roles:
      admin: [shop]
      readonly: [reports]
    extensions: [pg_trgm]
