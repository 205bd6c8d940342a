"""The packages that only this recipe needs. They are the project's ``recipe`` extra."""

from importlib.util import find_spec

from explorer_core.catalog import commands
from explorer_core.errors import InputError


def require(*packages: str) -> None:
    if missing := [name for name in packages if not find_spec(name)]:
        raise InputError(
            f"Training or measuring the English to French models needs {' and '.join(missing)}. "
            f"Run: {commands.spelled('install', *missing, program='pip')}"
        )
