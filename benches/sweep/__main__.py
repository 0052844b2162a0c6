"""python -m benches.sweep [PATTERN]: the cases whose names match, then the gaps, worst first."""

import importlib
import pkgutil
import re
import sys
import warnings

import evomark
from benches.sweep import files, interfaces, measures, recordings, tables
from benches.sweep.race import SLACK, Case, Result, excess_growth, run
from benches.timing import duration, header, processor, row

CASES = [*measures.CASES, *tables.CASES, *recordings.CASES, *files.CASES, *interfaces.CASES]
_FLOOR = 2
_RECORDS = {
    "Annotations",
    "EcgRecord",
    "Epochs",
    "Evaluation",
    "Recording",
    "SignalFolder",
    "Table",
    "Tree",
}


def untimed() -> set[str]:
    packages = pkgutil.iter_modules(evomark.__path__, "evomark.")
    modules = (importlib.import_module(it.name) for it in packages if it.ispkg)
    public = {name for it in modules for name in getattr(it, "__all__", [])}
    timed = set(re.findall(r"\w+", " ".join(case.name for case in CASES)))
    return {name for name in public - timed - _RECORDS if not name.endswith("Warning")}


def _times(result: Result) -> str:
    ratio = f"{result.ratio:,.0f}" if result.ratio >= 10 else f"{result.ratio:.2g}"
    return f"{'' if result.peer_finished else '>'}{ratio}x"


def main() -> None:
    warnings.simplefilter("ignore")
    print(processor())
    header("Case", "Input; n", "Small", "Usual", "Ten times", "Memory", "Beside")
    gaps: list[tuple[float, Case, Result]] = []
    faults = [f"no case times {name}" for name in sorted(untimed())]
    for case in CASES:
        if not re.search("".join(sys.argv[1:]), case.name):
            continue
        *_, usual, large = results = run(case)
        peers = ", ".join(dict.fromkeys(it.peer for it in results if it.peer_finished))
        row(
            case.name + " †" * bool(case.library),
            f"{case.shape}; {case.sizes[0]:,}, {case.sizes[1]:,}",
            *(f"{duration(it.seconds)}, {_times(it)}" for it in results),
            f"{large.memory / 1e6:,.0f} MB",
            (peers or large.peer).replace("_", "-"),
        )
        if (excess := excess_growth(case, usual, large)) > SLACK:
            faults.append(f"{case.name} grows {excess:.1f} times as fast as its job")
        if not case.library:
            worst = min(results, key=lambda it: it.ratio)
            gaps.append((worst.ratio, case, worst))
    header("Smallest leads", "Our time", "Lead")
    for ratio, case, worst in sorted(gaps, key=lambda gap: gap[0])[:12]:
        row(case.name, duration(worst.seconds), _times(worst))
        if ratio < _FLOOR:
            faults.append(f"{case.name} is under {_FLOOR}x")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
