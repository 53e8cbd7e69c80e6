"""The entry point: notes go to standard error, and a user's mistake is one message and exit code 2."""

import atexit
import gc
import io
import logging
import signal
import sys
from collections.abc import Callable

import typer

from infodemic.cli.commands import program
from infodemic.cli.display import printable
from infodemic.cli.options import refuse_repeats
from infodemic.encoders.devices import is_out_of_memory
from infodemic.errors import InfodemicError
from infodemic.garbage import seldom_collected
from infodemic.launch import is_first_process
from infodemic.progress import Bar


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        Bar.write(printable(record.getMessage()), file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    run(lambda: program(*arguments[:1]), "infodemic", arguments)


@seldom_collected()
def run(make: Callable[[], typer.Typer], name: str, arguments: list[str]) -> None:
    """Print notes as they come, and end a user's mistake with one message and the exit code 2."""
    # Importing torch makes millions of lasting objects. Searching them for garbage at exit takes seconds.
    atexit.register(gc.freeze)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that drafts are cleared away
    for stream in (sys.stdout, sys.stderr):
        # On Windows, a redirected one starts in a code page that few posts fit.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    logger, notes = logging.getLogger("infodemic"), _Notes()
    logger.setLevel(logging.INFO if is_first_process() else logging.ERROR)
    logger.addHandler(notes)
    try:
        command = typer.main.get_command(make())
        refuse_repeats(command, arguments)
        command(arguments, prog_name=name)
    except InfodemicError as error:
        logger.error("Error: %s", error.for_command_line)
        sys.exit(2)
    except OSError as error:
        logger.error("Error: %s. Check the path, its permissions and the free disk space.", error)
        sys.exit(2)
    except Exception as error:
        if not is_out_of_memory(error):
            raise
        logger.error(
            "Error: there is not enough memory. Lower --batch-size or --max-tokens if you are fine-tuning, "
            "use --device cpu if this was a GPU, split the file, or choose a smaller encoder."
        )
        sys.exit(2)
    finally:
        logger.removeHandler(notes)
