"""`audit`."""

from typing import Unpack

from infodemic.garbage import seldom_collected
from infodemic.quality.auditing import run_checks
from infodemic.quality.auditing.findings import Audited, Finding
from infodemic.sources.options import ReadKeywords, ReadOptions
from infodemic.sources.reader import Input, Reader


@seldom_collected()
def audit(*files: Input, **read_options: Unpack[ReadKeywords]) -> list[Finding]:
    """Say what would make a result on these files misleading. Labels are checked where a file has them."""
    reader = Reader(ReadOptions.parse(read_options, "audit"), several=True)
    read = [reader.read(file, "audited") for file in files]
    reader.check_options()
    return run_checks([Audited.of(posts, posts.origin) for posts in read])
