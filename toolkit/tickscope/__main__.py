"""`python -m tickscope` is the `tickscope` command."""

from tickscope.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
