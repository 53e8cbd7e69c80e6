"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A run folder, or its model/.")]
File = Annotated[str, typer.Argument(metavar="FILE", help="A file, or a corpus such as constraint:test.")]
RunOut = Annotated[Path, typer.Option("--out", metavar="DIR", help="The run folder to write.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML file of settings. Options win over it.")]
Budget = Annotated[int | None, typer.Option(metavar="N", help="Flag the N highest posts, whatever the threshold.")]
Device = Annotated[str, typer.Option(help="Where to run: auto, cpu, cuda or mps.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Port = Annotated[int, typer.Option(metavar="N", help="The port to listen on; 0 takes a free one.")]
Host = Annotated[str, typer.Option(help="The address to listen on. Any but loopback needs a token.")]
Token = Annotated[str | None, typer.Option(help="What clients must send. Better set as INFODEMIC_TOKEN.")]
DataDir = Annotated[Path | None, typer.Option(help="The folder that holds the public corpora.")]
Engine = Annotated[str, typer.Option(help="local, or ray to share out the work among processes.")]
RayAddress = Annotated[str | None, typer.Option(help="The Ray cluster to join. Default: start one here.")]
Workers = Annotated[int | None, typer.Option(metavar="N", help="On Ray. Default: one for each core or GPU.")]
