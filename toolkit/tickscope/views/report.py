"""A report and its explanations as a notebook shows them: plain HTML and SVG, which need no kernel."""

from base64 import b64encode
from collections.abc import Hashable
from typing import TYPE_CHECKING, cast

import numpy as np
import pandas as pd

from tickscope.analysis import size_of
from tickscope.checks import Report
from tickscope.checks.diagnosis import CAUSES, Explanation
from tickscope.checks.report import FindingRow
from tickscope.checks.report.text import CHECKS, FILES
from tickscope.checks.result import KINDS, Severity
from tickscope.engine import PlayClock
from tickscope.language import Message, Terms
from tickscope.markets.wording import size_heading
from tickscope.model import SECOND, Array
from tickscope.views import theme
from tickscope.views.pages import render

if TYPE_CHECKING:
    import plotly.graph_objects as go

_SHOWN = 8
_WIDTH = 900
_BAD = "#d6409f"
_COLOURS = {
    "unchecked": "#9aa4b255",
    "matched": "#6f97dd",
    "repaired": "#c98a10",
    "missing": "#8b5cf6",
    "flagged": "#e8702a",
    "mismatched": _BAD,
}
"""From best to worst. These read on light and dark pages alike, and none is the colour of a side."""

_STATES = Terms(
    unchecked="未核对", matched="一致", repaired="已修复", missing="缺失", flagged="自定义检查报错", mismatched="不符"
)
_SIDES = Terms(bid="买盘", ask="卖盘", buy="买", sell="卖")
_COLUMNS = Terms(
    side="方向",
    price="价格",
    snapshot="快照",
    orders="笔数",
    rebuilt="重建",
    difference="差额",
    time="时间",
    seq="序号",
    kind="类型",
    qty="数量",
    order_id="委托号",
    file="文件",
    line="行号",
)
_THIS_ROW = Message("◀ this row", "◀ 此行")
_PRICE, _ERROR = Message("price", "价格"), Message("error", "错误")


class ExplanationView(Explanation):
    def _repr_html_(self) -> str:
        shown = self.excerpt()
        events = shown[["time", "seq", "kind", "side", "price", "qty", "order_id", "file", "line"]]
        page = render(
            "checks/explanation.html",
            message=self.finding["message"],
            books=self._cells(self.books),
            differs=(self.books["difference"].fillna(0) != 0).tolist(),
            events=self._cells(events.assign(**{"": np.where(shown["blamed"], _THIS_ROW(), "")})),
            heading=self._heading,
            blamed=shown["blamed"].tolist(),
            font=theme.FONT,
            bad=_BAD,
        )
        return str(page)

    def _heading(self, column: str) -> str:
        is_size = column in ("snapshot", "rebuilt", "difference", "qty")
        return size_heading(self.replay.instrument, _COLUMNS(column)) if is_size else str(_COLUMNS(column))

    def _cells(self, table: pd.DataFrame) -> list[dict[str, str]]:
        def text(name: str, value: object) -> str:
            if value is None:
                return ""
            if name == "time":
                return f"{value:%H:%M:%S.%f}"[:-3]
            if name == "price":
                return f"{value:.{self.replay.market.decimals}f}"
            if name.endswith(("qty", "difference")):
                return f"{size_of(self.replay, cast(float, value)):number}"
            return str({"kind": KINDS, "side": _SIDES, "file": FILES}.get(name, str)(value))

        return [{str(name): text(str(name), value) for name, value in row.items()} for row in _records(table)]


