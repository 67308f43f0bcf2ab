#!/usr/bin/env python3
"""Check an Nsight Systems report of one `weft render --preview`. See docs/profiling.md."""

import argparse
import re
import sqlite3
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

LAUNCHES = {"initial", "refine"}
TRACE_STAGES = LAUNCHES | {"pilot", "select"}
# It runs on either stream.
SNAPSHOT = "snapshot"
COPY = "copy to host"
# NVTX_EVENTS.eventType
SCOPE, RANGE = 59, 60
# Driver and runtime calls that make the host wait, or that may.
FORBIDDEN = {
    "synchronous copy": re.compile(r"cu(da)?Mem(cpy|set)(?!.*Async)"),
    "allocation": re.compile(r"cu(da)?.*(Alloc|Malloc|Free|HostRegister)|cuMem(Create|Map)"),
    "synchronisation": re.compile(r"cu(da)?(Ctx|Device|Stream|Event)Synchronize"),
}

Check = tuple[bool, str]


@dataclass(frozen=True)
class Event:
    """Something with a duration, in nanoseconds. `lane` is its thread, or its stream."""

    start: int
    end: int
    name: str
    lane: int


@dataclass(frozen=True)
class Work(Event):
    """A kernel or a copy on the GPU, with the NVTX scope that it was enqueued in."""

    stage: str
    is_copy: bool

    def is_ray_tracing(self) -> bool:
        """Whether a kernel of a launch's range is the launch itself, whose name OptiX hides."""
        return not self.is_copy and not self.name.endswith("_launch")


class Report:
    """The render loop's part of a report: from the first pass until the last frame's copy."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self.scopes = self.nvtx(SCOPE)
        self.passes = [each for each in self.nvtx(RANGE) if each.name.startswith("pass ")]
        if not self.passes:
            raise SystemExit("the report has no pass ranges; was it made with --trace=cuda,nvtx?")
        self.start = self.passes[0].start
        calls = {
            row[0]: Event(*row[1:])
            for row in self.rows(
                "CUPTI_ACTIVITY_KIND_RUNTIME",
                "correlationId, start, end, value, globalTid",
                "JOIN StringIds ON nameId = id",
            )
        }
        self.work = sorted(self.gpu_work(calls), key=lambda each: each.start)
        if not self.work:
            raise SystemExit("the report has no GPU work; was it made with --trace=cuda,nvtx?")
        self.end = max(each.end for each in self.work)
        self.calls = [each for each in calls.values() if self.start <= each.start <= self.end]

    def rows(self, table: str, columns: str, rest: str = "") -> list[Any]:
        """An export leaves out the tables that would be empty."""
        known = self.database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table])
        query = f"SELECT {columns} FROM {table} {rest}"
        return self.database.execute(query).fetchall() if known.fetchone() else []

    def nvtx(self, kind: int) -> list[Event]:
        rest = f"WHERE eventType = {kind} AND end IS NOT NULL AND text IS NOT NULL ORDER BY start"
        return [
            Event(*row) for row in self.rows("NVTX_EVENTS", "start, end, text, globalTid", rest)
        ]

    def gpu_work(self, calls: dict[int, Event]) -> Iterator[Work]:
        kernels = self.rows(
            "CUPTI_ACTIVITY_KIND_KERNEL",
            "start, end, value, streamId, correlationId, 0",
            "JOIN StringIds ON shortName = id",
        )
        copies = self.rows(
            "CUPTI_ACTIVITY_KIND_MEMCPY", "start, end, 'copy', streamId, correlationId, 1"
        )
        for start, end, name, stream, correlation, is_copy in kernels + copies:
            if start >= self.start:
                call = calls.get(correlation)
                stage = self.scope_of(call) if call else ""
                yield Work(start, end, name, stream, stage, bool(is_copy))

    def scope_of(self, call: Event) -> str:
        """The latest scope that the call's thread opened before it, if that was still open."""
        before = range(bisect_left(self.scopes, call.start, key=lambda each: each.start))
        own = (self.scopes[i] for i in reversed(before) if self.scopes[i].lane == call.lane)
        scope = next(own, None)
        return scope.name if scope and scope.end >= call.end else ""

    def streams_of(self, work: list[Work]) -> list[str]:
        names = dict(self.rows("TARGET_INFO_NVTX_CUDA_STREAM", "streamId, name"))
        return [names.get(stream, "unnamed") for stream in {each.lane for each in work}]


