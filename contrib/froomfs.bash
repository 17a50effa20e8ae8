# shellcheck shell=bash
# bash completion for froomfs, and for paths inside its mounts.
#
# Steps are never listed, so a shell cannot complete them by itself. This reads them from the
# mount's README, for the commands in FROOMFS_COMPLETES and all that have no completion of their own.
# Other paths complete as before. Source it at the end of ~/.bashrc to have that from the start.

# Prints the top of the froomfs mount that a folder lies in.
_froomfs_top() {
    findmnt --noheadings --first-only --direction backward --types fuse.froomfs \
        --output TARGET --target "$1" 2>/dev/null
}

# Prints what can follow STEP= or a comma. The second argument is the view's folder, if mounted.
_froomfs_arguments() {
    case $1 in
    dropevents) printf '%s\n' mpi p2p collective rma thread io metric parameter sample attributes ;;
    as) printf '%s\n' text csv chrome kineto tau calls ;;
    locations) printf '%s\n' type:cpu type:gpu type:metric node: not: ;;
    drop | keep | collapse | call | within | align | match | whatif)
        printf '%s\n' paradigm:{mpi,openmp,cuda,hip,pthread,user,compiler} role: file: group: re: not:
        # A step's README lists what it matches, and takes no pass.
        [ -z "$2" ] || sed -n '/^Step .*: keep=\*$/,$s/^      \([^ ,/%]*\)$/\1/p' "$2/keep=*/README"
        ;;
    filter | merge | metrics | compare)
        [ -z "$2" ] || sed -n '/^INPUTS/,$s/^  \([^ ]*\)$/\1/p' "$(_froomfs_top "$2")/README"
        ;;
    esac 2>/dev/null
}

# Prints the names of the steps and views in a mount's README, which is on standard input.
_froomfs_steps() {
    sed -n -e '/^NAMED VIEWS/,/^STEPS/s|^  [^ /]*/\(.*\)|\1/|p' \
        -e '/^STEPS/,/^OUTPUTS/{s/^  \([a-z][^ =[]*\)=.*/\1=/p;s|^  \([a-z][^ =[]*\)\(\[.*\)\{0,1\}$|\1/|p}' \
        -e '/^OUTPUTS/s/.*/as=/p'
}

# Prints the ways to go on with a path. Its last part is a step with arguments, or one of the names
# on standard input. The second argument is the view's folder, if mounted.
_froomfs_continue() {
    local path=$1 last=${1##*/} word
    local typed=${last##*[=,]}
    if [[ $last == *=* ]]; then
        _froomfs_arguments "${last%%=*}" "$2"
    else
        sort -u
    fi | while IFS= read -r word; do
        [[ $word != "$typed"* ]] || printf '%s\n' "${path%"$typed"}$word"
    done
}

# Prints the ways to go on with a path, if it leads into a view.
_froomfs_paths() {
    local folder=. top
    [[ $1 != */* ]] || folder=${1%/*}/
    folder=${folder/#\~\//$HOME/}
    top=$(_froomfs_top "$folder") && [ -e "$folder/traces.otf2" ] || return
    {
        _froomfs_steps <"$top/README"
        find "$folder" -mindepth 1 -maxdepth 1 \( -type d -printf '%f/\n' -o -printf '%f\n' \)
    } | _froomfs_continue "$1" "$folder"
}

# Prints the ways to go on with the chain of export or cat, which is the first argument. The others
# are the program, the command and what follows it. The source is opened, but no event is read.
_froomfs_chains() {
    local path=$1 command=$3 readme
    readme=$("$2" cat "${@:4}" ../README 2>/dev/null) || return
    case $command:/${path%"${path##*/}"} in
    cat:*/report/) sed -n '/^REPORTS/,/^INPUTS/s/^  \([^ ]*\)$/\1/p' <<<"$readme" ;;
    *:*/report/* | *:*/as=*/ | *:*/traces/) ;;
    cat:*) _froomfs_steps <<<"$readme" && printf '%s\n' README report/ ;;
    *) _froomfs_steps <<<"$readme" && echo report ;;
    esac | _froomfs_continue "$path" ''
}

# Fills COMPREPLY if the function that is named has ways to go on with the word at the cursor. It
# gets that word and the further arguments. Bash splits words at = and : too.
_froomfs_complete() {
    local line=${COMP_LINE:0:COMP_POINT} found
    local word=${line##*[[:space:]]}
    word=${word//\\/}
    found=$("$1" "$word" "${@:2}") || return
    COMPREPLY=()
    [ -z "$found" ] || mapfile -t COMPREPLY <<<"$found"
    local kept=${word%"${word##*[=:]}"}
    COMPREPLY=("${COMPREPLY[@]#"$kept"}")
    compopt -o nospace +o filenames 2>/dev/null || true
}

# Where no step fits, bash falls back on the names of files.
_froomfs() {
    local line=${COMP_LINE:0:COMP_POINT} words='' before
    COMPREPLY=()
    # shellcheck disable=SC2162 # A backslash quotes a space here.
    read -a before <<<"${line%[[:space:]]*}"
    before=("${before[@]/#\~\//$HOME/}")
    if [[ $2 == -* ]]; then
        words=$("${before[0]}" --help | grep -oE -- '--[a-z]+=?' | sort -u)
        compopt -o nospace 2>/dev/null
    elif [ ${#before[@]} -eq 1 ]; then
        words='export cat'
        words+=$'\n'$(compgen -f -- "$2")
    elif [[ ${before[1]} == cat || ${before[1]} == export ]] && [ ${#before[@]} -gt 2 ]; then
        _froomfs_complete _froomfs_chains "${before[@]}"
    fi
    [ -z "$words" ] || mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}
complete -o default -F _froomfs froomfs

# The function that completed each command before. That of -D serves all commands without one.
declare -gA _froomfs_earlier

_froomfs_reader() {
    _froomfs_complete _froomfs_paths || "${_froomfs_earlier[${1##*/}]:-true}" "$@"
}

_froomfs_default() {
    _froomfs_complete _froomfs_paths || "${_froomfs_earlier[-D]:-true}" "$@"
}

# _froomfs_wrap COMMAND FUNCTION
_froomfs_wrap() {
    if [[ $(complete -p "$1" 2>/dev/null) =~ -F\ ([^ ]+) ]] && [ "${BASH_REMATCH[1]}" != "$2" ]; then
        _froomfs_earlier[$1]=${BASH_REMATCH[1]}
    fi
    complete -o bashdefault -o default -F "$2" "$1"
}

_froomfs_wrap -D _froomfs_default
for _froomfs_command in ${FROOMFS_COMPLETES-cd ls cat less cp otf2-print vampir vite}; do
    _froomfs_wrap "$_froomfs_command" _froomfs_reader
done
unset _froomfs_command
