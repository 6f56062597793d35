# Set the repository variable ENEW_SOURCE to where enew comes from, such as a git+https URL with a
# commit, and put your own subject in the "Check" step.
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
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - name: Install
        env:
          ENEW_SOURCE: ${{ vars.ENEW_SOURCE }}
        run: pip install . "enew @ ${ENEW_SOURCE:?set the repository variable ENEW_SOURCE}"
      - name: Check
        run: enew check mypkg.metrics:auc --as roc-auc --junit enew-report/junit.xml
      - name: Summarise
        if: ${{ !cancelled() && hashFiles('enew-report/summary.md') != '' }}
        run: cat enew-report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: enew-report
          path: enew-report
