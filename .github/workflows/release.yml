# Publishes the packages of `make dist` for a tag such as v1.2.3. CONTRIBUTING.md lists what it needs.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
        with:
          # The compatibility check builds the earlier releases.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none

      - name: Refuse a tag that is not the code's version
        run: |
          version=$(sed -n 's/^appVersion: //p' charts/statehook/Chart.yaml)
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "The tag is $GITHUB_REF_NAME, but the code has the version $version." >&2
            exit 1
          fi
          echo "VERSION=$version" >>"$GITHUB_ENV"
      - run: make lint test
      - run: make dist

      - name: Push the image and the chart
        env:
          REPOSITORY: ${{ vars.IMAGE_REPOSITORY }}
          CHARTS: ${{ vars.CHART_REPOSITORY }}
          REGISTRY_USER: ${{ secrets.REGISTRY_USER }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          helm=$HOME/.cache/statehook/tools/helm/bin/helm
          skopeo login --username "$REGISTRY_USER" --password-stdin "${REPOSITORY%%/*}" <<<"$REGISTRY_PASSWORD"
          skopeo copy --all "oci-archive:dist/statehook-$VERSION.oci.tar" "docker://$REPOSITORY:$VERSION"
          "$helm" registry login --username "$REGISTRY_USER" --password-stdin "${CHARTS%%/*}" <<<"$REGISTRY_PASSWORD"
          "$helm" push "dist/statehook-$VERSION.tgz" "oci://$CHARTS"

      - name: Publish the files
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --title "statehook $VERSION" --generate-notes dist/*
