apiVersion: v2
name: cozyschema
description: The cozyschema API server, migration controller and CRD conversion webhook
type: application
version: 0.2.0
appVersion: 0.2.0
