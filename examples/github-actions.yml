# Put the place that enew comes from in the "Install" step, and your own subject in "Check".
name: Metric conformance

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  enew:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install
        run: pip install . "enew @ git+https://example.com/your/copy/of/enew@COMMIT"
      - name: Check
        run: enew check mypkg.metrics:auc --as roc-auc --junit enew-report/junit.xml
      - name: Summarise
        if: ${{ !cancelled() && hashFiles('enew-report/summary.md') != '' }}
        run: cat enew-report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: enew-report
          path: enew-report
