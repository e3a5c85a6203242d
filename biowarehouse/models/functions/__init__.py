"""A user's Python function, applied to the rows of a view."""

from dataclasses import dataclass

from biowarehouse.runs.model import Model
from biowarehouse.settings import setting


@dataclass(frozen=True)
class ApplySettings:
    function: str = setting("", "Where the function came from. It is recorded, and never imported from this")
    batch_size: int = setting(0, "Rows in a batch, at most; 0 chooses by the size of the view")
    workers: int = setting(0, "Processes to use; 0 is every core", most=1024)


# It has no `train` until `apply` gives it the function itself, so nothing stored can make it run.
APPLY = Model("apply", "A Python function over a view's rows", ApplySettings, needs=())
MODELS = (APPLY,)
