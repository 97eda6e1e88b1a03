"""`python -m nestpass.cli.reduce` is `nestpass-reduce`."""

from . import main

if __name__ == "__main__":
    main()
