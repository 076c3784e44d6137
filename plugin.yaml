# Makes this package a plugin of Helm 3 and 4: helm plugin install "$(npm root -g)/cozyschema"
name: cozyschema
version: 0.2.0
usage: Convert values to the shape of a chart's new version
description: |
  Converts values files, GitOps manifests or an installed release's values to the shape that a chart now takes.

    helm cozyschema convert REPO/CHART values.yaml --in-place
    helm cozyschema convert REPO/CHART --release NAME > values.yaml
platformCommand:
  - command: node
    args: ["${HELM_PLUGIN_DIR}/bin/cozyschema.js"]
