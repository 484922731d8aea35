# shellcheck shell=sh
# What the scripts that build packages share. They set $root to the top of the checkout, and source this.

# shellcheck source=packaging/packages.sh
. "${root:?}/packaging/packages.sh"

# Installs what the programs need and the named packages, and brings the programs in build/ up to date.
build_programs() {
    # shellcheck disable=SC2046 # Each word is a package.
    install_packages $(debian_packages OFF) "$@"
    # The prefix is in the polkit policy, so it must be known when configuring.
    cmake -S "$root" --preset default -DCMAKE_INSTALL_PREFIX=/usr >/dev/null
    cmake --build "$root/build" --parallel "$(nproc)" --target turboscope turboscope-cli
}

# A recipe then configures, links, installs and packs for real, but compiles only what differs from build/.
# For that it gets the flags of build/. So this does not prove that the code compiles with Fedora's or Arch's compiler,
# libraries and flags (hardening, link-time optimisation), nor that the names of their packages are right. The packages
# that it makes are linked to Debian's libraries: they test the recipes, and are not for Fedora's or Arch's users.
reuse_objects() {
    export CMAKE_CXX_COMPILER_LAUNCHER="$root/packaging/reuse-object.py" TURBOSCOPE_REUSED_BUILD="$root/build"
    export CXXFLAGS='-O2 -DNDEBUG' LDFLAGS=''
}
