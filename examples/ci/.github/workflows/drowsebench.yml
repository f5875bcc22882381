name: drowsebench
on: pull_request
permissions:
  contents: read

jobs:
  regression:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      # A file names the bench, because a pull request from a fork gets no variables and no secrets.
      - run: pip install -r requirements.txt
      - run: drowsebench run suite.toml --detector detector.py:Weaving --baseline baseline.json --out out
      - if: always() && hashFiles('out/summary.md') != ''
        run: cat out/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: drowsebench
          path: out
