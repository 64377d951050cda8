import numpy as np
import pandas as pd

import peermap
from peermap.objectives.comovement import PeerR2


def test_peer_r2_scores_the_later_returns_by_company_id():
    market = peermap.simulate_market(40, 100, 4)
    groupings = pd.DataFrame([market.sectors, market.sectors.set_axis(market.sectors.index[::-1])])
    right, wrong = PeerR2().score(market.returns * np.nan, market.returns.iloc[:, ::-1], groupings)
    assert right > 0.1 > wrong
