"""One file for each method. A module here that defines `METHOD` is found without being listed.

Such a module imports torch only inside its functions, so that `--help` stays quick.
"""

import importlib
import pkgutil
from functools import cache

from infodemic.methods.interface import Command, Method

DEFAULT = "fast"


@cache
def methods_for(command: Command) -> dict[str, Method]:
    modules = (importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__))
    methods = [module.METHOD for module in modules if hasattr(module, "METHOD")]
    return {method.name: method for method in methods if command in method.commands}
