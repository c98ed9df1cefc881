"""perf_scenes.py SCENE [pipe] [zstd] [big] [threads]: a perf.data file of tests/data/perf/app with chosen samples."""
import random
import struct
import sys
from itertools import takewhile

from perf_file import (ADDR, BRANCH_STACK, CALLCHAIN, CPU, ID, IDENTIFIER, IN_KERNEL, IN_USER, NOBODY, PERIOD, PLAIN,
                       RAW, READ, REGS_USER, STACK_USER, USER, Event, Recording)

BASE = 0x55d0c0de0000
IN_PARSE, IN_NEXT_TOKEN, IN_DRAW = BASE + 0x2204, BASE + 0x2300, BASE + 0x2400
TO_START, TO_MAIN, TO_END_OF_MAIN, TO_PARSE = BASE + 0x2005, BASE + 0x2109, BASE + 0x210e, BASE + 0x220d
PARSE = [IN_PARSE, TO_MAIN, TO_START]
NEXT_TOKEN = [IN_NEXT_TOKEN, TO_PARSE, TO_MAIN, TO_START]
DRAW = [IN_DRAW, TO_END_OF_MAIN, TO_START]


def start(out: Recording, *events: Event) -> None:
    out.events = list(events) or out.events
    out.build_ids['/opt/demo/app'] = '00112233445566778899aabbccddeeff00112233'
    out.name(41, 41, 'app', by_exec=True)
    out.map(41, BASE + 0x2000, 0x1000, 0x1000, '/opt/demo/app')


def chains(out: Recording) -> None:
    start(out)
    out.fork(41, 42, 41)
    out.name(41, 42, 'render 1')
    for _ in range(10):
        out.sample(41, NEXT_TOKEN, 3)
        out.sample(41, PARSE)
        out.sample(41, DRAW, 2, tid=42)
        out.end_round()


def flat(out: Recording) -> None:
    start(out, Event('cycles:u', PLAIN & ~PERIOD | ADDR | CPU, period=7))
    out.sample(41, PARSE, 3)


def frameless(out: Recording) -> None:
    start(out)
    out.sample(41, [IN_DRAW], 300)
    out.sample(41, [IN_PARSE, 0x1234], 300)
    out.sample(41, PARSE, 500)


def deep(out: Recording) -> None:
    """Chains with outer parts in common, some with a 0 or a stray mark. Their folded stacks go to standard error."""
    start(out)
    names, rng = {TO_MAIN: 'main', TO_PARSE: 'parse'}, random.Random(1)
    callers = [TO_MAIN]
    for _ in range(5000):
        callers = rng.choices([TO_MAIN, TO_PARSE, 0, 2**64 - 1], [40, 40, 2, 1], k=rng.randrange(12)) + \
            callers[rng.randrange(12):][-40:]
        out.sample(41, [IN_DRAW, *callers])
        frames = [names[address] for address in takewhile(lambda address: address < 2**63, callers) if address]
        print(';'.join(reversed(['draw', *frames])), 1, file=sys.stderr)


def remapped(out: Recording) -> None:
    """The same chain before and after its page is mapped anew; the later samples are written a round too early."""
    start(out)
    out.sample(41, [IN_NEXT_TOKEN, TO_START], 5, time=3000)
    out.end_round()
    out.sample(41, [IN_NEXT_TOKEN, TO_START], 2, time=1500)
    out.map(41, IN_NEXT_TOKEN, 0x100, 0x1400, '/opt/demo/app', time=2000)
    out.end_round()
    out.sample(41, PARSE, time=4000)


def forked(out: Recording) -> None:
    start(out)
    out.fork(50, 50, 41)
    out.sample(50, DRAW, 2)
    out.name(50, 50, 'other', by_exec=True)
    out.map(50, 0x400000, 0x1000, 0, '/opt/demo/other')
    out.sample(50, [IN_DRAW], 3)
    out.sample(41, PARSE, 4)
    out.fork(50, 50, 41)
    out.name(50, 50, 'again')
    out.sample(50, DRAW)


def two_events(out: Recording, first: Event, second: Event) -> None:
    start(out, first, second)
    out.sample(41, DRAW, 2, event=1, period=7)
    out.sample(41, PARSE, period=100)
    out.sample(41, DRAW, period=300)


def events(out: Recording) -> None:
    two_events(out, Event('cycles:u', PLAIN | CALLCHAIN | IDENTIFIER), Event('page-faults', PLAIN | IDENTIFIER | ADDR))


def hybrid(out: Recording) -> None:
    two_events(out, Event('cpu_atom/cycles/P', PLAIN | ID), Event('cpu_core/cycles/P', PLAIN | ID))


def group(out: Recording) -> None:
    start(out, *(Event(name, PLAIN | ID | READ, read_format=4 | 8) for name in ('cycles', 'instructions')))
    out.sample(41, PARSE, counters=[2, 1000, 100, 40, 101])
    out.sample(41, DRAW, counters=[2, 1500, 100, 900, 101])


def lost(out: Recording) -> None:
    chains(out)
    out.add(2, out.words(100, 17))


