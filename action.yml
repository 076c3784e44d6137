name: cozyschema check
description: Proves the schemas and conversions of Helm charts and CRDs.

inputs:
  packages:
    description: The packages to check, or folders of them, one on each line.
    default: .
  against:
    description: A git revision whose manifests the change must keep. Check it out too, as with fetch-depth 0.
    default: ""
  strict:
    description: Whether warnings fail the check.
    default: "false"

runs:
  using: composite
  steps:
    - name: Build cozyschema
      shell: bash
      working-directory: ${{ github.action_path }}
      run: npm ci --include=dev
    - name: Check
      shell: bash
      env:
        PACKAGES: ${{ inputs.packages }}
        AGAINST: ${{ inputs.against }}
        STRICT: ${{ inputs.strict }}
      run: |
        flags=(--output github)
        if [ -n "$AGAINST" ]; then flags+=(--against "$AGAINST"); fi
        if [ "$STRICT" = true ]; then flags+=(--strict); fi
        packages=()
        while IFS= read -r line; do
          if [ -n "$line" ]; then packages+=("$line"); fi
        done <<<"$PACKAGES"
        node "$GITHUB_ACTION_PATH/bin/cozyschema.js" check "${flags[@]}" -- "${packages[@]}"
