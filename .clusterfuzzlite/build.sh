#!/usr/bin/env bash
# Builds the pure-Rust fuzz targets into $OUT, for OSS-Fuzz and ClusterFuzzLite.
set -euo pipefail
root=$SRC/hlslsmith
# shellcheck source=scripts/fuzzers.sh
source "$root/scripts/fuzzers.sh"
cd "$root"

# Assertions and overflow checks are oracles too.
cargo fuzz build -O --debug-assertions
for target in "${hosted_fuzzers[@]}"; do
  cp "fuzz/target/x86_64-unknown-linux-gnu/release/$target" "$OUT/"
  rm -f "$OUT/${target}_seed_corpus.zip"
  zip --quiet --junk-paths "$OUT/${target}_seed_corpus.zip" "$(seeds_of "$target")"/*
  { echo '[libfuzzer]' && options_of "$target" | sed 's/=/ = /'; } >"$OUT/$target.options"
done
cp corpus/*.dict "$OUT/"
