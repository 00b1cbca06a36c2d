# The README's test command on each system. This workflow has passed actionlint, and has not yet run.
name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      # The reference data is not in the repository, so the tests that need it are skipped, and listed.
      MODVR_REFERENCE_DATA: none
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Install Mesa, since a Windows runner has no OpenGL 3.2
        if: runner.os == 'Windows'
        uses: pyvista/setup-headless-display-action@v4
      - name: Make the screen large enough for the window
        if: runner.os == 'Windows'
        shell: powershell
        run: Set-DisplayResolution -Width 1920 -Height 1080 -Force
      - name: Set up, and check that the runner can draw
        run: python start.py doctor
      - name: Test
        run: python start.py --test
