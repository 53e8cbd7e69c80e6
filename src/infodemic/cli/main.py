"""The entry point: notes go to standard error, and a user's mistake is one message and exit code 2."""

import atexit
import gc
import logging
import signal
import sys

from infodemic.cli.commands import app
from infodemic.cli.display import printable
from infodemic.errors import InfodemicError
from infodemic.launch import is_first_process


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # sys.stderr is looked up each time, since a live progress bar puts its own in place.
        print(printable(record.getMessage()), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    # Importing torch makes millions of lasting objects. Searching them for garbage, then and at exit, takes seconds.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that drafts are cleared away
    logger, notes = logging.getLogger("infodemic"), _Notes()
    logger.setLevel(logging.INFO if is_first_process() else logging.ERROR)
    logger.addHandler(notes)
    try:
        app(arguments, prog_name="infodemic")
    except InfodemicError as error:
        logger.error("Error: %s", error)
        sys.exit(2)
    except OSError as error:
        logger.error("Error: %s. Check the path, its permissions and the free disk space.", error)
        sys.exit(2)
    except MemoryError:
        logger.error("Error: there is not enough memory. Split the file, or choose a smaller encoder.")
        sys.exit(2)
    finally:
        logger.removeHandler(notes)
