#!/usr/bin/env bats
# The Debian package, unpacked outside the checkout.
load ../common
load ../install

setup_file() {
    build_what_is_installed
    (cd "$BUILD" && cpack -G DEB -B "$BATS_FILE_TMPDIR")
    DEB=$(echo "$BATS_FILE_TMPDIR"/hotsym_*.deb)
    export DEB PREFIX=$BATS_FILE_TMPDIR/root/usr
    dpkg-deb --extract "$DEB" "$BATS_FILE_TMPDIR/root"
}

@test "top, report, record and the tools' links work from the package" {
    works_from "$PREFIX"
}

@test "it depends on the package of each library that it loads" {
    local library depends
    depends=" $(dpkg-deb --field "$DEB" Depends | tr , " ") "
    for library in $(readelf -d "$PREFIX/bin/hotsym" | grep -oP 'Shared library: \[\K[^]]+'); do
        holds "$depends" " $(dpkg-query --search "*/$(gcc -print-multiarch)/$library" | head -n 1 | cut -d: -f1) "
    done
    same "$(dpkg-deb --field "$DEB" Version)" "$(hotsym --version | cut -d' ' -f2)"
}

@test "its files belong to root, and only root may change them" {
    same "$(dpkg-deb --contents "$DEB" | grep -vE '^(l.........|....r-.r-.) root/root ')" ''
    ls "$PREFIX"/share/doc/hotsym/{copyright,THIRD-PARTY.md}
}

@test "it states its true size, and lintian finds no error" {
    local stated actual
    stated=$(dpkg-deb --field "$DEB" Installed-Size)
    actual=$(dpkg-deb --contents "$DEB" | awk '{sum += $3} END {print int(sum / 1024)}')
    ((actual <= stated && stated < actual + 500))
    lintian --allow-root --fail-on error --tags malformed-contact,no-changelog,no-copyright-file "$DEB"
}

@test "the man pages are well formed" {
    cp "$PREFIX"/share/man/man1/*.gz .
    gunzip ./*.gz
    same "$(mandoc -T lint -W warning ./*.1 | grep -v 'missing date')" ''
    holds "$(mandoc -T html hotsym-top.1)" 'hot functions'
}

fish_offers() {
    fish --no-config -c "source $PREFIX/share/fish/vendor_completions.d/hotsym.fish; complete -C 'hotsym $1'" | cut -f1 | sort | xargs
}

# Types a line and a tab into an interactive zsh, and gives what the line became.
zsh_completes() {
    # shellcheck disable=SC2016 # zsh expands these
    LINE=$1 timeout 30 zsh -f -c 'zmodload zsh/zpty
        zpty shell zsh -f -i
        zpty -w shell "fpath+=($PREFIX/share/zsh/vendor-completions); autoload compinit; compinit -u -D"
        zpty -w shell "hotsym() { print -r -- \"\$*\" >line; exit }; print rea\"\"dy"
        zpty -r shell seen "*ready*"
        zpty -w shell "hotsym $LINE"$'"'\t'"'
        while zpty -r shell seen; do :; done'
    cat line
}

@test "fish completes commands, tools, options, values and paths" {
    touch profile.data
    same "$(fish_offers rec)" record
    same "$(fish_offers 'as addr')" addr2line
    same "$(fish_offers 'top --foc')" --focus
    same "$(fish_offers 'top --format ')" 'csv json markdown text'
    same "$(fish_offers 'top prof')" profile.data
    same "$(fish_offers 'as addr2line --inl')" --inlines
}

@test "zsh completes commands, tools, options, values and paths" {
    touch profile.data
    same "$(zsh_completes rec)" record
    same "$(zsh_completes 'as addr')" 'as addr2line'
    same "$(zsh_completes 'top --no-in')" 'top --no-inlines'
    same "$(zsh_completes 'top --format=j')" 'top --format=json'
    same "$(zsh_completes 'top prof')" 'top profile.data'
    same "$(zsh_completes 'as addr2line --inl')" 'as addr2line --inlines'
}
