"""Run the paper's study on every sample, and rewrite results/ from the runs."""

import argparse
import shutil
from importlib.metadata import version
from pathlib import Path

import claims
import exhibits
import pandas as pd
from studies import EIKON, SEEDS, by_seed, run_all

import peermap
from peermap.report.canvas import save_figure

RESULTS = Path(__file__).with_name("results")
PINNED = "joblib matplotlib numba numpy openTSNE pandas pyarrow scikit-learn scipy"


def markdown(table: pd.DataFrame) -> str:
    rows = [table.columns, ["---"] * table.shape[1], *table.fillna("").to_numpy()]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--eikon", default="eikon-315", help="prices, if not fetched")
    parser.add_argument("--eikon-industries", type=Path, help="GICS codes, which are not public")
    parser.add_argument("--sp500", default="sp500", help="prices, if not fetched")
    parser.add_argument("--sp500-industries", type=Path, help="with date_added, if not fetched")
    parser.add_argument("--runs", type=Path, default=Path("runs/replication"))
    flags = parser.parse_args()
    flags.sp500_industries = flags.sp500_industries or peermap.fetch("sp500").industries

    studies = {}
    for name, study in run_all(**vars(flags)):
        print(f"{name}: {study.verdict.sentences[0]}", flush=True)
        studies[name] = study
    samples = {name: studies[name] for name in SEEDS}

    RESULTS.mkdir(exist_ok=True)
    for name in ["figure1.png", "figure2.png", "figure3.png", "figure6.png", "table1.tex"]:
        shutil.copy(flags.runs / EIKON / name, RESULTS)
    save_figure(exhibits.seeds_figure, [samples], RESULTS / "seeds", "")
    ratios = pd.concat({name: by_seed(study) for name, study in studies.items()}, names=["study"])
    ratios.round(4).to_csv(RESULTS / "sharpe_ratios.csv")
    pins = "".join(f"{name}=={version(name)}\n" for name in PINNED.split())
    (RESULTS / "versions.txt").write_text(pins)
    page = Path(__file__).with_name("results.template").read_text(encoding="utf-8")
    tables = {
        "headlines": exhibits.headlines(samples),
        "claims": claims.grade(samples),
        "table_1": exhibits.table_1(samples),
        "variants": exhibits.variants(studies),
        "run_times": exhibits.run_times(studies),
    }
    text = page.format(**{name: markdown(table) for name, table in tables.items()})
    (RESULTS / "README.md").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
