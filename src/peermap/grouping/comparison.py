"""What `compare` returns."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from peermap.core.counts import counted
from peermap.grouping.scoring import agreement
from peermap.runs.result import Result

METRICS = [
    "peer_r2",
    "within_minus_outside",
    "industry_ari",
    "industry_ami",
    "refit_stability",
    "seed_stability",
]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Result):
    """Methods and industry codes, scored out of sample at matched numbers of groups.

    Attributes
    ----------
    table
        One row for each method and number of groups: the mean of each metric over the periods,
        its standard error (``_se``), and the ``ratio`` of its peer R² to that of ``versus``.
    periods
        The metrics of each period, by the date on which its groups were formed.

    Examples
    --------
    >>> import peermap
    >>> returns = peermap.simulate_market(30, 300, 3).returns
    >>> peermap.compare(returns, ["ward", "default"], 3).table["versus"].tolist()
    ['default', 'default']
    """

    table: pd.DataFrame
    periods: pd.DataFrame

    def headlines(self) -> list[str]:
        """At each number of groups, the best method beside the rival."""
        lines = []
        for (count, versus), rows in self.table.groupby(["groups", "versus"], sort=False):
            rows = rows.dropna(subset="peer_r2")
            if rows.empty:
                continue
            best = rows.loc[rows["peer_r2"].idxmax()]
            score = f"{best['peer_r2']:.3f}"
            if len(rows) == 1:
                line = f"With {count} groups, {best['method']} has a peer R² of {score}"
            else:
                line = (
                    f"With {count} groups, those of {best['method']} fit the later returns best: "
                    f"their peer R² is {score}"
                )
            if best["method"] != versus and pd.notna(best["ratio"]):
                line += f", or {best['ratio']:.2f} times that of {versus}"
                if pd.notna(best["ratio_se"]):
                    line += f" (standard error {best['ratio_se']:.2f})"
            lines.append(f"{line}.")
        periods = counted(self.periods["as_of"].nunique(), "period")
        return [*lines, f"Each is scored after its groups were formed, in {periods}."]

    def overview(self) -> pd.DataFrame:
        shown = ["groups", "method", "peer_r2", "peer_r2_se", "versus", "ratio", "ratio_se"]
        return self.table[shown]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"scoreboard": self.table, "periods": self.periods}


def periods_table(rows: list[dict]) -> pd.DataFrame:
    """Join the rows of `score_period`, oldest first, and compare each grouping with its last."""
    last: dict[tuple[str, str], pd.Series] = {}
    for row in rows:
        key = (row["contest"], row["method"])
        row["refit_stability"] = agreement(row["grouping"], last[key]) if key in last else np.nan
        last[key] = row["grouping"]
    about = ["as_of", "contest", "method", "groups", "companies"]
    return pd.DataFrame(rows, columns=[*about, *METRICS, "largest", "smallest"])


def scoreboard(periods: pd.DataFrame) -> pd.DataFrame:
    """Average over the periods. At each granularity, the last row is the one to beat."""
    rows = []
    for _, matched in periods.groupby("contest", sort=False):
        versus = matched["method"].iloc[-1]
        to_beat = matched[matched["method"] == versus].set_index("as_of")["peer_r2"]
        for method, own in matched.set_index("as_of").groupby("method", sort=False):
            ratio = own["peer_r2"].mean() / to_beat.mean() if to_beat.mean() > 0 else float("nan")
            row: dict[str, object] = {"groups": own["groups"].iloc[-1], "method": method}
            for metric in METRICS:
                row |= {metric: own[metric].mean(), f"{metric}_se": own[metric].sem()}
            # The delta method on paired periods, so that what the two share cancels out.
            ratio_se = (own["peer_r2"] - ratio * to_beat).sem() / to_beat.mean()
            row |= {"versus": versus, "ratio": ratio, "ratio_se": ratio_se}
            row |= own[["largest", "smallest", "companies"]].mean().to_dict()
            rows.append(row | {"periods": len(own)})
    return pd.DataFrame(rows)