class ReportView(Report):
    __doc__ = Report.__doc__

    def explain(self, finding: FindingRow = 0) -> ExplanationView:
        """Both books side by side, and the events around the row to blame, for a row of `findings` or its number."""
        return ExplanationView(**vars(super().explain(finding)))

    def plot(self) -> "go.Figure":
        """The day's price over its `timeline`, with the findings marked, as a Plotly figure."""
        import plotly.graph_objects as go

        replay, palette = self.replay, theme.palette_for(self.replay)
        time, price = _price_line(self, 4000)
        traces = [
            go.Scatter(
                x=theme.axis_times(replay, time),
                y=price,
                name=_PRICE(),
                line={"color": palette.text, "width": 1},
            )
        ]
        for state, spans in self.timeline.groupby("state", observed=True):
            edges = [theme.axis_times(replay, _instants(spans[name])) for name in ("start", "end")]
            x = [value for span in zip(*edges, strict=True) for value in (*span, None)]
            line = {"color": _COLOURS[str(state)][:7], "width": 14}
            traces.append(
                go.Scatter(x=x, y=[0] * len(x), yaxis="y2", name=str(_STATES(state)), mode="lines", line=line)
            )
        errors = _errors(self)
        marks = {"mode": "markers", "marker": {"symbol": "triangle-down", "size": 11, "color": _BAD}}
        text = [theme.plain(message).replace(". ", ".<br>").replace("。", "。<br>") for message in errors["message"]]
        at = theme.axis_times(replay, _instants(errors["time"]))
        traces.append(
            go.Scatter(x=at, y=[1] * len(at), yaxis="y2", name=_ERROR(), text=text, hoverinfo="x+text", **marks)
        )
        axes = {
            "xaxis": {**theme.time_axis(replay), "anchor": "y2"},
            "yaxis": {"domain": [0.2, 1]},
            "yaxis2": {"domain": [0, 0.16], "visible": False, "range": [-0.6, 1.6]},
        }
        return go.Figure(traces, theme.layout(palette, title=theme.plain(self.verdict()), height=340, **axes))

    def _repr_html_(self) -> str:
        page = render(
            "checks/report.html",
            report=self,
            picture=b64encode(_timeline_svg(self).encode()).decode(),
            check_name=CHECKS,
            cause_name=CAUSES,
            file_name=FILES,
            legend={
                _STATES(state): colour for state, colour in _COLOURS.items() if (self.timeline["state"] == state).any()
            },
            findings=_records(self.findings.head(_SHOWN)),
            more=max(len(self.findings) - _SHOWN, 0),
            font=theme.FONT,
            bad=_BAD,
        )
        return str(page)

    def _ipython_display_(self) -> None:
        from tickscope.views.player.findings import display_report

        display_report(self, self._repr_html_())


def health_html(report: Report) -> str:
    """The verdict and the health figures."""
    return str(render("checks/health.html", report=report, bad=_BAD))


def _records(table: pd.DataFrame) -> list[dict[Hashable, object]]:
    """A table's rows, with None for what is missing."""
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _errors(report: Report) -> pd.DataFrame:
    return report.findings[report.findings["severity"] == Severity.ERROR]


def _instants(times: pd.Series) -> Array:
    return pd.DatetimeIndex(times).asi8


def _price_line(report: Report, points: int) -> tuple[Array, Array]:
    replay, clock = report.replay, PlayClock.of(report.replay)
    time = clock.time(np.linspace(0, clock.length, points).astype(np.int64))
    count = replay.tape.count_at(replay.position_at(time))
    return time[count > 0], replay.instrument.to_currency(replay.tape.price[count[count > 0] - 1])


def _timeline_svg(report: Report) -> str:
    clock, spans = PlayClock.of(report.replay), report.timeline

    def x(time: Array) -> Array:
        return (np.clip(clock.played(time) / max(clock.length, 1), 0, 1) * _WIDTH).astype(int)

    time, price = _price_line(report, 450)
    y = 56 - 52 * (price - price.min()) / (np.ptp(price) or 1) if len(price) else price
    bands = {}
    for state, colour in _COLOURS.items():
        start, end = (x(_instants(spans[edge][spans["state"] == state])) for edge in ("start", "end"))
        bands[colour] = dict(zip(start, np.maximum(end - start, 2), strict=True))
    seconds = next((s for s in (1, 10, 60, 600, 1800, 3600) if clock.length <= 10 * s * SECOND), 4 * 3600)
    ticks = clock.grid(seconds * SECOND)
    ticks = ticks[ticks <= clock.end]
    labels = [report.replay.instrument.clock_text(tick)[: 5 if seconds >= 60 else 8] for tick in ticks]
    return render(
        "checks/timeline.svg",
        width=_WIDTH,
        prices=zip(x(time), y.round().astype(int), strict=True),
        bands=bands,
        errors=np.unique(x(_instants(_errors(report)["time"]))),
        ticks=dict(zip(x(ticks), labels, strict=True)),
        bad=_BAD,
    )
