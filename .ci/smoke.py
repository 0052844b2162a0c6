"""Run the main job with the evomark that this interpreter has installed."""

import json
import subprocess
import sysconfig
import tempfile
from pathlib import Path

import evomark

assert Path(evomark.__file__).is_relative_to(sysconfig.get_path("platlib")), evomark.__file__
with tempfile.TemporaryDirectory() as folder:
    command = Path(sysconfig.get_path("scripts"), "evomark")
    subprocess.run([command, "demo"], cwd=folder, check=True)
    results = Path(folder, "evomark-demo")
    assert "</html>" in (results / "report.html").read_text(encoding="utf-8")
    assert (results / "model.skops").stat().st_size
    metrics = json.loads((results / "metrics.json").read_text(encoding="utf-8"))
    # The demo's classes differ, so a score near chance means a miscompiled core.
    assert metrics["scores"]["roc_auc"] > 0.75, metrics["scores"]
