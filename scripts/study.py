import csv
import json
import subprocess
from pathlib import Path

for radius in (0.01, 0.03):
    out: Path = Path(f"runs/radius-{radius}")
    command: list[str] = ["gopinn", "solve", "examples/bracket.toml", f"--set=radius={radius}", f"--out={out}"]
    result = json.loads(subprocess.check_output([*command, "--force", "--json"]))  # raises unless it is solved
    rows: list[dict[str, str]] = list(csv.DictReader((out / "fields.csv").read_text().splitlines()))
    print(radius, result["outputs"]["flow"]["value"], max(float(row["T"]) for row in rows))
