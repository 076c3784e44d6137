# yaml-language-server: $schema=../../../../schemas/application-view.json
apiVersion: cozystack.io/v1
kind: ApplicationView
metadata: { name: postgres }
spec:
  version: v1
  groups:
    - title: General
      fields: [version, replicas, size, storageClass, external]
    - title: Users and databases
      fields: [users, databases]
    - title: Tuning
      collapsed: true
      fields: [resources, maxConnections, postgresql]
  fields:
    size: { title: Volume size, widget: quantity }
    storageClass: { options: { source: storageclass } }
    resources.memory: { widget: quantity }
    postgresql: { title: PostgreSQL }
    users: { itemTitle: self.name }
    users[].password: { widget: password }
    databases: { itemTitle: self.name }
    databases[].admins:
      showIf: size(root.users) > 0
      options: { from: "users[].name" }
    databases[].readers:
      showIf: size(root.users) > 0
      options: { from: "users[].name" }
  variants:
    tenant:
      hide: [storageClass, "users[].replication"]
      readOnly: [maxConnections]
