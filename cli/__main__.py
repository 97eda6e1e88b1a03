"""`python -m nestpass.cli` is `nestpass-opt`."""

from . import main as run

if __name__ == "__main__":
    run()
