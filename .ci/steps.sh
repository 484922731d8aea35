# shellcheck shell=bash
# What .ci/run and .ci/release share. They source it from the top of the checkout.

export CI=true
# shellcheck source=packaging/packages.sh
. packaging/packages.sh
jobs=$(nproc)
# These repeat the same code thousands of times, which takes minutes under a sanitizer.
# shellcheck disable=SC2034 # The two scripts use it.
slow_tests='Demos/Fit.*/[2-4]$|UnderDrift|Tuning.TheUsual|[.]Search[.]|LessEvidence|DamagedPaste|test_sh_blocks_run'

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

# `start NAME COMMAND...` runs a job in the background, and `await NAME` shows its log if it failed.
# There is nothing to wait for in a job that was never started, or has been awaited.
declare -A running
start() {
    mkdir -p build
    set -m # A process group of its own, so that all of it can be ended.
    "${@:2}" </dev/null >"build/$1.log" 2>&1 &
    set +m
    running[$1]=$!
}
await() {
    [[ -v running[$1] ]] || return 0
    wait "${running[$1]}" || {
        tail -n 300 "build/$1.log"
        exit 1
    }
    unset "running[$1]"
}
end_jobs() {
    for job in "${running[@]}"; do
        kill -- "-$job" 2>/dev/null || true
    done
}
trap end_jobs EXIT

build() {
    cmake --preset "$@" >/dev/null
    cmake --build --preset "$1" --parallel "$jobs" -- -k 0
}

# The tests that read them would be skipped, which fails in CI, but only after the build.
[[ -d ../shared/machines ]] || {
    say 'the captures of real machines are not in ../shared/machines'
    exit 1
}
[[ -d ../shared/freebsd-guest ]] || {
    say 'the output of a FreeBSD kernel is not in ../shared/freebsd-guest'
    exit 1
}

install_tools() {
    # shellcheck disable=SC2046 # Each word is a package.
    install_packages $(debian_packages ON) git shellcheck mypy clang-16 lld-16 clang-format-16 libclang-rt-16-dev \
        libbenchmark-dev $(<tests/guest/packages)
}

start_product_build() {
    # shellcheck disable=SC2046 # Each word is a package.
    install_packages $(debian_packages ON)
    # The packages are made from this build, so it has their prefix from the start.
    start product build default -DTURBOSCOPE_TESTS=ON -DCMAKE_INSTALL_PREFIX=/usr
    install_tools
    start emulator tests/guest/silicon/build-qemu
}
