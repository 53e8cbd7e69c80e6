import pytest

pytest.importorskip("rapidocr")
