"""`serve`, which runs until it is interrupted."""

from infodemic.app.web.address import LOOPBACK, Address
from infodemic.detect.detector import Detector
from infodemic.workflows.scoring import PathLike, load

SERVE_PORT = 8000


def serve(
    model: Detector | PathLike,
    port: int = SERVE_PORT,
    *,
    host: str = LOOPBACK,
    token: str | None = None,
    device: str = "auto",
) -> None:
    """Answer `POST /score` over HTTP. A host other than loopback needs a token."""
    address = Address.checked(host, port, token)
    with address.bind() as listener:
        detector = model if isinstance(model, Detector) else load(model, device)
        from infodemic.app.service.app import scoring_app
        from infodemic.app.web.server import run

        app = scoring_app(detector, address.token)
        listener.listen()
        print(f"Scoring at {address.url(listener)}score (Ctrl-C stops it)", flush=True)
        run(app, listener)
