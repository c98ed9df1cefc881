"""Writes perf.data files, as tools/perf/Documentation/perf.data-file-format.txt and <linux/perf_event.h> describe."""
import struct
import subprocess
from dataclasses import dataclass, field
from typing import Optional, Sequence

IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD = (1 << bit for bit in range(9))
RAW, BRANCH_STACK, REGS_USER, STACK_USER, IDENTIFIER = (1 << bit for bit in (10, 11, 12, 13, 16))
PLAIN = IP | TID | TIME | PERIOD
KERNEL, USER = 1, 2
IN_KERNEL, IN_USER = 2**64 - 128, 2**64 - 512
NOBODY = 2**32 - 1


@dataclass
class Event:
    name: str = 'cpu-clock'
    fields: int = PLAIN | CALLCHAIN
    period: int = 1_000_000
    read_format: int = 0
    branch_type: int = 0
    register_mask: int = 0


@dataclass
class Recording:
    """Each method adds a record, by default one tick after the newest."""
    order: str = '<'
    machine: str = 'x86_64'
    events: list[Event] = field(default_factory=lambda: [Event()])
    build_ids: dict[str, str] = field(default_factory=dict)
    records: list[bytes] = field(default_factory=list)
    clock: int = 1000
    is_folder: bool = False

    def pack(self, layout: str, *values: int) -> bytes:
        return struct.pack(self.order + layout, *values)

    def words(self, *values: int) -> bytes:
        return self.pack(f'{len(values)}Q', *values)

    def record(self, kind: int, body: bytes, misc: int = 0) -> bytes:
        return self.pack('IHH', kind, misc, 8 + len(body)) + body

    def tick(self, time: Optional[int]) -> int:
        self.clock += 1
        return time or self.clock

    def add(self, kind: int, body: bytes, misc: int = USER, time: Optional[int] = None) -> None:
        fields = self.events[0].fields
        stamp = self.words(0, self.tick(time), *(100 for bit in (ID, CPU, IDENTIFIER) if fields & bit))
        self.records.append(self.record(kind, body + stamp, misc))

    def end_round(self) -> None:
        self.records.append(self.record(68, b''))

    def name(self, pid: int, tid: int, name: str, by_exec: bool = False) -> None:
        self.add(3, self.pack('II', pid, tid) + padded(name), by_exec << 13)

    def fork(self, pid: int, tid: int, parent: int) -> None:
        self.add(7, self.pack('IIIIQ', pid, parent, tid, parent, 0), 0)

    def map(self, pid: int, start: int, size: int, offset: int, path: str, time: Optional[int] = None) -> None:
        place = self.pack('IIQQQ', pid, pid, start, size, offset)
        if pid == NOBODY:
            self.add(1, place + padded(path), KERNEL)
        else:
            self.add(10, place + bytes(24) + self.pack('II', 5, 2) + padded(path), USER, time)

    def sample(self, pid: int, chain: Sequence[int], count: int = 1, *, tid: int = 0, event: int = 0, period: int = 0,
               time: Optional[int] = None, counters: Sequence[int] = (), rest: bytes = b'') -> None:
        """`chain` is innermost first. `rest` is the fields that follow it in the record."""
        chain = chain if chain[0] == IN_KERNEL else [IN_USER, *chain]
        fields = self.events[event].fields
        for _ in range(count):
            parts = [(IDENTIFIER, self.words(100 + event)), (IP, self.words(chain[1])),
                     (TID, self.pack('II', pid, tid or pid)), (TIME, self.words(self.tick(time))), (ADDR, bytes(8)),
                     (ID, self.words(100 + event)), (CPU, bytes(8)),
                     (PERIOD, self.words(period or self.events[event].period)), (READ, self.words(*counters)),
                     (CALLCHAIN, self.words(len(chain), *chain))]
            body = b''.join(part for bit, part in parts if fields & bit) + rest
            self.records.append(self.record(9, body, KERNEL if chain[0] == IN_KERNEL else USER))

    def user_state(self, registers: Sequence[int], stack: bytes, room: int) -> bytes:
        copy = self.words(room) + stack[:room].ljust(room, b'\0') + self.words(min(len(stack), room)) if room else b''
        return self.words(2, *registers) + copy

    def attribute(self, event: Event) -> bytes:
        sample_id_all = 1 << (18 if self.order == '<' else 63 - 18)
        head = self.pack('II', 1, 96) + self.words(0, event.period, event.fields, event.read_format, sample_id_all)
        return head + bytes(24) + self.words(event.branch_type, event.register_mask, 0)

    def text(self, text: str) -> bytes:
        return self.pack('I', len(padded(text))) + padded(text)

    def features(self) -> dict[int, bytes]:
        command = 'perf record -g ./app'.split()
        names = [self.attribute(event) + self.pack('I', 1) + self.text(event.name) + self.words(100 + index)
                 for index, event in enumerate(self.events)]
        return {3: self.text('example'), 4: self.text('6.1.0'), 6: self.text(self.machine),
                11: self.pack('I', len(command)) + b''.join(map(self.text, command)),
                12: self.pack('II', len(names), 96) + b''.join(names),
                **({24: self.words(1)} if self.is_folder else {})}

    def build_id_records(self) -> bytes:
        return b''.join(self.record(67, self.pack('I', NOBODY) + bytes.fromhex(digits).ljust(24, b'\0') + padded(path),
                                    KERNEL if path.startswith('[kernel') else USER)
                        for path, digits in self.build_ids.items())

    def compress(self) -> None:
        """As `perf record -z` does: one stream, cut into records wherever a buffer happens to be full."""
        data = subprocess.run(['zstd', '-qc'], input=b''.join(self.records), stdout=subprocess.PIPE, check=True).stdout
        self.records = [self.record(81, data[start:start + 100]) for start in range(0, len(data), 100)]

    def write_thread_files(self, compressed: bool) -> None:
        """As `perf record --threads` does. The samples come first, before the mappings that they need."""
        samples = [record for record in self.records if record.startswith(self.pack('I', 9))]
        others = [record for record in self.records if record not in samples]
        for number, records in enumerate([samples[::2], samples[1::2], others[:0], others]):
            self.records = records
            if compressed:
                self.compress()
            with open(f'data.{number}', 'wb') as file:
                file.write(b''.join(self.records))
        self.records, self.is_folder = [self.record(82, b'')], True

    def as_pipe(self) -> bytes:
        head = [self.record(64, self.attribute(event) + self.words(100 + i)) for i, event in enumerate(self.events)]
        head += [self.record(80, self.words(number) + body) for number, body in self.features().items()]
        return self.words(MAGIC, 16) + b''.join(head) + self.build_id_records() + b''.join(self.records)

    def as_file(self) -> bytes:
        ids = self.words(*range(100, 100 + len(self.events)))
        table = b''.join(self.attribute(event) + self.words(104 + 8 * i, 8) for i, event in enumerate(self.events))
        data, features = b''.join(self.records), {2: self.build_id_records(), **self.features()}
        data_start = 104 + len(ids) + len(table)
        head = self.words(MAGIC, 104, 96 + 16, 104 + len(ids), len(table), data_start, len(data), 0, 0,
                          sum(1 << number for number in features), 0, 0, 0)
        sections, start = b'', data_start + len(data) + 16 * len(features)
        for body in features.values():
            sections += self.words(start, len(body))
            start += len(body)
        return head + ids + table + data + sections + b''.join(features.values())


MAGIC = int.from_bytes(b'PERFILE2', 'little')


def padded(text: str) -> bytes:
    return text.encode() + bytes(8 - len(text.encode()) % 8)
