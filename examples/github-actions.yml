# Copy this to .github/workflows/scenarios.yml. It runs examples/scenarios against the demo shop, in two shards.
# Failures appear on their lines in the pull request, and in the job's summary.
name: scenarios
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Install browseragent
        run: go install ./cmd/browseragent
      - name: Let Chrome start its sandbox
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Start the site
        run: |
          browseragent demo --serve 8080 &
          curl --silent --output /dev/null --retry 20 --retry-connrefused http://127.0.0.1:8080/
      - name: Run the scenarios
        env:
          SHOP: http://127.0.0.1:8080
          SHOP_PASSWORD: amber-wick-1815 # the demo shop's; take your own from the secrets context
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: browseragent test examples/scenarios --shard "$SHARD" --junit report/junit.xml --traces report/traces
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: scenarios-${{ matrix.shard }}
          path: report
