# shellcheck shell=sh
# The packages that Turboscope needs, and how they are installed. Sourced by the scripts that set a machine up.

say() { echo "${0##*/}: $*" >&2; }

# $1 is ON to list those for the tests too.
debian_packages() {
    echo g++ cmake ninja-build pkgconf libfmt-dev nlohmann-json3-dev libcli11-dev libtomlplusplus-dev libboost-dev \
        libssl-dev libarchive-dev libutf8proc-dev libpcre2-dev qt6-base-dev qt6-svg-dev qt6-qpa-plugins qt6-wayland \
        libsimdjson-dev libgl-dev libqcustomplot-dev fonts-dejavu-core fonts-open-sans
    [ "$1" = OFF ] || echo libgtest-dev libgmock-dev librapidcheck-dev python3 ministat make gzip pbzip2 openssl procps \
        locales systemd
}

name_packages() {
    say 'packages are installed only on Debian and Ubuntu. If the build fails, install these:'
    cat >&2 <<'END'
  Fedora:  dnf install gcc-c++ cmake ninja-build pkgconf fmt-devel json-devel cli11-devel tomlplusplus-devel
           boost-devel openssl-devel libarchive-devel utf8proc-devel pcre2-devel qt6-qtbase-devel qt6-qtsvg-devel
           simdjson-devel qcustomplot-qt6-devel (tests: gtest-devel gmock-devel rapidcheck-devel python3 pbzip2)
  Arch:    pacman -S gcc cmake ninja pkgconf fmt nlohmann-json cli11 tomlplusplus boost openssl libarchive libutf8proc
           pcre2 simdjson qt6-base qt6-svg, and from the AUR qcustomplot-qt6 and qcustomplot, which has the header
           (tests: gtest rapidcheck python pbzip2)
  FreeBSD: pkg install cmake ninja pkgconf libfmt nlohmann-json cli11 tomlplusplus boost-libs libarchive utf8proc pcre2
           simdjson qt6-base qt6-svg qcustomplot-qt6 (tests: googletest rapidcheck python3 pbzip2)
END
}

# Installs those of the named Debian packages that are missing.
install_packages() {
    missing=''
    for package; do
        dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    as_root=''
    [ "$(id -u)" -eq 0 ] || as_root=sudo
    say "installing${as_root:+ with sudo, which is used for nothing else}:$missing"
    $as_root apt-get -qq update >&2
    # shellcheck disable=SC2086 # Each word is a package.
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends $missing >&2
}
