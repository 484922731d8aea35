# shellcheck shell=sh
# What the scripts that check packages share. They set $root to the top of the checkout, and source this as root.
# A listing has a line "MODE OWNER GROUP PATH" for each file and folder of a package.

# shellcheck source=packaging/packages.sh
. "${root:?}/packaging/packages.sh"
install_packages binutils libarchive-tools python3 xvfb xauth file
scratch=$(mktemp -d)
chmod 755 "$scratch"
trap 'rm -rf "$scratch"' EXIT

fail() {
    say "$@"
    exit 1
}

archive_listing() { bsdtar -tvf "$1" | awk '{ sub(/^\.?\/?/, "/", $9); print $1, $3, $4, $9 }'; }

debian_listing() { dpkg-deb --fsys-tarfile "$root/build/deb/$1"_*.deb | archive_listing -; }

# Reads the listing of package $1. Root must own it all, and nothing may be setuid or writable by another.
check_owners_and_modes() {
    ! grep -vE '^(drwxr-xr-x|-rw-r--r--|-rwxr-xr-x) root root ' || fail "$1 has the above with a wrong owner or mode"
}

# Reads the listing of package $1, which must have the files of the Debian package, with the same modes. Each system has
# its own place for licences. Debian 12's rpm fails to compress man pages, so either form of them passes.
check_files() {
    cat >"$scratch/listing"
    check_owners_and_modes "$1" <"$scratch/listing"
    debian_listing "$1" | grep -vE '^d|/(copyright|changelog\.gz)$' |
        sed 's| /lib/| /usr/lib/|; s|/zsh/vendor-completions/|/zsh/site-functions/|; s/\.gz$//' | sort >"$scratch/debian"
    [ -s "$scratch/debian" ] || fail 'run packaging/deb/build first'
    grep -vE '^d| /usr/share/licenses/' "$scratch/listing" | sed 's/\.gz$//' | sort | diff "$scratch/debian" - ||
        fail "$1 (>) differs from Debian's (<)"
}

needed_libraries() { objdump -p "$1" | awk '$1 == "NEEDED" { print $2 }'; }

# Reads the dependencies of the command line's package.
check_no_qt() { ! grep -iE 'qt|qcustomplot' || fail 'turboscope-cli depends on Qt'; }

as_nobody() {
    setpriv --reuid=nobody --regid=nogroup --clear-groups env -i -C "$scratch/home" PATH="$installed/usr/bin:/usr/bin:/bin" \
        HOME="$scratch/home" XDG_RUNTIME_DIR="$scratch/home" LANG=C.UTF-8 "$@"
}

# Tries the programs of both packages, which are unpacked in folder $1 and claim to be of version $2.
check_installed() {
    installed=$1
    install -d -m 700 -o nobody "$scratch/home"
    for program in turboscope turboscope-cli; do
        as_nobody "$installed/usr/bin/$program" --version | grep -Fw "$2" || fail "$program is not of version $2"
    done
    grep -qF "<release version=\"$2\"" "$installed/usr/share/metainfo/org.turboscope.Turboscope.metainfo.xml" ||
        fail "the metainfo does not list version $2"
    for program in helper reader; do
        path=$(sed -n 's/.*exec.path">\(.*\)<.*/\1/p' "$installed/usr/share/polkit-1/actions/org.turboscope.$program.policy")
        [ "${path##*/}" = turboscope-$program ] || fail "the $program's policy names $path"
        [ -x "$installed$path" ] || fail "the $program's policy names $path, which is not installed"
    done

    # As under sudo: the program finds and starts the installed helper, and goes on as the user.
    SUDO_UID=$(id -u nobody) "$installed/usr/bin/turboscope-cli" info --format json | grep -o '"privileged":true'

    as_nobody xvfb-run -a turboscope --size 1280x720 --load integer --duration 3 --screenshot live.png --report live.txt
    file "$scratch/home/live.png" | grep '1280 x 720'
    grep -E '^Clock +[0-9.]+ GHz' "$scratch/home/live.txt"

    as_nobody turboscope-cli checkup --only one-core,latency --format json >"$scratch/checkup.json"
    python3 - "$scratch/checkup.json" <<'END'
import json, sys
parts = {part["part"]: part for part in json.load(open(sys.argv[1]))["parts"]}
for name, figure in ("one-core", "mhz"), ("latency", "median_ns"):
    print(f"{name}: {parts[name]['summary']}")
    assert parts[name]["state"] != "not-run" and parts[name]["figures"][figure] > 0, parts[name]
END
}
