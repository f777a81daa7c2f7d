"""Make the shipped samples again: `python -m tickscope.samples`."""

from typing import Any

from tickscope.exchange import simulate_feed
from tickscope.samples import FOLDER
from tickscope.samples.packing import write_feed

RECIPES: dict[str, dict[str, Any]] = {
    "calm": {"scenario": "calm", "events": 100_000, "seed": 1, "style": "shanghai", "prev_close": 26.40},
    "dive": {"scenario": "dive", "events": 120_000, "seed": 0, "style": "shenzhen", "prev_close": 30.00},
    "limit-down": {"scenario": "limit-down", "events": 110_000, "seed": 2, "symbol": "609998", "prev_close": 18.50},
}

if __name__ == "__main__":
    for name, recipe in RECIPES.items():
        path = FOLDER / f"{name}.zip"
        write_feed(simulate_feed(**recipe), path)
        print(f"{path.name}: {path.stat().st_size:,} bytes")
