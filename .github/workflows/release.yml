# For a tag: builds the commands and the wheels, and attaches them to a draft of its release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    strategy:
      matrix:
        include:
          - { system: ubuntu-latest, name: linux-x86_64 }
          - { system: ubuntu-24.04-arm, name: linux-aarch64 }
          - { system: macos-latest, name: macos-aarch64 }
          - { system: windows-latest, name: windows-x86_64 }
    runs-on: ${{ matrix.system }}
    env:
      NAME: grundy-${{ github.ref_name }}-${{ matrix.name }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      # It builds Linux wheels against an old C library, and tries each with [tool.cibuildwheel].
      - run: pipx run 'cibuildwheel>=3,<4' --output-dir dist
      - name: Take the commands from the wheel
        run: |
          python -m zipfile --extract dist/*.whl wheel
          mkdir "$NAME"
          install wheel/*.data/scripts/* "$NAME"
          cp README.md LICENSE-* "$NAME"
          test "$("$NAME/grundy" --version)" = "grundy ${GITHUB_REF_NAME#v}"
          tar --create --gzip --file "dist/$NAME.tar.gz" "$NAME"
      - if: matrix.name == 'linux-x86_64'
        run: pipx run build --sdist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist

  draft:
    needs: [test, build]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --notes "CHANGELOG.md has the changes."
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
