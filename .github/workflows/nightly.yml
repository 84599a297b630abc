name: Do the book's central verdicts still stand?

on:
  schedule:
    - cron: "41 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  book:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        scenario: [caching, memory-fraction, collectors, off-heap, skew]
    env:
      SCENARIO: ${{ matrix.scenario }}
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/cached-tools
      - name: Measure, and fail only if a verdict turns
        run: |
          code=0
          cargo run --release --locked -- run "$SCENARIO" --runner docker --budget 60m --out out \
            --against results/book --junit junit.xml || code=$?
          [ "$code" != 3 ] || echo "::warning::A verdict of $SCENARIO could not be decided."
          [ "$code" = 0 ] || [ "$code" = 3 ]
      - if: ${{ !cancelled() }}
        run: cat out/report.md >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.scenario }}
          path: |
            junit.xml
            out/report.html
            out/summary.json