def traced(out: Recording) -> None:
    start(out)
    out.records.append(out.record(70, out.pack('II', 1, 0)))


def kernel(out: Recording) -> None:
    """The kernel of tests/data/perf/kallsyms."""
    text, module = 0xffffffff9a000000, 0xffffffffc0100000
    start(out)
    out.map(NOBODY, text, 0x4000, text, '[kernel.kallsyms]_text')
    out.map(NOBODY, module, 0x1000, 0, '/lib/modules/6.1.0/kernel/dm-crypt.ko')
    out.add(17, out.pack('QIHH', module + 0x8000, 0x40, 1, 0) + b'bpf_prog_filter\0', USER)
    out.sample(41, [IN_KERNEL, text + 0x2010, text + 0x2000, IN_USER, *DRAW], 4)
    out.sample(41, [IN_KERNEL, module + 0x10, IN_USER, *DRAW], 2)
    out.sample(41, [IN_KERNEL, module + 0x8010, IN_USER, *DRAW])


def cached_kernel(out: Recording) -> None:
    kernel(out)
    out.build_ids['[kernel.kallsyms]'] = 'ab' * 20
    del out.records[-3:]


def rebooted(out: Recording) -> None:
    """A sample in the running kernel's `schedule`, from a boot that put the kernel 16 MiB lower."""
    with open('/sys/kernel/notes', 'rb') as notes, open('/proc/kallsyms') as listing:
        out.build_ids['[kernel.kallsyms]'] = notes.read().split(b'\x03\0\0\0GNU\0')[1][:20].hex()
        moved = {line.split()[2]: int(line.split()[0], 16) - 0x1000000 for line in listing}
    out.map(NOBODY, moved['_text'], moved['_etext'] - moved['_text'], moved['_text'], '[kernel.kallsyms]_text')
    out.sample(41, [IN_KERNEL, moved['schedule']])


def jit(out: Recording) -> None:
    start(out)
    out.map(41, 0x7f0000000000, 0x10000, 0, '//anon')
    out.sample(41, [0x7f0000000010], 3)
    out.sample(41, [IN_DRAW, 0x7f0000000120], 2)
    out.sample(41, [0x7f0000009000])


def branches(out: Recording) -> None:
    start(out, Event('cycles', PLAIN | CALLCHAIN | RAW | BRANCH_STACK, branch_type=1 << 11 | 1 << 17))
    calls = [(TO_PARSE - 5, BASE + 0x2300), (TO_MAIN - 5, BASE + 0x2200), (TO_START - 5, BASE + 0x2100)]
    stack = out.words(len(calls), 0, *(word for call in calls for word in (*call, 0)))
    out.sample(41, [IN_NEXT_TOKEN, 0x1234], 6, rest=out.pack('II', 4, 0) + stack)


def dwarf(out: Recording) -> None:
    start(out, Event(fields=PLAIN | REGS_USER | STACK_USER, register_mask=7 << 6))
    top = 0x7ffc00000000
    stack = out.words(TO_PARSE, *[0] * 8, 0xdead, TO_MAIN, 0, 0, 0, TO_START)
    out.sample(41, [IN_NEXT_TOKEN], 5, rest=out.user_state([top + 72, top, IN_NEXT_TOKEN], stack, 128))
    out.sample(41, [BASE + 0x2200], 2, rest=out.user_state([0xdead, top + 80, BASE + 0x2200], stack[80:], 128))
    out.sample(41, [IN_NEXT_TOKEN], rest=out.user_state([top + 72, top, IN_NEXT_TOKEN], stack, 32))


def aarch64(out: Recording, copies_stack: bool = True) -> None:
    """On standard input, what tests/data/perf/snapshot.c wrote: x0 to x30, sp, pc, and the stack."""
    snapshot = sys.stdin.buffer.read()
    registers, stack = struct.unpack_from('<33Q', snapshot), snapshot[33 * 8:]
    chain, frame = [registers[32]], registers[29]
    while 0 <= frame - registers[31] <= len(stack) - 16:
        frame, caller = struct.unpack_from('<QQ', stack, frame - registers[31])
        chain.append(caller)
    out.machine = 'aarch64'
    out.events = [Event(fields=PLAIN | REGS_USER | STACK_USER, register_mask=2**33 - 1) if copies_stack else
                  Event(fields=PLAIN | REGS_USER | CALLCHAIN, register_mask=1 << 30)]
    out.map(41, 0x400000, 0x100000, 0, '/opt/demo/snapshot')
    state = out.user_state(registers, stack, 8192) if copies_stack else out.user_state(registers[30:31], b'', 0)
    out.sample(41, chain, rest=state)


def aarch64_frame_pointers(out: Recording) -> None:
    aarch64(out, copies_stack=False)


if __name__ == '__main__':
    recording = Recording('>' if 'big' in sys.argv else '<')
    globals()[sys.argv[1]](recording)
    if 'threads' in sys.argv:
        recording.write_thread_files('zstd' in sys.argv)
    elif 'zstd' in sys.argv:
        recording.compress()
    sys.stdout.buffer.write(recording.as_pipe() if 'pipe' in sys.argv else recording.as_file())
