"""Simulates the speed-up of one command on more cores than this machine has. For Linux on x86-64, with `cc`.

    python3 scripts/simulate_cores.py target/release/grundy 'stats 0.004 -n 4e5' 16 64

`lockstep.c` runs the threads in turn, some 20 microseconds each, and finds how many are at work in the mean. That is
divided by the growth of the work: the user time with so many threads on one core, over that with one thread.
"""

import os
import resource
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

TIMED_RUNS = 3


def user_seconds(command: list[str], threads: int, folder: Path, **settings: str) -> float:
    """Runs the command on one core, and tells it that it has one for each thread."""
    for table in folder.glob("*.grundy"):
        table.unlink()
    environment = {**os.environ, **settings, "LOCKSTEP_CORES": str(threads), "LD_PRELOAD": f"{folder}/lockstep.so"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    with open(folder / "output", "wb") as output:
        done = subprocess.run([*command, "-q", "-j", str(threads)], stdout=output, cwd=folder, env=environment)
    # Status 1 only says that no period was proved.
    if done.returncode not in (0, 1):
        sys.exit(f"the command ended with status {done.returncode}")
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def report(command: list[str], cores: int, folder: Path) -> str:
    pairs = [[user_seconds(command, threads, folder) for threads in (1, cores)] for _ in range(TIMED_RUNS)]
    growth = max(1.0, min(shared for _, shared in pairs) / min(alone for alone, _ in pairs))
    user_seconds(command, cores, folder, LOCKSTEP_RESULT=f"{folder}/busy")
    busy = float((folder / "busy").read_text())
    return f"{cores} simulated cores: {busy:.1f} busy, {growth:.2f} times the work, {busy / growth:.1f}x"


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    command = [os.path.abspath(sys.argv[1]), *shlex.split(sys.argv[2])]
    with tempfile.TemporaryDirectory() as name:
        source = Path(__file__).with_name("lockstep.c")
        subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", f"{name}/lockstep.so", source, "-ldl"], check=True)
        for cores in sys.argv[3:]:
            print(report(command, int(cores), Path(name)), flush=True)


if __name__ == "__main__":
    main()
