"""Stands in for a `*-opt` tool. It prints a tidy module as it is, unless a pass meets `bad`.

Each call adds a line to the file `calls` beside it: its process id, then the functions it read.
"""

import os
import re
import signal
import sys
import time
from pathlib import Path

PASSES = ["idle", "crash", "hang", "garble", "starve", "refuse", "remark", "chat", "count", "peek"]
PASSES += ["cse", "vary", "mark", "setting", "embed"]


def main(words):
    if {"--help", "--help-hidden"} & set(words):
        rows = "".join(f"      --{name}  - The pass {name}.\n" for name in PASSES)
        print(f"OPTIONS:\n  --pass-pipeline=<string>\n  Compiler passes\n    Passes:\n{rows}  --z")
        return
    passes = [x for word in words for x in re.split(r"[-=(),]", word) if x in PASSES]
    if "--dump-pass-pipeline" in words:
        given = [x.partition("=")[2] for x in words if x.startswith("--pass-pipeline=")]
        pipeline = given[0][:-1] if given else f"builtin.module({passes[0]}"
        print(f"Pass Manager with 1 passes:\n{pipeline}\n)", file=sys.stderr)
        return
    name = "<stdin>" if words[0] == "-" else words[0]
    with open(0 if words[0] == "-" else words[0]) as file:
        text = file.read()
    bodies = re.findall(r"func\.func @(\w+)", text)
    with open(os.path.join(os.path.dirname(__file__), "calls"), "a") as log:
        print(os.getpid(), *bodies, file=log)
    for each in passes:
        text = run_pass(each, text, name, bodies)
    if "--mlir-pass-statistics" in words:
        rule = f"==={'-' * 73}===\n"
        counts = f"'func.func' Pipeline\n  Counter\n    (S) {len(bodies)} bodies - Seen\n\n"
        sys.stderr.write(f"{rule}   ... Pass statistics report ...\n{rule}{counts}")
    text = re.sub(r"\n+", "\n", text.partition("{-#")[0]).lstrip("\n") + "\n"
    output = words[words.index("-o") + 1] if "-o" in words else "-"
    with open(1 if output == "-" else output, "w") as file:
        file.write(text)


def run_pass(name, text, file, bodies):
    places = [text.count("\n", 0, found.start()) + 1 for found in re.finditer("bad", text)]
    if name == "starve" and len(bodies) > 10:
        os.kill(os.getpid(), signal.SIGKILL)
    if name == "chat":
        print(len(bodies), "functions", flush=True)
    if name == "peek":
        return text.replace("bad", f"one_of_{len(bodies)}")
    if name == "mark":
        return text.replace("{\n    x.bad", "attributes {marked} {\n    x.bad")
    if name == "setting":
        value = os.environ.get("FAKE_SETTING", "unset")
        return text.replace("bad", Path(value).read_text() if os.path.isfile(value) else value)
    if name == "embed":
        return re.sub(r'path = "(.*?)"', lambda found: Path(found[1]).read_text(), text)
    if name == "vary":
        return text.replace("bad", f"run_{os.getpid()}")
    for line in places:
        if name == "crash":
            print("Stack dump: the pass fell over", file=sys.stderr, flush=True)
            os.kill(os.getpid(), signal.SIGSEGV)
        elif name == "hang":
            time.sleep(100)
        elif name == "garble":
            print("lorem ipsum")
            sys.exit(0)
        elif name in ("refuse", "remark"):
            severity = "error" if name == "refuse" else "remark"
            print(f"{file}:{line}:5: {severity}: this is bad\nsome line\n    ^", file=sys.stderr)
    if name == "refuse" and places:
        sys.exit(1)
    return text


main(sys.argv[1:])