def check_names(report: Report) -> Iterator[Check]:
    counts = Counter(each.name for each in report.scopes if each.start >= report.start)
    missing = sorted((TRACE_STAGES - {"pilot"} | {SNAPSHOT, "tone map", COPY}) - counts.keys())
    listed = ", ".join(f"{name} ×{count}" for name, count in counts.items())
    yield not missing, f"no range named {', '.join(missing)}" if missing else f"ranges: {listed}"
    numbers = [int(each.name.split()[1].rstrip(":")) for each in report.passes]
    yield (
        numbers == list(range(len(numbers))),
        f"a range a pass, from '{report.passes[0].name}' to '{report.passes[-1].name}'",
    )
    threads = report.rows("ThreadNames", "DISTINCT value", "JOIN StringIds ON nameId = id")
    own = sorted(name for (name,) in threads if name.startswith("weft "))
    yield "weft main" in own, f"named threads: {', '.join(own) or 'none'}"


def check_streams(report: Report) -> Iterator[Check]:
    tracing = [each for each in report.work if each.stage in TRACE_STAGES]
    post = [each for each in report.work if each.stage not in TRACE_STAGES | {SNAPSHOT, ""}]
    traced_on, posted_on = report.streams_of(tracing), report.streams_of(post)
    yield traced_on == ["weft trace"], f"tracing runs on {traced_on}"
    yield posted_on == ["weft post"], f"post work runs on {posted_on}"

    launches = [each for each in tracing if each.stage in LAUNCHES and each.is_ray_tracing()]
    kernels = [each for each in post if not each.is_copy]
    if not (launches and kernels):
        yield False, "the report has no tracing launch, or no post kernel"
        return
    inside = [each for each in kernels if each.start < launches[-1].start]
    beside = sum(overlaps(each, launches) for each in inside)
    copies = [each for each in post if each.stage == COPY]
    copies_beside = sum(overlaps(each, launches) for each in copies)
    yield (
        bool(inside) and beside + copies_beside > 0,
        f"post kernels: {beside} beside tracing launches and {len(inside) - beside} between them;"
        f" copies to the host: {copies_beside} of {len(copies)} beside one",
    )
    snapshots = (each.start for each in report.work if each.stage == SNAPSHOT)
    first_snapshot = next(snapshots, report.end)
    refining = [each for each in launches if each.stage == "refine"]
    is_prompt = bool(refining) and first_snapshot < refining[0].start
    yield (
        is_prompt and kernels[0].start < refining[0].end,
        f"the first pass's frame is being made at {ms(kernels[0].start - report.start)}",
    )


def check_calls(report: Report) -> Iterator[Check]:
    among = f"among {len(report.calls)} calls in the loop's {ms(report.end - report.start)}"
    for kind, pattern in FORBIDDEN.items():
        found = Counter(call.name for call in report.calls if pattern.match(call.name))
        yield not found, f"{kind} in the loop: {dict(found)}" if found else f"no {kind} {among}"


def overlaps(event: Event, others: list[Work]) -> bool:
    """`others` are in order, and do not overlap each other."""
    index = bisect_left(others, event.end, key=lambda each: each.start)
    return index > 0 and others[index - 1].end > event.start


def ms(nanoseconds: int) -> str:
    return f"{nanoseconds / 1e6:.1f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="what `nsys profile --export=sqlite` wrote")
    path: Path = parser.parse_args().report
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            report = Report(database)
            checks = [*check_names(report), *check_streams(report), *check_calls(report)]
    except sqlite3.Error as error:
        raise SystemExit(f"cannot read {path} as an SQLite export: {error}") from error
    for passed, message in checks:
        print(f"{'ok  ' if passed else 'FAIL'}  {message}")
    raise SystemExit(not all(passed for passed, _ in checks))


if __name__ == "__main__":
    main()
