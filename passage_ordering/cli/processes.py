"""Shares bulk work among the processes of `accelerate launch`.

The main process alone reads and writes, so the other machines need no copy of the file. Only text and results
travel, which gloo does on any hardware: no GPU waits on another.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import typer

from modeling_bart_pointer import PassageOrderingError

from .common import load_orderer

if TYPE_CHECKING:
    from ..orderer import Orderer

Work = Callable[[list[Any]], list[Any]]  # a result for each document
PATIENCE = timedelta(days=7)  # a pipe may be slow, and the launcher ends all processes if one dies


def process_count() -> int:
    launched = all(name in os.environ for name in ("RANK", "LOCAL_RANK", "MASTER_ADDR"))
    return int(os.environ.get("WORLD_SIZE", "1")) if launched else 1


@contextmanager
def shared(
    task: Callable[["Orderer", list[Any]], list[Any]], model: str | None, precision: str, device: str | None
) -> Iterator[Work]:
    """Gives the main process a function that has `task` done. The others serve it, and then end the program."""
    count = process_count()
    orderer = cache(lambda: load_orderer(model, precision, device if count == 1 else _own_device(device)))

    def work(documents: list[Any]) -> list[Any]:
        return task(orderer(), documents) if documents else []

    if count == 1:
        yield work
        return

    import torch.distributed as dist

    dist.init_process_group("gloo", timeout=PATIENCE)
    try:
        if dist.get_rank():
            while _round(work, None):
                pass
            raise typer.Exit
        try:
            yield partial(_spread, work, count)
        except (PassageOrderingError, OSError):  # these arise between rounds, when the others can be told to stop
            _round(work, [None] * count)
            raise
        _round(work, [None] * count)
    finally:
        dist.destroy_process_group()


def _own_device(device: str | None) -> str | None:
    import torch

    if device in (None, "auto", "cuda") and torch.cuda.is_available():
        number = int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count()
        torch.cuda.set_device(number)
        return f"cuda:{number}"
    return device


def _spread(work: Work, count: int, documents: list[Any]) -> list[Any]:
    results: list[Any] = [None] * len(documents)
    for rank, share in enumerate(_round(work, [documents[rank::count] for rank in range(count)])):
        if isinstance(share, Exception):
            raise share
        results[rank::count] = share
    return results


def _round(work: Work, shares: list[Any] | None) -> list[Any]:
    """Deal out the main process's `shares`, and give it each one's results or error. A share of None means stop."""
    import torch.distributed as dist

    own: list[Any] = [None]
    dist.scatter_object_list(own, shares)
    if own[0] is None:
        return []
    try:
        done: Any = work(own[0])
    except (PassageOrderingError, OSError) as error:
        done = error
    gathered: list[Any] = [None] * dist.get_world_size()
    dist.gather_object(done, gathered if shares else None)
    return gathered
