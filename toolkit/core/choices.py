"""Did people choose between two options, or among more?"""

import numpy as np
import pandas as pd

from toolkit.core import cells

# The keys may differ between these, without any one trial offering more than two.
_SETTINGS = ("participant", "phase", "task", "condition")
_MAX_SLIPS = 0.05  # the share of responses that may be a wrong key


def more_than_two_options(trials: pd.DataFrame, by: list[str]) -> str | None:
    """If some task had more than two responses, a sentence that says so. Without a `response` column, None."""
    if "response" not in trials.columns or trials["response"].nunique() <= 2:
        return None
    answered = trials[trials["response"].notna()]
    settings = [name for name in dict.fromkeys([*by, *_SETTINGS]) if name in trials.columns]
    setting = cells.group_codes(answered, settings)[0]
    pair = cells.group_codes(answered, list(dict.fromkeys([*settings, "response"])))[0]
    setting_of_pair = np.zeros(pair.max() + 1, int)
    setting_of_pair[pair] = setting
    rank = pd.Series(np.bincount(pair)).groupby(setting_of_pair).rank(method="first", ascending=False).to_numpy()
    is_further = pd.Series(rank[pair] > 2)
    task = cells.group_codes(answered, [name for name in ("task", "condition") if name in trials.columns])[0]
    shares = is_further.groupby(task).mean()
    if shares.max() <= _MAX_SLIPS:
        return None
    usual = answered["response"][task == shares.idxmax()].value_counts()
    usual = usual[usual > 0]
    listed = ", ".join(map(str, usual.index[:6])) + (", …" if len(usual) > 6 else "")
    return f"Column 'response' holds {len(usual):,} different answers ({listed}), so there were more than two options."
