# shellcheck shell=bash
# Sourced by the other scripts. Installs what is missing on Debian, and names it elsewhere.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# oracle/src/gpu looks for SwiftShader here.
data=${XDG_DATA_HOME:-$HOME/.local/share}/hlslsmith

# Standard output belongs to the command that the script goes on to run.
say() { echo "$(basename "$0"): $*" >&2; }

has() { command -v "$1" >/dev/null; }

is_debian() { grep -qsx 'ID=debian' /etc/os-release; }

# Whether this machine has what the Debian package $1 provides.
provided() {
  case $1 in
    build-essential) has cc ;;
    pkg-config) has pkg-config ;;
    libz3-dev) [[ ${Z3_LIBRARY_PATH_OVERRIDE-} ]] || pkg-config --exists z3 2>/dev/null ;;
    libvulkan1) [[ $(PATH=$PATH:/sbin ldconfig -p 2>/dev/null) == *libvulkan.so.1* ]] ;;
    spirv-tools) has spirv-val && has spirv-opt && has spirv-as && has spirv-dis ;;
    glslang-tools) has glslangValidator ;;
    python3-pip) python3 -m pip --version &>/dev/null ;;
    wine64) has wineserver ;;
    gcc-mingw-w64-x86-64-win32) has x86_64-w64-mingw32-gcc ;;
    *) has "$1" ;;
  esac
}

# need_packages PACKAGE...
need_packages() {
  local package missing=() as_root=()
  for package; do provided "$package" || missing+=("$package"); done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  if is_debian && { ((EUID == 0)) || has sudo; }; then
    say "installing ${missing[*]}"
    # An unrelated source that fails to update must not stop the installation.
    "${as_root[@]}" apt-get -qq update >&2 || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get -qq install --no-install-recommends "${missing[@]}" >&2 && return
  fi
  say "please install what Debian calls ${missing[*]}"
  return 1
}

# Runs apt-get with its lists and cache in the folder $1, which needs no root and leaves the system as it is.
private_apt() {
  local state=$1
  shift
  mkdir -p "$state"/{lists,cache/archives}/partial
  apt-get -qq -o Dir::State::Lists="$state/lists" -o Dir::Cache="$state/cache" \
    -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)" "$@"
}

# Puts SwiftShader in the folder $1. Debian has it only inside Chromium, whose dependencies it does not need.
unpack_swiftshader() (
  downloads=$(mktemp -d) || exit
  trap 'rm -rf "$downloads"' EXIT
  cd "$downloads" || exit
  private_apt "$downloads" update >&2 || true
  # The manifest goes last, since it is what marks the driver as present.
  private_apt "$downloads" download chromium-common >&2 &&
    dpkg-deb --extract chromium-common_*.deb . &&
    install -D -m 644 -t "$1" usr/lib/chromium/{libvk_swiftshader.so,vk_swiftshader_icd.json}
)

need_swiftshader() {
  [[ -f $data/vk_swiftshader_icd.json || -f /usr/lib/chromium/vk_swiftshader_icd.json ]] && return
  if is_debian; then
    say "installing SwiftShader in $data"
    unpack_swiftshader "$data" && return
  fi
  say "please copy SwiftShader's library and vk_swiftshader_icd.json to $data; Chromium and Chrome ship both"
  return 1
}

find_conda() { type -P micromamba || type -P mamba || type -P conda; }

# build_host OUTPUT [FLAG...]: the Windows program that calls DXC's and fxc's libraries.
build_host() {
  x86_64-w64-mingw32-gcc -O2 -s -municode -Wl,--stack,8388608 "$root"/toolchain/host/*.c -lversion -luuid -o "$@"
}

need_cargo() {
  local oldest found
  oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' "$root/Cargo.toml")
  found=$(cargo --version 2>/dev/null | cut -d ' ' -f 2) &&
    printf '%s\n' "$oldest" "$found" | sort -V -C && return
  say "please install Rust $oldest or later, with rustup"
  return 1
}

# What building and running need, and any further packages. Tries everything before it fails.
set_up() {
  local status=0
  need_packages build-essential pkg-config libz3-dev libvulkan1 spirv-tools "$@" || status=1
  need_swiftshader || status=1
  need_cargo || status=1
  return $status
}

# Builds the command, unless HLSLSMITH already names it.
need_hlslsmith() {
  [[ -z ${HLSLSMITH-} ]] || return 0
  cargo build --release --locked --manifest-path "$root/Cargo.toml" --package hlslsmith >&2 || return
  HLSLSMITH=${CARGO_TARGET_DIR:-$root/target}/release/hlslsmith
}
