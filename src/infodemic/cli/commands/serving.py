"""The scoring service."""

from infodemic.cli.parameters import Device, Host, Model, Port, Token
from infodemic.web.address import LOOPBACK
from infodemic.workflows import serving


def serve(
    model: Model,
    port: Port = serving.SERVE_PORT,
    host: Host = LOOPBACK,
    token: Token = None,
    device: Device = "auto",
) -> None:
    """Score posts over HTTP."""
    serving.serve(model, port, host=host, token=token, device=device)
