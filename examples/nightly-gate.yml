# Copy this to .github/workflows/ in your job's repository, and fill in the three marked places.
name: Nightly performance gate

on:
  schedule:
    - cron: "23 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  # 1. Where gcbench comes from, and the commit to use.
  GCBENCH_GIT: ${{ vars.GCBENCH_GIT }}
  GCBENCH_REV: ${{ vars.GCBENCH_REV }}

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0

      - id: gcbench
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/gcbench
          key: gcbench-${{ runner.os }}-${{ env.GCBENCH_REV }}
      - if: steps.gcbench.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$GCBENCH_GIT" --rev "$GCBENCH_REV" gcbench
      - name: Keep Spark and the JDK
        uses: actions/cache@v4
        with:
          path: ~/.cache/gcbench
          key: runtimes-${{ runner.os }}-${{ env.GCBENCH_REV }}
      - name: Keep the history
        uses: actions/cache@v4
        with:
          path: results
          key: results-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: results-

      # 2. Your build, for the latest tag and for today's code.
      - name: Build the released and the new job
        run: |
          git worktree add released "$(git describe --tags --abbrev=0)"
          (cd released && ./build.sh)
          ./build.sh

      # 3. Your spark-submit line.
      - name: Run both in turns
        id: gate
        run: |
          code=0
          gcbench ab --check --tolerance 15% --budget 80m --junit junit.xml --out "results/$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT" \
            --baseline workload.app=released/spending.jar -- \
            spark-submit --class com.example.Spending spending.jar visits spending || code=$?
          echo "code=$code" >>"$GITHUB_OUTPUT"

      - name: Report
        if: ${{ !cancelled() }}
        run: |
          cat "results/$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT/report.md" >>"$GITHUB_STEP_SUMMARY"
          gcbench clean --logs results --older-than 7d
          gcbench report results
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: reports
          path: |
            junit.xml
            results/*.html
            results/*/report.html
      # A job that fails saves no cache, and the history should have the bad nights too.
      - if: ${{ steps.gate.outputs.code != '0' }}
        uses: actions/cache/save@v4
        with:
          path: results
          key: results-${{ github.run_id }}-${{ github.run_attempt }}

      # Exit code 3 is forgiven only for noise. A build that computes something else, or cannot show that it does not,
      # ends there too.
      - name: Fail unless it passed or was too noisy to decide
        env:
          CODE: ${{ steps.gate.outputs.code }}
        run: |
          [ "$CODE" != 0 ] || exit 0
          [ "$CODE" = 3 ] || exit 1
          jq -e 'all(.claims[]; .verdict != "invalid" and .verdict != "not_exercised" and .unproven == null)' \
            "results/$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT/summary.json"
          echo "::warning::The gate could not decide. See the job summary."
