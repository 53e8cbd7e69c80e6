"""`audit`."""

from typing import Unpack

from infodemic.auditing import run_checks
from infodemic.auditing.findings import Audited, Finding
from infodemic.io.options import ReadKeywords, ReadOptions
from infodemic.io.reader import Input, Reader


def audit(*files: Input, **read_options: Unpack[ReadKeywords]) -> list[Finding]:
    """Say what would make a result on these files misleading. Labels are checked where a file has them."""
    reader = Reader(ReadOptions.parse(read_options, "audit"), several=True)
    read = [reader.read(file, "audited") for file in files]
    reader.check_options()
    return run_checks([Audited.of(posts, posts.origin) for posts in read])
