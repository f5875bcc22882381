name: drowsebench
on: pull_request
permissions:
  contents: read

jobs:
  regression:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # Set the repository variable DROWSEBENCH to the git URL (git+https://...@COMMIT) or the wheel that you use.
      - run: pip install "$DROWSEBENCH"
        env:
          DROWSEBENCH: ${{ vars.DROWSEBENCH }}
      - run: drowsebench run suite.toml --detector detector.py:Weaving --baseline baseline.json --out out
      - if: always()
        run: cat out/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: drowsebench
          path: out
