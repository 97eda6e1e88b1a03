"""List the tests that every one of some pytest runs has skipped, from their JUnit reports."""

from __future__ import annotations

import sys
from xml.etree import ElementTree


def main(reports: list[str]) -> int:
    skipped: dict[str, str] = {}
    ran: set[str] = set()
    for report in reports:
        for case in ElementTree.parse(report).iter("testcase"):
            name, skip = f"{case.get('classname')}::{case.get('name')}", case.find("skipped")
            if skip is None or skip.get("type") == "pytest.xfail":
                ran.add(name)
            elif case.get("classname"):
                skipped[name] = skip.get("message", "")
            else:  # a whole file, which counts as run if any of its tests was
                skipped[f"{case.get('name')}::"] = skip.text or ""
    ran |= {name.partition("::")[0] + "::" for name in ran}
    never = sorted(skipped.keys() - ran)
    for name in never:
        print(f"{name}: {skipped[name]}")
    print(f"{len(never)} tests are skipped on every build")
    return 1 if never else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
