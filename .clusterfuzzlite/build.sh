#!/usr/bin/env bash
# Copyright 2026 The hlslsmith contributors
#
# Licensed under the Apache License, Version 2.0 (the "License");
# you may not use this file except in compliance with the License.
# You may obtain a copy of the License at
#
#     http://www.apache.org/licenses/LICENSE-2.0
#
# Unless required by applicable law or agreed to in writing, software
# distributed under the License is distributed on an "AS IS" BASIS,
# WITHOUT WARRANTIES OR CONDITIONS OF ANY KIND, either express or implied.
# See the License for the specific language governing permissions and
# limitations under the License.

# Builds the pure-Rust fuzz targets into $OUT, for OSS-Fuzz and ClusterFuzzLite.
set -euo pipefail
root=$SRC/hlslsmith
# shellcheck source=scripts/fuzzers.sh
source "$root/scripts/fuzzers.sh"
cd "$root"

# Assertions and overflow checks are oracles too.
build_fuzzers -O --debug-assertions
for target in "${hosted_fuzzers[@]}"; do
  cp "fuzz/target/x86_64-unknown-linux-gnu/release/$target" "$OUT/"
  rm -f "$OUT/${target}_seed_corpus.zip"
  zip --quiet --junk-paths "$OUT/${target}_seed_corpus.zip" "$(seeds_of "$target")"/*
  { echo '[libfuzzer]' && options_of "$target" | sed 's/=/ = /'; } >"$OUT/$target.options"
done
cp corpus/*.dict "$OUT/"
