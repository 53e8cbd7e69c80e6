"""One file for each method. A module here or in `finetune` that defines `METHOD` is found without being listed.

Such a module imports torch only inside its functions, so that `--help` stays quick.
"""

import importlib
import pkgutil
from functools import cache

from infodemic.detect.methods.interface import Command, Method

DEFAULT = "fast"


@cache
def methods_for(command: Command) -> dict[str, Method]:
    packages = [importlib.import_module(name) for name in (__name__, f"{__name__}.finetune")]
    found = (one.name for package in packages for one in pkgutil.iter_modules(package.__path__, f"{package.__name__}."))
    modules = map(importlib.import_module, found)
    methods = [module.METHOD for module in modules if hasattr(module, "METHOD")]
    return {method.name: method for method in methods if command in method.commands}
