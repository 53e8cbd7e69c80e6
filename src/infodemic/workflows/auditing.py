"""`audit`."""

from typing import Any

from infodemic.auditing import run_checks
from infodemic.auditing.findings import Audited, Finding
from infodemic.io.options import ReadOptions
from infodemic.io.reader import Input, Reader


def audit(*files: Input, **read_options: Any) -> list[Finding]:
    """Say what would make a result on these files misleading. Labels are checked where a file has them."""
    reader = Reader(ReadOptions.parse(read_options, "audit"), several=True)
    read = [reader.read(file, "audited") for file in files]
    reader.check_options()
    return run_checks([Audited.of(posts, posts.origin) for posts in read])
