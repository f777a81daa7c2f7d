"""A case as a report to print, and its first page as a picture."""

import plotly.graph_objects as go

from tickscope.analysis import LimitAnatomy, length_text, price_text, size_of
from tickscope.checks import run_checks
from tickscope.language import Message
from tickscope.views import assets
from tickscope.views.export.browser import opened
from tickscope.views.export.contents import Contents, Study
from tickscope.views.export.page import render_export
from tickscope.views.export.progress import progress
from tickscope.views.frames.columns import rows
from tickscope.views.frames.frame_batch import FrameBatch
from tickscope.views.frames.header import headers
from tickscope.views.panels.ladder import rungs
from tickscope.views.panels.notes import Chapter, chapters
from tickscope.views.report import health_html
from tickscope.views.research.figures import price_axis, styled_figure, trade_prices
from tickscope.views.theme import axis_times, faded, time_axis

_WIDTH, _PRINT_SCALE = 980, 0.75
"""The report's width in pixels with its padding. Without the padding, and at this scale, it fills an A4 page."""
_LEVELS = 5
_PINS_ACROSS = 24
"""Notes that are closer than this part of the price chart share a pin."""

_PEAK, _LASTED = Message("Peak queue", "封单峰值"), Message("The queue lasted", "封板历时")
_LEFT_BY = {"executed": Message("Executed", "成交"), "cancelled": Message("Cancelled", "撤单")}
_BIDS_LEFT_BY = {"executed": Message("Bids executed", "买盘成交"), "cancelled": Message("Bids cancelled", "买盘撤单")}
_OFFERS_LEFT_BY = {
    "executed": Message("Offers executed", "卖盘成交"),
    "cancelled": Message("Offers cancelled", "卖盘撤单"),
}
_CHANGE, _TOOK = Message("{first} to {last}", "{first} 至 {last}"), Message("It took", "历时")
_DRAW = """(figures) => Promise.all([...document.querySelectorAll(".ts-figure")].map((node) => {
  const { data, layout } = JSON.parse(figures[node.dataset.figure]);
  return Plotly.newPlot(node, data, layout, { staticPlot: true });
})).then(() => document.fonts.ready).then(() => null)"""


def report(contents: Contents, form: str, shown: bool) -> bytes:
    """The "pdf", or the "png": the summary, the notes without their books, and the main anatomy."""
    with progress(3, shown) as bar:
        html, figures = report_page(contents, brief=form == "png")
        bar.update()
        with opened(html, _WIDTH, 300, sharpness=2) as tab:
            bar.update()
            tab.run(_DRAW, figures)
            return tab.picture() if form == "png" else tab.pdf(_PRINT_SCALE)


def report_page(contents: Contents, brief: bool) -> tuple[str, list[str]]:
    """The HTML, and the figures that it numbers. The anatomy that most notes touch comes first, and is summed up."""
    studies = sorted(contents.studies, key=lambda study: -study.notes)
    noted = [study for study in studies if study.notes] or studies
    notes = chapters(contents.replay, contents.notes)
    html = render_export(
        "export/report.html",
        contents,
        brief=brief,
        studies=noted[:1] if brief else noted,
        others=[] if brief else studies[len(noted) :],
        key_figures=_key_figures(contents, studies[0]) if studies else {},
        notes=[(chapter, None if brief else _book(contents, chapter)) for chapter in notes],
        notice=contents.fmt.say("space").join(contents.notice()),
        health=health_html(run_checks(contents.replay)),
        plotly=assets.plotly_js().decode(),
    )
    return html, [_price_figure(contents, notes).to_json(), *(study.figure for study in noted)]


def _key_figures(contents: Contents, study: Study) -> dict[str, str]:
    replay, found = contents.replay, study.found
    if isinstance(found, LimitAnatomy):
        figures, names = {_PEAK(): f"{size_of(replay, found.peak_qty):unit}"}, _LEFT_BY
        length = {_LASTED(): length_text(found.end - found.start)} if found.end else {}
    else:
        first, last = (price_text(replay, price) for price in (found.start_price, found.trough_price))
        figures = {_CHANGE(first=first, last=last): f"{found.trough_price / found.start_price - 1:+.2%}"}
        names = _BIDS_LEFT_BY if found.direction == "down" else _OFFERS_LEFT_BY
        length = {_TOOK(): length_text(found.trough - found.start)}
    known = found.depth[list(names)].dropna()
    return figures | {names[term](): f"{size_of(replay, size):unit}" for term, size in known.items()} | length


def _book(contents: Contents, chapter: Chapter) -> dict[str, object]:
    """The player's header and ladder at a note. One that began before the window shows the window's start."""
    moment = max(chapter.at, contents.first)
    batch = FrameBatch(contents.fmt, [moment], _LEVELS, noted_prices={chapter.price or 0} - {0})
    ladder = rows(rungs(batch))[0] if len(contents.replay.log.effects) else []
    return {
        "clock": contents.replay.instrument.clock_text(moment.time),
        "header": rows(headers(batch))[0],
        "rungs": ladder,
    }


def _price_figure(contents: Contents, notes: tuple[Chapter, ...]) -> go.Figure:
    """The trade price over the window, with the notes' numbers above it."""
    replay, palette, start, end = contents.replay, contents.fmt.colours, contents.first.time, contents.last.time
    settings = {"xaxis": time_axis(replay, start, end), "yaxis": price_axis(replay), "showlegend": False}
    margin = {"l": 64, "r": 24, "t": 28, "b": 28}
    figure = styled_figure([trade_prices(replay, start, end, palette)], palette, height=240, margin=margin, **settings)
    pins: list[list[Chapter]] = []
    for note in notes:
        if pins and note.at.time - pins[-1][0].at.time < (end - start) / _PINS_ACROSS:
            pins[-1].append(note)
        else:
            pins.append([note])
    for together in pins:
        (x,) = axis_times(replay, [max(together[0].at.time, start)])
        label = "–".join(dict.fromkeys(str(note.number) for note in (together[0], together[-1])))
        line = {"color": faded(palette.note, 0.6), "width": 1, "dash": "dot"}
        figure.add_shape(type="line", x0=x, x1=x, yref="paper", y0=0, y1=1, line=line)
        look = {"bgcolor": palette.note, "font": {"color": palette.paper}, "borderpad": 2, "showarrow": False}
        figure.add_annotation(text=label, x=x, yref="paper", y=1, yanchor="bottom", **look)
    return figure
