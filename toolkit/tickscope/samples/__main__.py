"""Make the shipped samples again: `python -m tickscope.samples`."""

from tickscope.exchange import Scenario, Style, simulate_feed
from tickscope.samples import FOLDER
from tickscope.samples.packing import write_feed

RECIPES: dict[str, tuple[Scenario, int, int, Style, str, str, float]] = {
    # The arguments of `simulate_feed`: scenario, events, seed, style, symbol, date and previous close.
    "calm": ("calm", 100_000, 1, "shanghai", "609999", "2024-03-01", 26.40),
    "dive": ("dive", 120_000, 0, "shenzhen", "009999", "2024-03-01", 30.00),
    "limit-down": ("limit-down", 110_000, 2, "shanghai", "609998", "2024-03-01", 18.50),
}

if __name__ == "__main__":
    for name, recipe in RECIPES.items():
        path = FOLDER / f"{name}.zip"
        write_feed(simulate_feed(*recipe), path)
        print(f"{path.name}: {path.stat().st_size:,} bytes")
