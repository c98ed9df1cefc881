"""perf_agrees.py RECORDING: each symbol has as many samples of its own in `hotsym top` as in `perf report`."""
import json
import re
import subprocess
import sys
from collections import Counter
from typing import Optional

Key = tuple[str, Optional[str]]


def key(module: str, symbol: Optional[str]) -> Key:
    """perf 6.1 misnames PLT stubs and stretches _init over the PLT's header, so both count as unknown addresses."""
    return module, None if not symbol or re.search('^0x|^0{8}|@plt$|^_init$', symbol) else symbol.split('@')[0]


def output(command: str) -> str:
    return subprocess.run([*command.split(), sys.argv[1]], stdout=subprocess.PIPE, text=True, check=True).stdout


want: Counter[Key] = Counter()
for line in output('perf report --stdio -q --no-children -g none --max-stack 1 --no-inline --no-demangle '
                   '-s dso,sym -F sample,dso,sym -t | -i').splitlines():
    if line.strip():
        count, module, symbol = (field.strip() for field in line.split('|'))
        want[key(module, symbol[len('[.] '):])] += int(count)

got: Counter[Key] = Counter()
for row in json.loads(output('hotsym top --metric samples --no-inlines --format json'))['rows']:
    module = row['module'].replace('unmapped memory', '[unknown]')
    keys = [key(module, name) for name in [row['symbol'], *row['aliases']]]
    if module == '[vdso]' and all(name is None for place, name in want if place == module):
        keys = [(module, None)]  # perf names nothing there without its cache
    got[next((candidate for candidate in keys if candidate in want), keys[0])] += row['self']

assert sum(want.values()) > 50, want
assert +got == want, f'only hotsym: {got - want}\nonly perf: {want - got}'
