#!/bin/sh
# Rebuild the results in replication/ from the public data, which is fetched at first use.
#   replication/rebuild.sh [PART ...]     by default, all the parts in the last lines of this file
# EIKON_INDUSTRIES may name a file of GICS codes for eikon-315, which has no public ones.
set -eu
codes=${EIKON_INDUSTRIES:+$(realpath "$EIKON_INDUSTRIES")}
cd "$(dirname "$0")/.."
python=.venv/bin/python

paper() {
    $python replication/paper/rebuild.py ${codes:+--eikon-industries "$codes"}
}

classification() {
    folder=replication/classification
    # The scripts refuse to write over a file.
    rm -f $folder/results/*-sp500.csv $folder/results/*-simulated.csv
    for measure in seeds monthly confidence newcomers; do
        rm -f $folder/results/$measure.csv
    done
    [ -z "$codes" ] || rm -f $folder/results/*-eikon-315.csv
    for script in scoreboard financials; do
        $python $folder/$script.py sp500 --csv $folder/results/$script-sp500.csv
        [ -z "$codes" ] || $python $folder/$script.py eikon-315 --industries "$codes" \
            --csv $folder/results/$script-eikon-315.csv
    done
    $python $folder/scoreboard.py simulated --methods default standardised+ward \
        --csv $folder/results/scoreboard-simulated.csv
    $python $folder/scoreboard.py sp500 --levels 11 25 70 --methods default ward standardised+ward \
        --csv $folder/results/nested-sp500.csv
    $python $folder/diagnostics.py sp500 --results $folder/results
}

valuation() {
    # Release 0.1.0 is one of the rivals. It comes from the git history, and reads the same files.
    release=$(mktemp -d)
    git archive 8b4f6b9 src | tar -x -C "$release"
    data=$($python -c 'import peermap; print(peermap.fetch("sp500").prices.parent)')
    PYTHONPATH="$release/src" $python -m peermap value "$data/prices.parquet" --test-from 2015 \
        --fundamentals "$data/fundamentals.csv" --industries "$data/industries.csv" \
        --out "$release/run"
    $python replication/valuation/run.py sp500 --test-from 2015 --earlier "$release/run/values.csv"
    rm -r "$release"
}

risk() {
    $python replication/risk/run.py sp500
    $python replication/risk/run.py eikon-315 ${codes:+--industries "$codes"}
    $python replication/risk/ranges.py sp500
}

portfolio() {
    $python replication/portfolio/run.py charge
    $python replication/portfolio/run.py default
}

methods() {
    # A run refuses a folder that is in use.
    rm -rf runs/four-methods
    $python -m peermap backtest --config replication/methods/four-methods.toml
    cp runs/four-methods/joined/table.csv runs/four-methods/joined/table.tex replication/methods/
}

inference() {
    $python replication/inference/simulate.py
}

parity() {
    PEERMAP_PRICES=eikon-315 replication/parity/run.sh --report replication/parity/report.md
}

speed() {
    with_r="replication/parity/with-r.sh python -m"
    $with_r replication.speed.study eikon-315 ${codes:+--industries "$codes"}
    $with_r replication.speed.one_map specc
    $python -m replication.speed.one_map map
    $python -m replication.speed.growth
    $python -m replication.speed.commands
    $python -m replication.speed.shortcut sp500 eikon-315 --reference-maps 9
    for script in classify value reading; do
        $python replication/speed/$script.py >replication/speed/results/$script.txt
    done
}

[ $# -gt 0 ] || set -- paper classification valuation risk portfolio methods inference parity speed
for part; do
    $part
done
