# The Debian 12 packages that Hanse needs, and how to install those that are missing.
build_packages=(
  ninja-build ccache libboost1.81-dev libssl-dev libeigen3-dev libcereal-dev libhwy-dev libtbb-dev
  libcli11-dev libtomlplusplus-dev nlohmann-json3-dev libfmt-dev libspdlog-dev libfast-float-dev
  libhowardhinnant-date-dev tzdata libunistring-dev zlib1g-dev libjs-chart.js libnanoflann-dev libprotozero-dev
)
test_packages=(
  libgtest-dev libgmock-dev librapidcheck-dev python3-pytest python3-selenium chromium chromium-driver
  dpkg-dev file libfaketime openssl man-db zsh jq
)

install_packages() {
  local package missing=() as_root=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | head -n 1)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}
