#!/usr/bin/env python3
"""usage: kprofiler_set.py FUNCTIONS STEM. Writes a 64-bit kProfiler2 data set, STEM.kPrf2, and its symbols, STEM.nm."""
import os
import random
import struct
import sys

HEADER_BYTES, FUNCTION_BYTES, THREAD_BYTES, TERMINATED = 96, 80, 128, 4


def main() -> None:
    count, stem = int(sys.argv[1]), sys.argv[2]
    rng = random.Random(os.environ.get("SEED", "1"))
    addresses = [0x140001000 + 0x60 * i for i in range(count)]
    with open(stem + ".nm", "w") as symbols:
        symbols.writelines(f"{address:016x} {0x60:016x} T function_{i}\n" for i, address in enumerate(addresses))

    first_calls = rng.sample(range(count), count)
    functions, all_calls, all_ticks = bytearray(), 0, 0
    for i in first_calls:
        calls, ticks = int(rng.paretovariate(0.8)), rng.randrange(20, 2000)
        figures = (ticks, ticks, calls * ticks)
        functions += struct.pack("<10Q", addresses[i] + 5, 0, calls, 0, *figures, *figures)
        all_calls += calls
        all_ticks += calls * ticks
    functions += bytes(FUNCTION_BYTES)  # a full table would draw a warning
    lookup = struct.pack(f"<{count}I", *sorted(range(count), key=first_calls.__getitem__))
    threads = struct.pack("<Q32s2I10Q", 1, b"main", TERMINATED, 4, 0, 0, all_calls, 0, 0, 0, all_ticks, 0, 0, 0)
    threads += bytes(THREAD_BYTES)

    at_functions = HEADER_BYTES + len(lookup)
    at_threads = at_functions + len(functions)
    size = at_threads + len(threads)
    header = struct.pack("<2IQ2I", 0x19700101, 64, 0, size, size)
    header += struct.pack("<4I12x", count + 1, count, at_functions, FUNCTION_BYTES)  # and no segments
    header += struct.pack("<4I", 2, 1, at_threads, THREAD_BYTES).ljust(HEADER_BYTES - len(header), b"\0")
    with open(stem + ".kPrf2", "wb") as data_set:
        data_set.write(header + lookup + functions + threads)


if __name__ == "__main__":
    main()
