name: Nightly campaign

on:
  schedule:
    - cron: '17 1 * * *'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    container: rust:1-bookworm
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      # The run's number is the one seed that all shards share.
      - run: scripts/run fuzz --time 1h --seed "$GITHUB_RUN_ID" --shard "$SHARD/4" --out "shard-$SHARD"
        env:
          SHARD: ${{ matrix.shard }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}

  report:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    container: rust:1-bookworm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
      - run: cargo run --locked --no-default-features --package hlslsmith -- report shard-* -o report.html
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: report.html
