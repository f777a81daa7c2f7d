"""Chicago's futures exchanges, under their market identifier codes. A trading day opens on the evening before."""

from dataclasses import replace

from tickscope.markets.venue import Board, Venue
from tickscope.model import Unit

_CHICAGO = Venue(
    "",
    "America/Chicago",
    unit=Unit.CONTRACTS,
    day_starts="16:30",
    holidays=("01-01", "12-25"),
    night={"17:00": "continuous"},
    schedule={"16:00": "closed"},
)
_MULTIPLIERS = {"ES": 50, "MES": 5, "NQ": 20, "MNQ": 2, "YM": 5, "RTY": 50, "CL": 1000, "GC": 100}


def _contracts(product: str, multiplier: int) -> Board:
    """A contract's code is its product, a letter for the month, and the year's last digits."""
    return Board(rf"{product}[FGHJKMNQUVXZ]\d+$", replace(_CHICAGO, multiplier=multiplier), by_code=False)


CME = replace(_CHICAGO, name="GLBX", boards=tuple(_contracts(*each) for each in _MULTIPLIERS.items())).register()
CFE = replace(_CHICAGO, name="XCBF", boards=(_contracts("VX", 1000),)).register()
