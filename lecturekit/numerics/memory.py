"""Refuse, before allocating anything, a job that cannot fit in this process's memory."""

from contextlib import suppress
from pathlib import Path

import psutil

from ..messages import UnsuitableError

GIGABYTE = 1e9
CGROUPS, MEMBERSHIP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def free_memory() -> float:
    """The bytes left under the machine's memory, ``ulimit -v`` and a container's or hub's limit."""
    process = psutil.Process()
    used, free = process.memory_info(), [psutil.virtual_memory().available]
    if hasattr(process, "rlimit") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        free.append(cap - used.vms)
    for line in MEMBERSHIP.read_text("utf-8").splitlines() if MEMBERSHIP.exists() else ():
        own = Path(line.split(":", 2)[2].lstrip("/"))
        for group in (own, *own.parents):  # cgroups version 2, then version 1
            for limit in (group / "memory.max", "memory" / group / "memory.limit_in_bytes"):
                with suppress(OSError, ValueError):  # no such file, or "max"
                    free.append(int((CGROUPS / limit).read_bytes()) - used.rss)
    return max(min(free), 0)


def require_memory(numbers: float, job: str) -> None:
    """Raise ``UnsuitableError`` unless this many floating-point numbers fit."""
    needed = 8 * numbers
    if needed > 0.1 * GIGABYTE and needed > (free := free_memory()):  # less is not worth asking
        raise UnsuitableError(
            f"{job} needs about {needed / GIGABYTE:,.1f} GB of memory, and the limit here is the "
            f"{free / GIGABYTE:,.1f} GB that is free. Use fewer rows, columns or categories."
        )


def workers(numbers_each: float) -> int:
    """One per core, or as many as fit when each holds this many floating-point numbers."""
    from joblib import cpu_count

    return int(max(min(cpu_count(), free_memory() // (8 * numbers_each + 1)), 1))
