"""Describe the machine that this process compiles for: its processor, GPUs, LLVM and cache."""

import llvmlite.binding as llvm

from levada.backends import cache
from levada.backends.cpu import measuring
from levada.backends.cuda import card
from levada.runtime.device import Cpu


def describe() -> dict[str, str]:
    jit, pool = Cpu().backend
    target, folder = jit.target, cache.folder()
    gpus = card.survey()
    sizes = [path.stat().st_size for path in folder.glob("levada_*")]
    return {
        "llvm": ".".join(map(str, llvm.llvm_version_info)),
        "cpu": f"{llvm.get_host_cpu_name()} ({target.triple})",
        "vectors": f"{target.vectors}, {8 * target.machine.vector_bytes} bits",
        "threads": str(pool.threads),
        "peak": f"{measuring.peak_flops(jit) / 1e9:.0f} GFLOP/s a core in float32",
        "gpus": ", ".join(card.open_card(n).name for n in range(gpus.cards)) or f"none: {gpus.problem}",
        "cache": f"{folder} ({len(sizes)} entries, {sum(sizes) / 1e6:.1f} MB)",
    }
