"""China's futures exchanges. A night session belongs to the next business day, so Friday night's is Monday's."""

from dataclasses import replace

from tickscope.markets.venue import Board, Venue
from tickscope.model import Unit

_COMMODITY_DAY = {
    "09:00": "continuous",
    "10:15": "pause",
    "10:30": "continuous",
    "11:30": "lunch",
    "13:30": "continuous",
    "15:00": "closed",
}
_FUTURES = Venue("", "Asia/Shanghai", unit=Unit.CONTRACTS, day_starts="18:00", night_skips_weekend=True, red_up=True)


def _until(night_ends: str, name: str) -> Venue:
    return replace(_FUTURES, name=name, night={"21:00": "continuous", night_ends: "pause"}, schedule=_COMMODITY_DAY)


def _in_shanghai(name: str) -> Venue:
    """Here some products trade later into the night than the rest."""
    precious_and_crude = Board(r"(au|ag|sc)\d", _until("02:30", name))
    metals = Board(r"(cu|bc|al|ao|ad|zn|pb|ni|sn|ss)\d", _until("01:00", name))
    return replace(_until("23:00", name), boards=(precious_and_crude, metals))


SHFE = _in_shanghai("SHFE").register()
INE = _in_shanghai("INE").register()
DCE = _until("23:00", "DCE").register()
CZCE = _until("23:00", "CZCE").register()
GFEX = replace(_FUTURES, name="GFEX", schedule=_COMMODITY_DAY).register()

_INDEX_DAY = {"09:30": "continuous", "11:30": "lunch", "13:00": "continuous"}
_TREASURIES = Board(r"T[SFL]?\d", replace(_FUTURES, schedule=_INDEX_DAY | {"15:15": "closed"}))
CFFEX = replace(_FUTURES, name="CFFEX", schedule=_INDEX_DAY | {"15:00": "closed"}, boards=(_TREASURIES,)).register()
