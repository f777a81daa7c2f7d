"""The built-in venues, one file for each market. Importing a file registers its venues."""

from tickscope.markets.venues import beijing, china_futures, cme, crypto, ice_and_eurex, shanghai, shenzhen, us_stocks

__all__ = ["beijing", "china_futures", "cme", "crypto", "ice_and_eurex", "shanghai", "shenzhen", "us_stocks"]
