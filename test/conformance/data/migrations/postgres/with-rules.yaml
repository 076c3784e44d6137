rules:
  - { move: postgresql.parameters.max_connections, to: maxConnections }
  - { move: users, key: name }
  - { move: "databases.*.roles.admin", to: "databases.*.admins" }
  - { move: "databases.*.roles.readonly", to: "databases.*.readers" }
  - { move: databases, key: name }
