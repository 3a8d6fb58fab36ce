# A tag such as v1.2.3 publishes that version. Each step skips what is published, so a failed run can be run again.
name: Release

on:
  push:
    tags: ['v*']

permissions: {}

# This differs from the group in ci.yml, or the checks would wait for the run that called them.
concurrency:
  group: publish-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  version:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: scripts/release.sh check-tag

  checks:
    needs: version
    permissions:
      contents: read
    uses: ./.github/workflows/ci.yml

  # The build runs the development dependencies, so it has a job with no right to publish.
  pack:
    needs: checks
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - run: scripts/release.sh pack "$RUNNER_TEMP/packages"
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: ${{ runner.temp }}/packages
          if-no-files-found: error
          overwrite: true

  image-and-chart:
    needs: pack
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Sign in to GitHub's registry
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
      - run: scripts/release.sh image
      - run: scripts/release.sh chart

  # This comes last, because npm never lets a version be replaced.
  npm:
    needs: image-and-chart
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
      # It signs the provenance, and signs in where the package trusts this workflow.
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          registry-url: https://registry.npmjs.org
          package-manager-cache: false
      - uses: actions/download-artifact@v5
        with:
          name: packages
          path: ${{ runner.temp }}/packages
      - run: scripts/release.sh npm "$RUNNER_TEMP/packages"
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
