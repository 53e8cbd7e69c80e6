"""Each of these takes a large part of the second or two that scoring one post may take."""

import subprocess
import sys

import pytest
from planted import write_csv

SLOW_TO_IMPORT = {
    *("torch", "transformers", "onnx", "huggingface_hub", "sklearn", "pandas", "matplotlib"),
    *("scipy.stats", "scipy.optimize", "scipy.special", "scipy.linalg", "scipy.sparse"),
    *("fastapi", "uvicorn", "openai", "jinja2", "httpx2", "xlsxwriter"),
    *("infodemic.store", "infodemic.claims", "infodemic.asking", "infodemic.coordination"),
}
WAYS = {
    "command": "from infodemic.cli.main import main; main(['score', *sys.argv[1:3], '--out', sys.argv[3]])",
    "python": "import infodemic; infodemic.score(*sys.argv[1:])",
}


@pytest.mark.parametrize("way", WAYS)
def test_scoring_imports_only_what_it_needs(finished_run, tmp_path, way):
    code = f"import atexit, sys; atexit.register(lambda: print(*sys.modules)); {WAYS[way]}"
    files = [write_csv(tmp_path / "posts.csv", ["hoax plot"], ["text"]), tmp_path / "scored.csv"]
    ran = subprocess.run([sys.executable, "-c", code, finished_run, *files], capture_output=True, text=True, check=True)
    assert (SLOW_TO_IMPORT | {"onnxruntime"}) & set(ran.stdout.split()) == {"onnxruntime"}
