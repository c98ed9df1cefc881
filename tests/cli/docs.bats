# The examples in the README and the manual work, and their links, options and formats exist.
load ../common

@test "the manual's examples print what it shows" {
    cp -r "$ROOT"/{examples,recorder,include} .
    ln -s "$ROOT/tests" tests
    python3 "$ROOT/tests/manual.py" "$ROOT/README.md" "$ROOT"/docs/*.md
}

@test "the manual lists every format, and every command's options exist" {
    for format in $(hotsym help formats | awk '/^  / {print $1}'); do
        holds "$(cat "$ROOT/docs/formats.md")" $'\x60'"$format"$'\x60'
    done
    while read -r command option; do
        holds "$(hotsym "$command" --help)" "$option"
    done < <(grep -ohP 'hotsym (?!as |record )[a-z]+ [^`|#]*' "$ROOT/README.md" "$ROOT"/docs/*.md |
        awk '{for (i = 3; i <= NF; i++) if (match($i, /^--[a-z-]+/)) print $2, substr($i, 1, RLENGTH)}' | sort -u)
}
