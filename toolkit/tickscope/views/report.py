"""A report and its explanations as a notebook shows them: plain HTML and SVG, which need no kernel."""

from base64 import b64encode
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from tickscope.checks import Report
from tickscope.checks.explain import Explanation
from tickscope.engine import PlayClock, Replay
from tickscope.model import SECOND, Array
from tickscope.views import theme

if TYPE_CHECKING:
    import plotly.graph_objects as go

_SHOWN = 8
_WIDTH, _BAND = 900, 74
_MUTED = "opacity:.68"
_CELL = "padding:3px 14px 3px 0;vertical-align:top;border:none;background:none"
_BOX = f"font-family:{escape(theme.FONT)};font-size:13px;line-height:1.45;max-width:{_WIDTH}px"
_BAD, _WARN, _GREY = "#d6409f", "#c98a10", "#7d8796"
_COLOURS = {"matched": "#6f97dd", "mismatched": _BAD, "repaired": _WARN, "missing": "#8b5cf6", "unchecked": "#9aa4b255"}
"""These read on light and dark pages alike, and none is the colour of a side."""


@dataclass(frozen=True, repr=False)
class ExplanationView(Explanation):
    _decimals: int

    def _repr_html_(self) -> str:
        def cell(name: str, value: Any) -> str:
            if pd.isna(value):
                return ""
            form = f".{self._decimals}f" if name == "price" else "," if name.endswith(("qty", "difference")) else ""
            return escape(f"{value:%H:%M:%S.%f}"[:-3] if name == "time" else format(value, form))

        def rows(table: pd.DataFrame) -> list[list[str]]:
            return [[cell(*each) for each in row._asdict().items()] for row in table.itertuples(False)]

        books = [
            [f'<b style="color:{_BAD}">{text}</b>' for text in row] if differs else row
            for row, differs in zip(rows(self.books), self.books["difference"].fillna(0) != 0, strict=True)
        ]
        events = self.events.tail(30)[["time", "seq", "kind", "side", "price", "qty", "order_id", "file", "line"]]
        caption = (
            f"The last {len(events)} of {len(self.events):,} events" if len(events) < len(self.events) else "Events"
        )
        heads = ["side", "price", "snapshot", "orders", "rebuilt", "orders", "difference"]
        listed = _table(list(events), rows(events), (1, 4, 5, 6, 8))
        return (
            f'<div style="{_BOX}"><p>{escape(self.finding["message"])}</p>'
            '<div style="display:flex;flex-wrap:wrap;gap:0 24px">'
            f"<div><b>Both books</b>{_table(heads, books, range(1, 7))}</div>"
            f"<div><b>{caption} since the snapshot before</b>{listed}</div></div></div>"
        )


class ReportView(Report):
    __doc__ = Report.__doc__

    def explain(self, finding: Any = 0) -> ExplanationView:
        """Both books side by side, and the events between the two snapshots, for a row of `findings` or its number."""
        return ExplanationView(**self._explained(finding), _decimals=self.replay.market.decimals)

    def plot(self) -> "go.Figure":
        """The day's price over its `timeline`, with the findings marked, as a Plotly figure."""
        import plotly.graph_objects as go

        replay, palette = self.replay, theme.palette_for(self.replay)
        time, price = _price_line(self, 4000)
        traces = [go.Scatter(x=theme.stamps(time), y=price, name="price", line={"color": palette.text, "width": 1})]
        for state, spans in self.timeline.groupby("state", observed=True):
            edges = [theme.stamps(_wall(spans[name])) for name in ("start", "end")]
            x = [value for span in zip(*edges, strict=True) for value in (*span, None)]
            line = {"color": _COLOURS[str(state)][:7], "width": 14}
            traces.append(go.Scatter(x=x, y=[0] * len(x), yaxis="y2", name=str(state), mode="lines", line=line))
        errors = self.findings[self.findings["severity"] == "error"]
        marks = {"symbol": "triangle-down", "size": 11, "color": _BAD}
        text = [theme.plain(message).replace(". ", ".<br>") for message in errors["message"]]
        at = theme.stamps(_wall(errors["time"]))
        traces.append(
            go.Scatter(
                x=at,
                y=[1] * len(at),
                yaxis="y2",
                name="error",
                mode="markers",
                marker=marks,
                text=text,
                hoverinfo="x+text",
            )
        )
        axes = {"yaxis": {"domain": [0.2, 1]}, "yaxis2": {"domain": [0, 0.16], "visible": False, "range": [-0.6, 1.6]}}
        xaxis = {**theme.time_axis(replay), "anchor": "y2"}
        return go.Figure(
            traces, theme.layout(palette, title=theme.plain(self.verdict()), height=340, xaxis=xaxis, **axes)
        )

    def _repr_html_(self) -> str:
        rows = []
        for name, checked, failed, status, note in self.summary.itertuples():
            mark = {"passed": "✓ passed", "failed": f'<b style="color:{_BAD}">✗ failed</b>'}.get(status)
            counts = [f"{checked:,}", f"{failed:,}"] if checked else ["", ""]
            rows.append(
                [
                    name,
                    mark or f'<span style="{_MUTED}">– {status}</span>',
                    *counts,
                    f'<span style="{_MUTED}">{escape(note)}</span>',
                ]
            )
        summary = _table(["check", "", "checked", "failed", ""], rows, (2, 3))
        return f'<div style="{_BOX}">{health_html(self)}{_timeline_svg(self)}{summary}{_findings_html(self)}</div>'


def check(replay: Replay, tolerance: int = 0) -> ReportView:
    """Check the rebuild against every snapshot, and the events against each other.

    The report has `ok`, `health`, `summary`, `findings`, `by_snapshot`, `timeline` and `explain(finding)`. A level's
    size may be off by `tolerance` shares, such as one lot, without failing `book`.
    """
    return ReportView(replay, tolerance)


