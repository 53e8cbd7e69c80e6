"""From an image's bytes to its words, its perceptual hash and its thumbnail. It needs the extra `images`."""

import io
import math
import warnings
from dataclasses import dataclass
from functools import cache
from importlib import metadata, resources, util
from typing import TYPE_CHECKING, Any

import numpy as np

from infodemic.records.limits import MAX_IMAGE_PIXELS
from infodemic.sources.images.finding import DAMAGED, HUGE, UnreadImage

if TYPE_CHECKING:
    from PIL.Image import Image

HASH_SIDE = 16
"""pHash keeps this many frequencies each way, for 256 bits. With its usual 64, screenshots of any text look alike."""
THUMBNAIL_SIDE = 320
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "BMP", "TIFF", "AVIF")
"""Pillow knows many more, and for some it would start another program."""
_MOST_PIXELS, _LONGEST_SIDE = 2_500_000, 8000
"""About a phone's screen. RapidOCR's own limit, of 2,000 on a side, makes a long screenshot illegible."""
_LEAST_LEGIBLE = 8
"""Pixels on the shorter side. Set by eye."""
_ENLARGED_SIDE, _MOST_OBLONG = 736, 4
"""RapidOCR enlarges the shorter side to this. A thin strip would become enormous, so it is given margins first."""
_LEAST_CONTRAST = 2.0
"""The standard deviation of the grey levels. A flatter picture's hash is noise. Set by eye."""
_LEAST_CONFIDENCE = 0.8
"""In a line. Drawn lines of Hebrew, Devanagari, Thai and Bengali came out as nonsense at 0.54 to 0.65, which RapidOCR
would keep, and those in the scripts that it knows had 0.96 or more."""
_MODELS = {"Det": "PP-OCRv6_det_small.onnx", "Rec": "PP-OCRv6_rec_small.onnx"}
"""They come in RapidOCR's package. Unless it is given their paths, it downloads any that it finds changed."""


@dataclass(frozen=True)
class Picture:
    words: str
    hash: bytes
    """Empty for a picture of one colour."""
    thumbnail: bytes
    """A JPEG, without the original's metadata."""


def is_installed() -> bool:
    return all(map(util.find_spec, ("rapidocr", "imagehash")))


def reader_name() -> str:
    """What a cached reading was made by. Raise the number with any change here that alters one."""
    return f"pictures 3, rapidocr {metadata.version('rapidocr')}"


def read_picture(content: bytes) -> Picture:
    image = _decoded(content)
    small, thumbnail = image.copy(), io.BytesIO()
    small.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    small.save(thumbnail, "JPEG", quality=70)
    return Picture(_words(image), _hash(image), thumbnail.getvalue())


def _decoded(content: bytes) -> "Image":
    """Return it upright, in RGB, and at the size that the OCR reads."""
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"):  # of sizes and of damaged metadata
            opened = Image.open(io.BytesIO(content), formats=_FORMATS)
            if (pixels := opened.width * opened.height) > MAX_IMAGE_PIXELS:
                raise Image.DecompressionBombError
            scale = min(1, math.sqrt(_MOST_PIXELS / pixels), _LONGEST_SIDE / max(opened.size))
            image = ImageOps.exif_transpose(opened)
            if image.mode == "I;16":  # converting it would make all but the darkest greys white
                image = image.point(lambda level: level / 256)
            image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    except Image.DecompressionBombError:
        raise UnreadImage(HUGE) from None
    except Exception:  # Pillow's decoders raise errors of many kinds
        raise UnreadImage(DAMAGED) from None
    image = image.resize((math.ceil(image.width * scale), math.ceil(image.height * scale)))
    # On grey, both black and white words on a clear background show. A new image has none of the file's comments.
    plain = Image.new("RGB", image.size, "gray")
    plain.paste(image, mask=image if image.mode == "RGBA" else None)
    return plain


def _hash(image: "Image") -> bytes:
    import imagehash

    if np.asarray(image.convert("L")).std() < _LEAST_CONTRAST:
        return b""
    return np.packbits(imagehash.phash(image, HASH_SIDE).hash).tobytes()


def _words(image: "Image") -> str:
    """Lines are joined by spaces, since a picture breaks them wherever it runs out of room."""
    if min(image.size) < _LEAST_LEGIBLE:
        return ""
    least = min(_ENLARGED_SIDE, max(image.size) // _MOST_OBLONG)
    image = image.crop((0, 0, max(image.width, least), max(image.height, least)))
    lines = [" ".join(line.split()) for line in getattr(_ocr()(image), "txts", None) or ()]
    return " ".join(line for line in lines if sum(map(str.isalnum, line)) > 1)  # an icon is read as one letter


@cache
def _ocr() -> Any:
    from rapidocr import RapidOCR

    models = resources.files("rapidocr") / "models"
    return RapidOCR(
        params={
            **{f"{step}.model_path": str(models / name) for step, name in _MODELS.items()},
            "Global.log_level": "error",
            "Global.text_score": _LEAST_CONFIDENCE,
            "Global.use_cls": False,  # it turns lines that look upside down, which those of posts are not
            "Global.max_side_len": 2 * _LONGEST_SIDE,
            "Det.box_thresh": 0.3,  # at 0.5 a long screenshot loses lines; a false find fails on confidence
            "Det.limit_side_len": _ENLARGED_SIDE,
        }
    )
