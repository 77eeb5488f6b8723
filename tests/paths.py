from pathlib import Path

ROOT = Path(__file__).parents[1]
STORED_RUNS = ROOT / "tests" / "runs" / "stored"