def health_html(report: Report) -> str:
    """The verdict and the three health figures."""
    colour = "inherit" if report.ok else _BAD
    figures = "".join(
        f'<div><div style="font-size:20px;font-weight:600">{escape(value)}</div>'
        f'<div style="{_MUTED}">{name}</div></div>'
        for name, value in report.headline().items()
    )
    return (
        f'<div style="font-size:15px;font-weight:600;color:{colour}">{escape(report.verdict())}</div>'
        f'<div style="display:flex;flex-wrap:wrap;gap:6px 40px;margin:8px 0">{figures}</div>'
    )


def _findings_html(report: Report) -> str:
    rows = []
    for f in report.findings.head(_SHOWN).itertuples():
        times = dict.fromkeys(f"{time:%H:%M:%S}" for time in (f.time, f.end))
        where = (
            f' <span style="{_MUTED}">{escape(f.file)}, line {f.line}</span>'
            if pd.notna(f.file) and pd.notna(f.line)
            else ""
        )
        cause = escape(f.cause if pd.notna(f.cause) else f.check)
        label = (
            f'<b style="color:{_BAD}">{cause}</b>' if f.severity == "error" else f'<span style="{_MUTED}">info</span>'
        )
        rows.append(
            [
                str(f.Index),
                f'<span style="white-space:nowrap">{" – ".join(times)}</span>',
                label,
                escape(f.message) + where,
            ]
        )
    more = len(report.findings) - len(rows)
    footer = f'<div style="{_MUTED}">and {more:,} more in <code>.findings</code></div>' if more else ""
    return _table(["", "when", "finding", ""], rows, ()) + footer if rows else ""


def _table(heads: list[str], rows: list[list[str]], numeric: Any) -> str:
    """Cells are HTML already."""

    def line(cells: list[str], tag: str) -> str:
        styled = (
            f'<{tag} style="{_CELL};text-align:{"right" if i in numeric else "left"}">{cell}</{tag}>'
            for i, cell in enumerate(cells)
        )
        return f'<tr style="background:none;border-bottom:1px solid #8884">{"".join(styled)}</tr>'

    style = (
        "margin:10px 0;border-collapse:collapse;font-size:12.5px;table-layout:auto;font-variant-numeric:tabular-nums"
    )
    return f'<table style="{style}">{line(heads, "th")}{"".join(line(row, "td") for row in rows)}</table>'


def _wall(times: pd.Series) -> Array:
    return times.dt.tz_localize(None).to_numpy("datetime64[ns]").view(np.int64)


def _price_line(report: Report, points: int) -> tuple[Array, Array]:
    replay, clock = report.replay, PlayClock.of(report.replay)
    time = clock.time(np.linspace(0, clock.length, points).astype(np.int64))
    count = replay.tape.count_at(replay.position_at(time))
    return time[count > 0], replay.instrument.to_currency(replay.tape.price[count[count > 0] - 1])


def _timeline_svg(report: Report) -> str:
    clock, spans = PlayClock.of(report.replay), report.timeline

    def x(time: Array) -> Array:
        return np.clip(clock.played(time) / max(clock.length, 1), 0, 1) * _WIDTH

    time, price = _price_line(report, 450)
    y = 56 - 52 * (price - price.min()) / (np.ptp(price) or 1) if len(price) else price
    points = " ".join(f"{across:.0f},{down:.0f}" for across, down in zip(x(time), y, strict=True))
    parts = [f'<polyline points="{points}" fill="none" stroke="{_GREY}"/>']
    start, end = x(_wall(spans["start"])), x(_wall(spans["end"]))
    for state in ("unchecked", "matched", "repaired", "missing", "mismatched"):
        # The worst states are drawn last, and wide enough to see.
        here = (spans["state"] == state).to_numpy()
        boxes = dict(zip(start[here].astype(int), np.maximum(np.ceil(end - start), 2)[here].astype(int), strict=True))
        path = "".join(f"M{min(left, _WIDTH - 2)} {_BAND}h{width}v12h-{width}z" for left, width in boxes.items())
        parts.append(f'<path d="{path}" fill="{_COLOURS[state]}"/>')
    errors = np.unique(x(_wall(report.findings["time"][report.findings["severity"] == "error"])).astype(int))
    parts.append(f'<path d="{"".join(f"M{left + 1} {_BAND - 2}l-5-9h10z" for left in errors)}" fill="{_BAD}"/>')
    step = next((s for s in (1, 10, 60, 600, 1800, 3600) if clock.length <= 10 * s * SECOND), 4 * 3600) * SECOND
    ticks = clock.grid(step)
    for across, tick in dict(zip(x(ticks).astype(int), ticks, strict=True)).items():
        if clock.start <= tick <= clock.end:
            anchor = "start" if across < 20 else "end" if across > _WIDTH - 20 else "middle"
            label = report.replay.instrument.clock_text(tick)[: 5 if step >= 60 * SECOND else 8]
            parts.append(
                f'<text x="{across}" y="101" text-anchor="{anchor}" font-size="11" fill="{_GREY}">{label}</text>'
            )
    legend = "".join(
        f'<span style="margin-right:14px"><span style="color:{colour}">■</span> {state}</span>'
        for state, colour in _COLOURS.items()
        if (spans["state"] == state).any()
    )
    # As an image, because Lab strips inline SVG from a notebook that it does not yet trust.
    picture = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} 106" font-family="sans-serif">'
        f"{''.join(parts)}</svg>"
    )
    source = f"data:image/svg+xml;base64,{b64encode(picture.encode()).decode()}"
    return f'<img src="{source}" width="{_WIDTH}" alt="Price and checks over the day"><div>{legend}</div>'
