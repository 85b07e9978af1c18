"""Work spread over processes, with results in order and one item's failure kept from the rest."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from symcausal.base.errors import InputError

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_CHUNKS_PER_PROCESS = 16
_LARGEST_CHUNK = 16
_WINDOWS_PROCESSES = 61  # the most that a pool may have there

_work: Callable[[Any], Any]  # in a worker: what it does with each item


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(usable, _WINDOWS_PROCESSES) if sys.platform == "win32" else usable


def as_input_error(error: Exception) -> InputError:
    if isinstance(error, InputError):
        return error
    if isinstance(error, RecursionError | MemoryError):
        return InputError("this is too large or too deeply nested to check")
    return InputError(f"symcausal failed on this input ({type(error).__name__}: {error})", advice="report it")


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # on Ctrl-C, stop at once and with no traceback
    from threading import Thread

    Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    """An autograder kills a command that takes too long, and a worker would then wait for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _do(chunk: Sequence[Any]) -> list[Any]:
    return list(map(_work, chunk))


class Workers(Generic[Item, Outcome]):
    """`failed` gives the outcome of an item on which `work` raises, or takes its process down.

    No process is started for fewer than `worth_a_pool` items, or if `jobs` is 0. `jobs=None` is one a core.
    """

    def __init__(
        self,
        work: Callable[[Item], Outcome],
        failed: Callable[[Item, InputError], Outcome],
        jobs: int | None,
        worth_a_pool: int,
    ) -> None:
        self._work, self._failed, self._worth_a_pool = work, failed, worth_a_pool
        self._jobs, self._is_alone = jobs or cores(), jobs == 0
        self._pool: ProcessPoolExecutor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if error and self._pool:  # after Ctrl-C or a closed pipe, nobody waits for the work in hand
            for process in self._pool._processes.values():
                process.terminate()
        self._stop()

    def _stop(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        self._pool = None

    def _here(self, item: Item) -> Outcome:
        try:
            return self._work(item)
        except Exception as error:
            return self._failed(item, as_input_error(error))

    def map(self, items: Sequence[Item]) -> Iterator[Outcome]:
        if self._is_alone or len(items) < self._worth_a_pool:
            yield from map(self._here, items)
            return
        size = min(_LARGEST_CHUNK, 1 + len(items) // (self._jobs * _CHUNKS_PER_PROCESS))
        chunks = [items[start : start + size] for start in range(0, len(items), size)]
        while chunks:
            done = 0
            try:
                for outcomes in self._in_pool(chunks):
                    yield from outcomes
                    done += 1
            except Exception:
                self._stop()
                yield from map(self._alone, chunks[done])
            chunks = chunks[done + 1 :]

    def _in_pool(self, chunks: Sequence[Sequence[Item]]) -> Iterator[list[Outcome]]:
        from concurrent.futures import ProcessPoolExecutor  # slow to import

        if self._pool is None:
            guarded = Workers(self._work, self._failed, 0, 0)._here
            self._pool = ProcessPoolExecutor(self._jobs, initializer=_start, initargs=(guarded,))
        return self._pool.map(_do, chunks)

    def _alone(self, item: Item) -> Outcome:
        """An item from a chunk that failed, which shows whether it was the cause."""
        from concurrent.futures import BrokenExecutor

        try:
            return next(self._in_pool([[item]]))[0]
        except BrokenExecutor:
            self._stop()
            return self._failed(
                item, InputError("the process that checked this died, perhaps for lack of memory")
            )
        except Exception:  # the outcome can't be pickled, or this system allows no pool
            return self._here(item)
