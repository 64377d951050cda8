#!/bin/sh
# Compare peermap with R live, then test the peermap-r plugins. Arguments go to the comparison.
# Set PEERMAP_PRICES to a price file or a fetched data set's name to add real markets.
here=$(dirname "$0")
if [ -e "${PEERMAP_PRICES:-}" ]; then
    PEERMAP_PRICES=$(realpath "$PEERMAP_PRICES")
fi
"$here/with-r.sh" python -m replication.parity "$@" &&
    "$here/with-r.sh" python -m pytest --quiet plugins/peermap-r/tests
