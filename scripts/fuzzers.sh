# shellcheck shell=bash
# Sourced after setup.sh. What the scripts and the hosted build know about the cargo-fuzz targets.
: "${root:?}"

# shellcheck disable=SC2034 # for the scripts that source this
hosted_fuzzers=(interp naga hlsl tpf spirv dxil)

# Runs `cargo fuzz build` with these arguments.
build_fuzzers() (
  cd "$root" && RUSTC_WRAPPER=$root/scripts/instrument cargo fuzz build "$@"
)

# The folder of the seeds of target $1.
seeds_of() {
  case $1 in
    hlsl | tpf | spirv | dxil) echo "$root/corpus/seeds/$1" ;;
    *) echo "$root/corpus/seeds/generated" ;;
  esac
}

# The libFuzzer options of target $1, one NAME=VALUE a line. A dictionary is named as it is in corpus/.
options_of() {
  echo timeout=25
  case $1 in
    hlsl) printf '%s\n' max_len=4096 dict=hlsl.dict ;;
    tpf | spirv | dxil) echo max_len=8192 ;;
    # A shader has so many features that the entropic schedule's bookkeeping takes longer than the checks.
    *) printf '%s\n' max_len=49152 entropic=0 ;;
  esac
}

# Runs target $1 with its options and the other arguments.
run_fuzzer() {
  local target=$1 option flags=()
  shift
  for option in $(options_of "$target"); do flags+=("-${option/#dict=/dict=$root/corpus/}"); done
  "$HLSLSMITH_FUZZERS/$target" "${flags[@]}" "$@"
}

# Builds all targets, unless HLSLSMITH_FUZZERS already names a folder of them. Arguments go to `cargo fuzz build`.
need_fuzzers() {
  [[ -z ${HLSLSMITH_FUZZERS-} ]] || return 0
  has cargo-fuzz || cargo install --locked cargo-fuzz || return
  local built=$root/fuzz/target
  build_fuzzers --sanitizer none --codegen-units 16 --target-dir "$built" "$@" >&2 || return
  HLSLSMITH_FUZZERS=$built/$(rustc --print host-tuple)/release
}
