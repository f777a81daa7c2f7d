"""Run one task for each symbol-day on Dask."""

import logging
import os
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager

import dask.config
from distributed import Client, KilledWorker, LocalCluster, as_completed

from tickscope.batch.outcomes import DayResult, Failure, T
from tickscope.language import StoredMessage

LOOPBACK = "127.0.0.1"
_DIED = Failure(
    StoredMessage(
        "Its worker died each time, perhaps for lack of memory.", "处理它的工作进程每次都意外退出，可能是内存不足。"
    )()
)
_SETTINGS = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.scheduler.allowed-failures": 1,
    "distributed.worker.profile.enabled": False,
    # Dask's default hands freed memory straight back to the system, and a rebuild then spends its time on page faults.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": 256 << 20,
    "distributed.nanny.pre-spawn-environ.MALLOC_MMAP_THRESHOLD_": 32 << 20,
}


@contextmanager
def local_client(workers: int) -> Iterator[Client]:
    """Start Dask processes on this machine that take work from this caller alone.

    Dask runs any code that reaches one of its ports, and every user of a machine can reach the loopback address. So
    each connection must show a TLS certificate that is made for this one scan. Dask's web servers get no pages.
    """
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="tickscope-", ignore_cleanup_errors=True))
        stack.enter_context(dask.config.set({**_SETTINGS, "temporary-directory": scratch}))
        stack.enter_context(_caller_unaffected())
        cluster = LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            processes=True,
            host=LOOPBACK,
            protocol="tls",
            security=True,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"},
            memory_limit=None,  # a worker near a limit would pause for good
            silence_logs=logging.CRITICAL,
        )
        yield stack.enter_context(Client(stack.enter_context(cluster), set_as_default=False))


@contextmanager
def _caller_unaffected() -> Iterator[None]:
    """Keep new processes from running the caller's script again, and Dask's variables out of its environment.

    A spawned process imports the main module if it can find it. Workers need not, since functions go by value.
    """
    main, environment = vars(sys.modules["__main__"]), dict(os.environ)
    hidden: dict[str, object] = {name: main[name] for name in ("__spec__", "__file__") if name in main}
    main.update(dict.fromkeys(hidden))
    try:
        yield
    finally:
        main.update(hidden)
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]
        os.environ.update({name: value for name, value in environment.items() if os.environ.get(name) != value})


def run(client: Client, task: Callable[[T], DayResult], days: Sequence[T]) -> Iterator[tuple[T, DayResult]]:
    """Each day with its task's result, as they finish.

    Dask blames a worker's death on all that the worker was given, so such days get another try, one at a time.
    """
    suspects = []
    for day, result in _submit(client, task, days):
        if result is _DIED:
            suspects.append(day)
        else:
            yield day, result
    for suspect in suspects:
        yield from _submit(client, task, [suspect])


def _submit(client: Client, task: Callable[[T], DayResult], days: Sequence[T]) -> Iterator[tuple[T, DayResult]]:
    name = uuid.uuid4().hex
    keys = [f"scan-{name}-{number}" for number in range(len(days))]
    waiting = dict(zip(client.map(task, days, key=keys), days, strict=True))
    try:
        for future, result in as_completed(waiting, loop=client.loop, with_results=True, raise_errors=False):
            if isinstance(result, tuple | BaseException):  # how Dask hands over an error; tasks return neither
                error = result[1] if isinstance(result, tuple) else result
                result = _DIED if isinstance(error, KilledWorker) else Failure.of(error)
            yield waiting.pop(future), result
            future.release()
    finally:
        if waiting and client.status == "running":
            client.cancel(list(waiting))
