# shellcheck shell=bash
# Completes turboscope and turboscope-cli from their own --help.

_turboscope_knobs() {
    "$1" with --help 2>/dev/null | sed -n '/^Knobs:/,$p' | grep -oE '[a-z][a-z._-]*='
}

_turboscope_groups() {
    local word machine=()
    for ((word = 1; word < COMP_CWORD - 1; word++)); do
        [[ ${COMP_WORDS[word]} != --demo ]] || machine=(--demo "${COMP_WORDS[word + 1]}")
    done
    "${1%-cli}-cli" info "${machine[@]}" 2>/dev/null | grep -oE '^ *([a-z0-9-]+-cores|(no-)?v-cache|l3-[0-9]+|no-l3) '
}

# Each part of the check-up, after those that are typed already.
_turboscope_parts() {
    local parts typed=${2%"${2##*,}"}
    read -ra parts < <(sed -n '/^Parts:/,$p' <<<"$1" | tr '\n' ' ' | cut -d: -f2)
    echo "${parts[@]/#/${typed//[^a-z,-]/}}"
}

_turboscope() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices='' subcommand=()
    [[ $1 != *-cli ]] || ((COMP_CWORD == 1)) || subcommand=("${COMP_WORDS[1]}")
    local help
    help=$("$1" "${subcommand[@]}" --help 2>/dev/null)
    case $previous in
        --demo) choices='desktop x3d laptop i5-650 hybrid server:64' ;;
        --source) choices='auto perf msr cppc kernel probe' ;;
        load | --load | --workload) choices='integer vector aes aes-soft memory bursty clock wake shootdown refill' ;;
        experiment) choices='affinity best-core clocksource idle-depth scaling turbo-ladder turbo-or-latency wake-cost' ;;
        with | keep) choices=$(_turboscope_knobs "$1") ;;
        --only) choices=$(_turboscope_parts "$help" "$current") ;;
        --allow) choices='link-l1 aspm-powersave sata-link runtime-pm' ;;
        --cpus | --untouched) choices=$(_turboscope_groups "$1") ;;
        --vary) choices="$(_turboscope_knobs "$1") cpus= threads= workload=" ;;
        --*) choices=$(sed -n "s/.*$previous .*{\(.*\)}.*/\1/p" <<<"$help" | tr , ' ') ;;
    esac
    if [[ $current == -* ]]; then
        choices=$(grep -oE -- '--[a-z][a-z-]+' <<<"$help")
    elif [[ $1 == *-cli ]] && ((COMP_CWORD == 1)); then
        choices=$(sed -n '/^Subcommands:/I,$s/^  \([a-z]\+\) .*/\1/p' <<<"$help")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
    [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
}

complete -o default -F _turboscope turboscope turboscope-cli
