# Publishes the npm package, the image and the chart for a tag such as v0.2.0.
# The repository needs the variable REGISTRY (a host, with no scheme) and the secrets REGISTRY_USER, REGISTRY_TOKEN and
# NPM_TOKEN.
name: Publish

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yaml

  publish:
    needs: test
    runs-on: ubuntu-latest
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: azure/setup-helm@v4

      - name: Check that the tag is the package's version
        run: |
          version=$(node --print "require('./package.json').version")
          test "v$version" = "$GITHUB_REF_NAME"
          echo "VERSION=$version" >>"$GITHUB_ENV"
          echo "PLACE=$REGISTRY/${GITHUB_REPOSITORY_OWNER,,}" >>"$GITHUB_ENV"

      # All three are built before any is published.
      - name: Build
        run: |
          npm ci
          npm pack
          docker build --tag "$PLACE/cozyschema:$VERSION" .
          yq --inplace '.image.repository = strenv(PLACE) + "/cozyschema"' charts/cozyschema/values.yaml
          helm package charts/cozyschema --version "$VERSION" --app-version "$VERSION" --destination packaged

      - name: Publish the image and the chart
        env:
          REGISTRY_USER: ${{ secrets.REGISTRY_USER }}
          REGISTRY_TOKEN: ${{ secrets.REGISTRY_TOKEN }}
        run: |
          docker login "$REGISTRY" --username "$REGISTRY_USER" --password-stdin <<<"$REGISTRY_TOKEN"
          helm registry login "$REGISTRY" --username "$REGISTRY_USER" --password-stdin <<<"$REGISTRY_TOKEN"
          docker push "$PLACE/cozyschema:$VERSION"
          helm push "packaged/cozyschema-$VERSION.tgz" "oci://$PLACE/charts"

      - name: Publish the package
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          npm publish "./cozyschema-$VERSION.tgz"
