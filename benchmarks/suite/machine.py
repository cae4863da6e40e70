"""What the tables were measured on."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path

from threadpoolctl import threadpool_info

from .bench import BUILD, Bench
from .program import output_of


def describe(bench: Bench, panel: str) -> None:
    cache = dict(re.findall(r"^(\w+):\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M))
    cpu = Path("/proc/cpuinfo").read_text()
    processor = re.search(r"model name\s*: (.*)", cpu)
    avx512 = "avx512vl" in cpu and "PANELBOOT_NO_AVX512" not in os.environ
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    blas = next(each for each in threadpool_info() if each["user_api"] == "blas")
    panelboot, compiler, mpi = (
        output_of(program, "--version").splitlines()[0]
        for program in (BUILD / "panelboot", cache["CMAKE_CXX_COMPILER"], "mpirun")
    )
    print(
        "# Benchmarks\n",
        f"- {processor[1] if processor else platform.machine()}, {len(bench.program.cores)} cores, "
        f"{'with' if avx512 else 'without'} AVX-512, "
        f"{memory / 2**30:.0f} GiB, {platform.freedesktop_os_release()['PRETTY_NAME']}",
        f"- {panelboot}, {cache['CMAKE_BUILD_TYPE']}, {cache['PANELBOOT_ARCH']}; {compiler}; {mpi}",
        f"- Python {platform.python_version()}, NumPy {version('numpy')}, "
        f"SciPy {version('scipy')}; {blas['internal_api']} {blas['version']}, "
        f"{blas.get('architecture', 'its own')} kernel, {blas['num_threads']} thread",
        f"- Panel: {panel}. Protocols: {bench.fusion.protocol_file.name}, "
        f"{bench.calibration.protocol_file.name}",
        sep="\n",
    )
