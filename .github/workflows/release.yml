name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

# The work is done by scripts that scripts/release/rehearse runs too, against a registry on loopback.
jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  # Apart from publishing, so that no crate's build script runs beside the credentials.
  build:
    needs: ci
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check the tag against Cargo.toml
        run: |
          source scripts/release/version.sh
          if [[ $GITHUB_REF_NAME != "v$(project_version)" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but Cargo.toml has $(project_version)"
            exit 1
          fi
      - uses: mamba-org/setup-micromamba@v2
      # As root, to install Debian packages and because Ubuntu keeps user namespaces from other users.
      - name: Build and test the binaries
        run: |
          sudo env "PATH=$PATH" scripts/release/build
          sudo env "PATH=$PATH" "RUSTUP_HOME=$HOME/.rustup" scripts/release/test
      - uses: actions/upload-artifact@v4
        with:
          name: build
          path: dist/build

  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    permissions:
      contents: write
      packages: write
      # For keyless signatures, which name this workflow and this tag.
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: build
          path: dist/build
      - uses: mamba-org/setup-micromamba@v2
      # buildah needs root on Ubuntu, and cosign needs the variables from which it gets the workflow's identity.
      - name: Push and sign the image and the chart
        env:
          REGISTRY_USER: ${{ github.actor }}
          REGISTRY_PASSWORD: ${{ github.token }}
          SOURCE_URL: ${{ github.server_url }}/${{ github.repository }}
        run: |
          sudo git config --system --add safe.directory "$PWD"
          sudo --preserve-env env "PATH=$PATH" HOME=/root scripts/release/publish "ghcr.io/${GITHUB_REPOSITORY,,}" dist/release
          sudo chown -R "$USER" dist/release
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          flags=(--verify-tag --generate-notes)
          if [[ $GITHUB_REF_NAME == *-* ]]; then flags+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" dist/release/*
