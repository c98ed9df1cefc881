"""manual.py PAGE...: runs the commands of each `console` block, and looks for the lines shown under them.

A line with … stands for omitted output. Links between the pages must lead somewhere.
"""
import os
import re
import subprocess
import sys


def anchors(path: str) -> set[str]:
    with open(path, encoding='utf-8') as file:
        headings = re.findall(r'^#+ (.*)', file.read(), re.MULTILINE)
    return {re.sub(r'[^\w -]', '', heading.lower()).replace(' ', '-') for heading in headings}


failures = []
commands = 0
for page in sys.argv[1:]:
    text = open(page, encoding='utf-8').read()
    for link, anchor in re.findall(r'\]\((?!\w+:)([^)#]*)#?([^)]*)\)', text):
        target = os.path.join(os.path.dirname(page), link) if link else page
        if not os.path.exists(target) or (anchor and anchor not in anchors(target)):
            failures.append(f'{page}: {link}#{anchor} does not exist')
    for block in re.findall(r'^```console\n(.*?)^```', text, re.MULTILINE | re.DOTALL):
        for example in re.split(r'^\$ ', block.replace('\\\n', ''), flags=re.MULTILINE)[1:]:
            command, *shown = example.splitlines()
            run = subprocess.run(['bash', '-c', command], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                 stderr=subprocess.STDOUT, encoding='utf-8', errors='replace', check=False)
            missing = [line for line in shown if '…' not in line and line.strip() not in run.stdout]
            if missing or (run.returncode and not shown):
                failures.append(f'{page}: {command}\ngave status {run.returncode} and\n{run.stdout}without {missing}')
            commands += 1
assert commands and not failures, '\n'.join(failures)
