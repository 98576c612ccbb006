"""The compilation target: the host processor, and the settings that limit its vectors and threads."""

import functools
import math
import os
from pathlib import Path
from typing import NamedTuple

import llvmlite.binding as llvm

from levada.backends.cpu import system
from levada.compiler.machine import Machine
from levada.core.errors import LevadaError

MOST_THREADS = 1024

_VECTORS = {
    "avx512": Machine(vector_bytes=64, registers=32, has_masks=True),
    "avx2": Machine(vector_bytes=32, registers=16, has_masks=False),
    "sse": Machine(vector_bytes=16, registers=16, has_masks=False),
    "neon": Machine(vector_bytes=16, registers=32, has_masks=False),
    "simd128": Machine(vector_bytes=16, registers=16, has_masks=False),
}
# The x86 sets, widest first: the feature that each needs, and a generic processor that has no more.
_X86 = {"avx512": ("avx512bw", "x86-64-v4"), "avx2": ("avx2", "x86-64-v3"), "sse": ("sse2", "x86-64")}


class SettingError(LevadaError, ValueError):
    """An environment variable has a value that cannot be honoured."""


class Target(NamedTuple):
    triple: str
    cpu: str
    features: str
    vectors: str

    @property
    def machine(self) -> Machine:
        return _VECTORS[self.vectors]

    @property
    def is_x86(self) -> bool:
        return self.triple.startswith("x86_64")

    @property
    def is_windows(self) -> bool:
        return "-windows" in self.triple

    @property
    def is_wasm(self) -> bool:
        return self.triple.startswith("wasm32")


def portable_target(triple: str, vectors: str) -> Target:
    """A generic target, for any processor that has these vector instructions."""
    cpu, features = (_X86[vectors][1], "") if vectors in _X86 else ("generic", f"+{vectors}")
    return Target(triple, cpu, features, vectors)


@functools.cache
def host_targets() -> dict[str, Target]:
    """The targets that this processor can run, by the name of their vector instructions, the best first."""
    triple, features = llvm.get_process_triple() + system.OBJECT_FORMAT, llvm.get_host_cpu_features()
    if not triple.startswith(("x86_64", "aarch64", "arm64")):
        raise LevadaError(f"Levada generates code for x86-64 and 64-bit Arm, and this Python is for {triple}.")
    generic = {name: cpu for name, (needed, cpu) in _X86.items() if features.get(needed)} or {"neon": ""}
    targets = {name: Target(triple, cpu, "", name) for name, cpu in generic.items()}
    best = next(iter(targets))
    return targets | {best: Target(triple, llvm.get_host_cpu_name(), features.flatten(), best)}


def chosen_target() -> Target:
    targets = host_targets()
    name = os.environ.get("LEVADA_VECTORS") or next(iter(targets))
    if name not in targets:
        raise SettingError(f"LEVADA_VECTORS is {name!r}, but this processor has only {', '.join(targets)}.")
    return targets[name]


def chosen_threads() -> int:
    setting = os.environ.get("LEVADA_NUM_THREADS")
    if not setting:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        return int(min(cores, cgroup_cores(Path("/sys/fs/cgroup")), MOST_THREADS))
    if not setting.strip().isdecimal() or not 1 <= int(setting) <= MOST_THREADS:
        raise SettingError(f"LEVADA_NUM_THREADS must be a whole number from 1 to {MOST_THREADS}, not {setting!r}.")
    return int(setting)


def cgroup_cores(root: Path) -> float:
    """How many cores a container's CPU quota allows, under either version of cgroups."""
    for names in ["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]:
        try:
            quota, period = " ".join((root / name).read_text() for name in names).split()
        except OSError:
            continue
        if quota.isdecimal():
            return math.ceil(int(quota) / int(period))
    return math.inf
