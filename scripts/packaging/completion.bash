# Bash completion for sortbench. Commands, options and names come from the program itself.

_sortbench_commands() {
    "$1" --help | awk '/^Commands/ { on = 1; next } !NF { on = 0 } on { print $1 }'
}

# _sortbench_values PROGRAM COMMAND OPTION: fails if the option takes no word from a known list.
_sortbench_values() {
    case $3 in
    --algo) echo all && "$1" list algos | cut -d ' ' -f 1 ;;
    --exclude | --relative-to) "$1" list algos | cut -d ' ' -f 1 ;;
    --dist) echo all && "$1" list dists | cut -d ' ' -f 1 ;;
    --key) echo all u8 i8 u16 i16 u32 i32 u64 i64 f16 bf16 f32 f64 ;;
    --value) echo all none u32 u64 ;;
    --order) echo all asc desc ;;
    --float-order) echo all total zeros-equal nan-largest less ;;
    --op) echo sort argsort topk: topk-unordered: ;;
    --buffers) echo all keep double in-place ;;
    --segments) echo none rows: fixed: lognormal: pareto: gaps: sparse: counted file: ;;
    --input-format) echo auto npy text raw sosd ;;
    --timing) echo all cold warm graph wall none ;;
    --backend) echo auto cuda hip emu ;;
    --warp-size) echo 32 64 ;;
    *) [[ $2 == list && $3 == list ]] && echo algos dists devices ;;
    esac
}

_sortbench() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 command=${COMP_WORDS[1]} choices
    [[ $command != -* ]] || command=run
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    if [[ $word == -* ]]; then
        choices=$("$program" "$command" --help | sed -nE 's/^( {6}|  -., )(--[a-z-]+).*/\2/p')
    elif ((COMP_CWORD == 1)); then
        choices=$(_sortbench_commands "$program")
    else
        choices=$(_sortbench_values "$program" "$command" "$previous") || return 0
    fi 2>/dev/null
    # Only the last item of a comma-separated list is completed.
    local last=${word##*,}
    mapfile -t COMPREPLY < <(compgen -P "${word%"$last"}" -W "$choices" -- "$last")
    # A number or a path follows the colon, with no space between.
    [[ ${COMPREPLY[*]} != *: ]] || compopt -o nospace 2>/dev/null
}

complete -o default -F _sortbench sortbench
