# yaml-language-server: $schema=../../../../schemas/application-view.json
apiVersion: cozystack.io/v1
kind: ApplicationView
metadata: { name: postgres }
spec:
  version: v1alpha1
  groups:
    - title: General
      fields: [version, replicas, size, storageClass, external]
    - title: Users and databases
      fields: [users, databases]
    - title: Tuning
      collapsed: true
      fields: [resources, postgresql]
  fields:
    size: { title: Volume size, widget: quantity }
    storageClass: { options: { source: storageclass } }
    resources.memory: { widget: quantity }
    postgresql: { title: PostgreSQL }
    users.*.password: { widget: password }
    databases.*.roles.admin: { options: { from: users.* } }
    databases.*.roles.readonly: { options: { from: users.* } }
