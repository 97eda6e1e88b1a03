"""Whether other machines may open a folder too, as they can on a network file system."""

from __future__ import annotations

import os
import re

_MOUNTS = "/proc/self/mounts"
_NETWORKED = re.compile(
    r"nfs\d?|cifs|smb.*|9p|afs|ceph|gfs2|ocfs2|lustre|gpfs|beegfs|panfs|wekafs|virtiofs|vboxsf"
    r"|fuse\..*"
)


def is_networked(folder: str) -> bool:
    """Whether a folder is on a network file system. Only on Linux can we tell.

    A file system in user space counts as one, as most of those are remote.
    """
    try:
        with open(_MOUNTS, "rb") as file:
            rows = [line.split() for line in file]
    except OSError:
        return False
    inside, longest, kind = os.path.join(os.path.realpath(folder), ""), 0, ""
    for _, escaped, its_kind, *_ in rows:
        point = os.fsdecode(re.sub(rb"\\([0-7]{3})", lambda x: bytes([int(x[1], 8)]), escaped))
        if len(point) >= longest and inside.startswith(os.path.join(point, "")):
            longest, kind = len(point), its_kind.decode()
    return _NETWORKED.fullmatch(kind) is not None
