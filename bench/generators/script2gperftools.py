"""script2gperftools.py PROGRAM: the frames of that program in `perf script` text, as a gperftools CPU profile."""
import os
import struct
import sys

BASE = 0x555555554000


def main() -> None:
    program = os.path.abspath(sys.argv[1])
    ending = f"/{os.path.basename(program)})\n"
    out = sys.stdout.buffer
    out.write(struct.pack("5Q", 0, 3, 0, 40, 0))
    stack: list[int] = []
    for line in sys.stdin:
        if line.endswith(ending):
            stack.append(BASE + int(line.split(None, 1)[0], 16))
        elif line == "\n" and stack:
            out.write(struct.pack(f"{len(stack) + 2}Q", 1, len(stack), *stack))
            stack = []
    out.write(struct.pack("3Q", 0, 1, 0))
    out.write(f"{BASE:x}-{BASE + os.path.getsize(program):x} r-xp 00000000 00:00 1 {program}\n".encode())


main()
