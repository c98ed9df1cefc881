"""pdb_agrees.py HOTSYM PROGRAM PDB: checks an x86-64 program's answers against llvm-pdbutil and llvm-symbolizer.

llvm-symbolizer overlooks the inlined calls that lie in a nested block, so its frames need only be the outer ones of
hotsym's.
"""
import json
import random
import re
import subprocess
import sys

TEXT = 0x140001000
Frame = tuple[str, str, int]


def output(*command: str, text: str = "") -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def frames(symbolizer: list[str], program: str, addresses: list[int]) -> list[list[Frame]]:
    """For each address, outermost first."""
    text = "".join(f"{address:#x}\n" for address in addresses)
    lines = output(*symbolizer, "--no-demangle", "--output-style=JSON", f"--obj={program}", text=text).splitlines()
    return [[(f["FunctionName"], f["FileName"], f["Line"]) for f in json.loads(line)["Symbol"][::-1]] for line in lines]


def check_symbols(hotsym: str, program: str, pdb: str) -> list[tuple[int, int]]:
    dump = output("llvm-pdbutil-22", "dump", "--symbols", "--publics", pdb)
    procedures = [(TEXT + int(offset), int(size)) for offset, size in
                  re.findall(r"S_[GL]PROC32 .*\n.*addr = 0001:(\d+), code size = (\d+)", dump)]
    publics = [(TEXT + int(offset), name) for name, offset in
               re.findall(r"S_PUB32 .*`(.*)`\n *flags = function, addr = 0001:(\d+)", dump)]
    assert len(procedures) > 10 and len(publics) > 10
    asked = [start + size - 1 for start, size in procedures] + [start for start, _ in publics]
    text = output(hotsym, "addr", "-e", program, "--format", "json", text="\n".join(map(hex, asked)))
    answers = [json.loads(line) for line in text.splitlines()]
    for (_, size), answer in zip(procedures, answers):
        assert answer["offset"] == size - 1, answer
    for (_, name), answer in zip(publics, answers[len(procedures):], strict=True):
        assert name in [answer["symbol"], *answer["aliases"]], (name, answer)
    return procedures


def main(hotsym: str, program: str, pdb: str) -> None:
    procedures = check_symbols(hotsym, program, pdb)
    rng = random.Random(1)
    chosen = rng.choices(procedures, [size for _, size in procedures], k=3000)
    addresses = [start + rng.randrange(size) for start, size in chosen]
    ours = frames([hotsym, "as", "llvm-symbolizer"], program, addresses)
    # It ignores the PDB of a program that has any DWARF, as this one has from its runtime library.
    output("llvm-objcopy-22", "--wildcard", "--remove-section=.debug_*", program, "plain.exe")
    theirs = frames(["llvm-symbolizer-22"], "plain.exe", addresses)
    wrong = [(hex(address), a, b) for address, a, b in zip(addresses, ours, theirs, strict=True) if a[:len(b)] != b]
    assert not wrong, (len(wrong), wrong[:3])
    assert sum(len(b) > 1 for b in theirs) > len(theirs) / 4


if __name__ == "__main__":
    main(*sys.argv[1:])
