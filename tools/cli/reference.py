"""The commands that take no TARGET."""

from typing import Annotated

from typer import Argument

from .options import Json
from .status import finish, reporting


def demo(as_json: Json = False) -> None:
    """Run a few kernels and compare each with NumPy."""
    with reporting():
        from ..demo import show_demo

        finish(show_demo(as_json))


def list_(
    what: Annotated[str | None, Argument(metavar="kernels|chips", help="List only these.")] = None,
    as_json: Json = False,
) -> None:
    """List the library's kernels and the chips."""
    with reporting():
        from ..inventory import show_inventory

        show_inventory(what, as_json)


def explain(
    name: Annotated[str, Argument(metavar="NAME", help="Such as vslideup, DataCopyPad or avgpool2d.")],
) -> None:
    """Explain an instruction or a library kernel."""
    with reporting():
        from ..explain import show_explanation

        show_explanation(name)
