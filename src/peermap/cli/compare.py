"""peermap compare"""

from math import isnan

import peermap
from peermap.cli import flags
from peermap.cli.classify import LEVELS
from peermap.cli.command import Flag, Keywords, takes
from peermap.cli.console import say, show_table, sign_off
from peermap.cli.inputs import workflow_keywords
from peermap.cli.parsing import parse_names

HEADINGS = {
    "Fit on the next period, ± a standard error; the ratio is to the rival's peer R²": {
        "peer_r2": "peer R²",
        "ratio": "ratio",
        "within_minus_outside": "within - outside",
    },
    "Agreement (adjusted Rand index, or mutual information)": {
        "industry_ari": "industry ARI",
        "industry_ami": "industry AMI",
        "refit_stability": "across refits",
        "seed_stability": "across seeds",
    },
}


@takes(
    flags.PRICES,
    *flags.READING,
    *flags.DATA,
    Flag(
        "complete",
        "Only companies without any gap (looks ahead).",
        bool,
        heading=flags.DATA_HEADING,
    ),
    Flag(
        "methods",
        "Methods, each a name or steps joined by +.",
        list[str],
        parse=parse_names,
        usual="default,paper,standardised+ward",
        heading=flags.METHOD_HEADING,
    ),
    flags.GROUPS,
    LEVELS,
    *flags.STEPS,
    flags.TRAINING,
    Flag("test", "Groups are scored on these.", int, usual="1 year", heading=flags.WINDOWS_HEADING),
    *flags.RUNNING,
)
def compare(given: Keywords) -> None:
    """Score methods and industry codes out of sample, at matched numbers of groups.

    Each pair of an --embedder and a --clusterer enters too, against --methods or the default.
    """
    result = peermap.compare(**workflow_keywords(given, "compare"))
    say("", *result.headlines(), "")
    table = result.table
    sizes = table["smallest"].map("{:.0f}".format) + table["largest"].map("-{:.0f}".format)
    for title, headings in HEADINGS.items():
        shown = table[["groups", "method"]].copy()
        for metric, heading in headings.items():
            if table[metric].notna().any():
                shown[heading] = list(map(_with_error, table[metric], table[f"{metric}_se"]))
        if "ratio" in headings:
            shown = shown.assign(rival=table["versus"], sizes=sizes)
        show_table(shown, title)
    sign_off(result)


def _with_error(mean: float, error: float) -> str:
    if isnan(mean):
        return ""
    return f"{mean:.3f}" if isnan(error) else f"{mean:.3f} ±{error:.3f}"
