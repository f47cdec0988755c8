name: Check and publish

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    # The project has been run only on Linux, so a failure elsewhere is reported and stops nothing.
    continue-on-error: ${{ matrix.os != 'ubuntu-latest' }}
    timeout-minutes: 75
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: python -m pip install --constraint constraints.txt --editable ".[book,explore,teach,lite,dev]"
      - run: python -m playwright install --with-deps chromium
      - name: Lint
        run: |
          ruff check .
          ruff format --check .
          python tools/lint_notebooks.py
          mypy
          lint-imports
      - run: pytest -m installs
      - run: pytest --numprocesses 2

  build:
    needs: check
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - id: pages
        uses: actions/configure-pages@v5
      - run: make lite
        env:
          ASCERTAIN_SITE: ${{ steps.pages.outputs.base_url }}
          ASCERTAIN_COLAB: ${{ github.repository }}/blob/notebooks
      - name: Run a chapter in JupyterLite, with SciPy and Matplotlib from Pyodide's servers
        continue-on-error: true
        run: .venv/bin/pytest -m online tests/book/test_lite.py
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    concurrency: pages
    steps:
      - id: pages
        uses: actions/deploy-pages@v5

  # Colab opens notebooks from GitHub, and not from a website. So they get a branch of their own.
  notebooks:
    needs: publish
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: write
    steps:
      - uses: actions/checkout@v7
      - name: Add the site's notebooks to the branch "notebooks"
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh run download "$GITHUB_RUN_ID" --name github-pages --dir "$RUNNER_TEMP"
          tar -xf "$RUNNER_TEMP/artifact.tar" -C "$RUNNER_TEMP" ./notebooks
          git fetch origin notebooks && git switch notebooks || git switch --orphan notebooks
          cp "$RUNNER_TEMP"/notebooks/*.ipynb .
          git add -- *.ipynb
          git diff --cached --quiet || git -c user.name=workflow -c user.email=workflow@invalid commit -m "Update the notebooks"
          git push origin notebooks
