"""Libraries that come with an extra."""

from importlib.util import find_spec

from modeling_bart_pointer.errors import PassageOrderingError


def require(extra: str, *modules: str) -> None:
    """Refuse, naming the install command, unless all of `modules` can be imported."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise PassageOrderingError(
            f'This needs {" and ".join(missing)}. In a clone of passage-ordering, run: pip install ".[{extra}]"'
        )
