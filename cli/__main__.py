"""`python -m nestpass.cli` is `nestpass-opt`."""

from . import main

if __name__ == "__main__":
    main()
