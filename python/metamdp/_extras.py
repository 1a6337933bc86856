"""Packages that only some functions need."""

from importlib import import_module
from typing import Any


def require(module: str, purpose: str) -> Any:
    """The module, or an error that names the extra which installs it."""
    extra = module.partition(".")[0]
    try:
        return import_module(module)
    except ModuleNotFoundError as cause:
        if (cause.name or "").partition(".")[0] != extra:
            raise
        raise ModuleNotFoundError(f"{purpose} needs {extra}: pip install 'metamdp[{extra}]'", name=extra) from cause
