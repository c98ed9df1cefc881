"""maps_agree.py MAP BINARY PERCENT [STEP]: asks both about every code address (or every STEP-th). Fails if the map is
ever sure of another function than the binary's, or if it is sure of less than PERCENT of what the binary names.
Where the map is unsure, the function must be the one it names or a later one."""
import json
import subprocess
import sys
from collections import Counter
from typing import Any

Answer = dict[str, Any]


def output_of(*command: str, feed: str = "") -> str:
    return subprocess.run(command, input=feed, stdout=subprocess.PIPE, text=True, check=True).stdout


def code_addresses(binary: str, step: int) -> list[int]:
    rows = [line.split() for line in output_of("llvm-objdump-22", "-h", binary).splitlines()]
    spans = [(int(row[3], 16), int(row[2], 16)) for row in rows if row[-1:] == ["TEXT"]]
    return [address for start, size in spans for address in range(start, start + size, step)]


def ask(source: str, addresses: list[int]) -> list[Answer]:
    text = output_of("hotsym", "addr", "-e", source, "--format", "json", feed="".join(f"{a:x}\n" for a in addresses))
    return [json.loads(line) for line in text.splitlines()]


def spellings(answer: Answer) -> set[str]:
    return {answer["symbol"], *answer["aliases"]}


def is_right(ours: Answer, theirs: Answer, demangled: dict[str, str]) -> bool:
    """A map may have demangled its names, and may list only one of several at an address."""
    if ours["offset"] != theirs["offset"]:
        return bool(ours.get("uncertain") and ours["offset"] > theirs["offset"])
    known = spellings(theirs) | {demangled[name] for name in spellings(theirs)}
    return bool(spellings(ours) & known or ours["frames"][-1]["function"] == theirs["frames"][-1]["function"])


def main() -> None:
    source, binary, percent = sys.argv[1:4]
    addresses = code_addresses(binary, int(sys.argv[4]) if sys.argv[4:] else 1)
    pairs = [pair for pair in zip(ask(source, addresses), ask(binary, addresses), strict=True) if pair[1]["symbol"]]
    names = sorted({name for _, theirs in pairs for name in spellings(theirs)})
    demangled = dict(zip(names, output_of("c++filt", "-i", feed="\n".join(names) + "\n").splitlines(), strict=True))
    named = [(ours, theirs) for ours, theirs in pairs if ours["symbol"]]
    wrong = Counter((a["symbol"], b["symbol"]) for a, b in named if not is_right(a, b, demangled))
    for (got, want), count in wrong.most_common(10):
        print(f"{source}: {got} instead of {want} at {count} addresses")
    sure = sum(not ours.get("uncertain") for ours, _ in named)
    print(f"{source}: sure of {sure} of {len(pairs)} addresses")
    sys.exit(bool(wrong) or not sure or 100 * sure < int(percent) * len(pairs))


if __name__ == "__main__":
    main()
