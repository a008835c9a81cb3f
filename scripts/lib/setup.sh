# shellcheck shell=bash
# What the scripts share: the root of the checkout as the working directory, installing, and building.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit

build_packages=(g++ cmake ninja-build pkg-config libboost1.81-dev libcli11-dev libfmt-dev libpcre2-dev libpq-dev
  libspdlog-dev libsqlite3-dev libxxhash-dev libzstd-dev nlohmann-json3-dev unixodbc-dev zlib1g-dev)
test_packages=(libgtest-dev libgmock-dev sqlite3 zstd postgresql mariadb-server unixodbc odbc-postgresql odbc-mariadb
  libsqliteodbc git neovim)

# Installs those of the Debian packages that are missing.
install_packages() {
  local missing=() package as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# build DIRECTORY TARGET [CMAKE OPTION...]
build() {
  cmake -S . -B "$1" -G Ninja --log-level=WARNING "${@:3}"
  cmake --build "$1" --target "$2" --parallel "$(nproc)"
}

prepare_mload() {
  install_packages "${build_packages[@]}"
  build build mload
}

prepare_tests() {
  install_packages "${build_packages[@]}" "${test_packages[@]}"
  build build all -DBUILD_TESTING=ON -DMLOAD_WERROR=ON
}
