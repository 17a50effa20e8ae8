# shellcheck shell=bash
# bash completion for froomfs, and for paths inside its mounts.
#
# Steps are never listed, so a shell cannot complete them by itself. This reads them from the
# mount's README, for froomfs and for the commands in FROOMFS_COMPLETES; for other paths, those
# commands keep the completion that they have. Source it from ~/.bashrc to have that from the start.

# Prints the top of the froomfs mount that a folder lies in.
_froomfs_top() {
    findmnt --noheadings --first-only --direction backward --types fuse.froomfs \
        --output TARGET --target "$1" 2>/dev/null
}

# Prints what can follow STEP= or a comma. The second argument is the view's folder, if mounted.
_froomfs_arguments() {
    case $1 in
    dropevents) printf '%s\n' mpi p2p collective rma thread io metric parameter sample attributes ;;
    as) printf '%s\n' text csv chrome tau calls ;;
    locations) printf '%s\n' type:cpu type:gpu type:metric node: not: ;;
    drop | keep | collapse | call | align | match)
        printf '%s\n' paradigm:{mpi,openmp,cuda,hip,pthread,user,compiler} role: file: group: re: not:
        # A step's README lists what it matches, and takes no pass.
        [ -z "$2" ] || sed -n '/^Step .*: keep=\*$/,$s/^      \([^ ,/%]*\)$/\1/p' "$2/keep=*/README"
        ;;
    filter | merge | metrics)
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

# Prints the ways to go on with a path, if it leads into a view.
_froomfs_paths() {
    local path=$1 folder=. last=${1##*/} top word
    [[ $path != */* ]] || folder=${path%/*}/
    folder=${folder/#\~\//$HOME/}
    top=$(_froomfs_top "$folder") && [ -e "$folder/traces.otf2" ] || return
    if [[ $last == *=* ]]; then
        local typed=${last##*[=,]}
        while IFS= read -r word; do
            [[ $word != "$typed"* ]] || printf '%s\n' "${path%"$typed"}$word"
        done < <(_froomfs_arguments "${last%%=*}" "$folder")
    else
        while IFS= read -r word; do
            [[ $word != "$last"* ]] || printf '%s\n' "${path%"$last"}$word"
        done < <({
            _froomfs_steps <"$top/README"
            find "$folder" -mindepth 1 -maxdepth 1 \( -type d -printf '%f/\n' -o -printf '%f\n' \)
        } | sort -u)
    fi
}

# Fills COMPREPLY if the word at the cursor leads into a view. Bash splits words at = and : too.
_froomfs_complete_path() {
    local line=${COMP_LINE:0:COMP_POINT} found
    local word=${line##*[[:space:]]}
    word=${word//\\/}
    found=$(_froomfs_paths "$word") || return
    COMPREPLY=()
    [ -z "$found" ] || mapfile -t COMPREPLY <<<"$found"
    local kept=${word%"${word##*[=:]}"}
    COMPREPLY=("${COMPREPLY[@]#"$kept"}")
    compopt -o nospace +o filenames 2>/dev/null || true
}

_froomfs() {
    local words=
    COMPREPLY=()
    if [[ $2 == -* ]]; then
        words=$("$1" --help | grep -oE -- '--[a-z]+=?' | sort -u)
        compopt -o nospace 2>/dev/null
    elif [ "$COMP_CWORD" -eq 1 ]; then
        words='export cat'
        words+=$'\n'$(compgen -f -- "$2")
    fi
    [ -z "$words" ] || mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}
complete -o default -F _froomfs froomfs

declare -gA _froomfs_earlier

_froomfs_reader() {
    _froomfs_complete_path || "${_froomfs_earlier[${1##*/}]:-true}" "$@"
}

for _froomfs_command in ${FROOMFS_COMPLETES-cd ls cat less cp otf2-print vampir vite}; do
    if [[ $(complete -p "$_froomfs_command" 2>/dev/null) =~ -F\ ([^ ]+) ]] &&
        [ "${BASH_REMATCH[1]}" != _froomfs_reader ]; then
        _froomfs_earlier[$_froomfs_command]=${BASH_REMATCH[1]}
    fi
    complete -o default -F _froomfs_reader "$_froomfs_command"
done
unset _froomfs_command
