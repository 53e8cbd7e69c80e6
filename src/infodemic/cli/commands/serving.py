"""The scoring service."""

from infodemic.app import serving
from infodemic.app.web.address import LOOPBACK
from infodemic.cli.parameters import Device, Host, Model, Port, Token


def serve(
    model: Model,
    port: Port = serving.SERVE_PORT,
    host: Host = LOOPBACK,
    token: Token = None,
    device: Device = "auto",
) -> None:
    """Score posts over HTTP."""
    serving.serve(model, port, host=host, token=token, device=device)
