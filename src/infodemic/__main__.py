"""The command's entry point."""

import sys


def start() -> None:
    try:
        from infodemic.cli.main import main

        main()
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    start()
