"""Made-up screenshots and memes, and copies such as platforms and people make of them."""

import io
import textwrap

import numpy as np
from PIL import Image, ImageDraw, ImageFont


def scene(seed: int, size: tuple[int, int] = (480, 360)) -> Image.Image:
    """Something like a photo, with no words: patches of colour, at a few scales."""
    rng = np.random.default_rng(seed)
    layers = [
        np.asarray(Image.fromarray(rng.integers(0, 256, (side, side, 3), np.uint8)).resize(size), float)
        for side in (4, 9, 20)
    ]
    return Image.fromarray(np.average(layers, axis=0, weights=(3, 2, 1)).astype(np.uint8))


def screenshot(text: str, width: int = 480) -> Image.Image:
    """Every one has the same layout, as those of one app do."""
    image = Image.new("RGB", (width, 200), "white")
    draw = ImageDraw.Draw(image)
    draw.ellipse((14, 14, 54, 54), "steelblue")
    draw.text((16, 70), textwrap.fill(text, width // 14), "black", ImageFont.load_default(24), spacing=8)
    return image


def captioned(image: Image.Image, caption: str, share: float = 0.06) -> Image.Image:
    """White words at the foot, in letters that are `share` of the picture's width high."""
    image, size = image.copy(), max(12, round(share * image.width))
    ImageDraw.Draw(image).multiline_text(
        (image.width / 2, image.height - size / 2),
        textwrap.fill(caption, round(1.6 / share)),
        "white",
        ImageFont.load_default(size),
        anchor="md",
        align="center",
        stroke_width=2,
        stroke_fill="black",
    )
    return image


def saved(image: Image.Image, scale: float = 1.0, quality: int | None = None, kind: str = "JPEG") -> bytes:
    """A PNG, unless a quality is given."""
    image, content = image.resize((round(image.width * scale), round(image.height * scale))), io.BytesIO()
    image.save(content, kind if quality else "PNG", quality=quality)
    return content.getvalue()
