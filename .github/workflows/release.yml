# A tag such as v1.2.3 makes a draft release with an archive, a wheel and a VS Code extension for each platform.
# Started by hand, it only builds them.
name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Compare the tag with the version
        if: github.ref_type == 'tag'
        run: |
          version=$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[0].version')
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "::error::The tag must be v$version, as in Cargo.toml."
            exit 1
          fi
      # This also shows that the completions and the man page are current.
      - run: cargo test --locked

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, vscode: linux-x64, os: ubuntu-24.04, manylinux: "2_17" }
          - { target: aarch64-unknown-linux-gnu, vscode: linux-arm64, os: ubuntu-24.04-arm, manylinux: "2_17" }
          - { target: x86_64-unknown-linux-musl, vscode: alpine-x64, os: ubuntu-24.04, manylinux: musllinux_1_2 }
          - { target: x86_64-apple-darwin, vscode: darwin-x64, os: macos-15-intel, manylinux: "off" }
          - { target: aarch64-apple-darwin, vscode: darwin-arm64, os: macos-15, manylinux: "off" }
          - { target: x86_64-pc-windows-msvc, vscode: win32-x64, os: windows-2025, manylinux: "off" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.manylinux }}
          args: --profile dist --out dist
      - name: Pack the wheel's binary into an archive
        run: python tools/release/archive.py "$TARGET" dist/*.whl archives
      - name: Run the archive's binary
        run: |
          mkdir unpacked
          python -c 'import shutil, sys; shutil.unpack_archive(sys.argv[1], "unpacked")' archives/*
          orderlint=(unpacked/*/orderlint*)
          "${orderlint[0]}" --strict examples/ordered
          status=0
          "${orderlint[0]}" examples/broken || status=$?
          test "$status" = 1
      - uses: actions/setup-node@v6
        with:
          node-version: 22
          package-manager-cache: false
      - name: Pack the same binary into the VS Code extension
        working-directory: editors/vscode
        env:
          VSCODE_TARGET: ${{ matrix.vscode }}
        run: |
          npm ci --ignore-scripts
          npm run package -- --program ../../unpacked/*/orderlint* --target "$VSCODE_TARGET" --out ../../archives
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: |
            dist/*.whl
            archives/*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [test, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Make a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          mv dist/* archives
          cd archives
          sha256sum orderlint-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." ./*
