"""What the user's code depends on, found by observing it.

Workers, the choice of executor and the cache all ask `UserCode` (`description.py`). It takes a
`Snapshot` of the values that the code can reach, keeps a `Watch` on them for writes, and records
what the code reads outside the process (`inputs.py`).
"""
