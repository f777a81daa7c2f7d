"""A report in words: its verdict, its health figures, and a line for each check and finding."""

import numpy as np

from tickscope.checks.diagnosis import Finding
from tickscope.checks.health import Health
from tickscope.checks.result import Result
from tickscope.engine import Replay
from tickscope.language import COMMA, Message, Terms, joined, padded
from tickscope.markets.wording import PHASES, origin_labels

CHECKS = Terms(
    cum_volume="累计成交量",
    last_price="最新价",
    sell_pressure="卖压时序",
    book="盘口档位",
    auction="集合竞价",
    queue="委托队列",
    priority="成交优先级",
    sequence="序号与时序",
    integrity="记录合理性",
)
FILES = Terms({"simulated orders": "模拟委托", "simulated trades": "模拟成交", "simulated snapshots": "模拟快照"})
"""A simulated day has these in place of files."""
NAMED = Message("  {name}: {value}", "  {name}：{value}")
_SEVERITIES = Terms(error="错误", info="提示")

_PROVED = Message("Trading time proved", "已验证的交易时间")
_PASSED = Message("Snapshots passed before repair", "修复前通过的快照")
_ANOMALOUS = Message("Anomalous events", "异常记录")
_DEGRADED = Message("Time degraded", "数据存疑的时间")
_ALL_PASSED = Message("all {count:,}", "全部 {count:,} 个")
_SOME_PASSED = Message("{share} of {count:,}", "{share}（共 {count:,} 个）")
_IN_PHASE = Message("{count:,} in {phase}", "{phase} {count:,} 条")
_NONE, _NOT_CHECKED = Message("none", "无"), Message("not checked", "未检查")

_VERDICT = Message("{name}{labels}: {outcome}", "{name}{labels}：{outcome}")
_LABEL = Message(" ({label})", "（{label}）")
_THE_DAY, _THE_DATA = Message("the day", "全天"), Message("the data's time", "数据时段")
_ERRORS = Message("{count:,} {count:error|errors}, and {extent}", "发现 {count:,} 处错误，{extent}")
_SOUND = Message("no errors, and all of {whole} proved", "没有错误，{whole}均已验证")
_PARTLY_PROVED = Message(
    "no errors found, but only {share} of {whole} proved", "未发现错误，但{whole}只有 {share} 得到验证"
)
_UNPROVED = Message("no errors found, but {extent}", "未发现错误，但{extent}")
_SHARE_PROVED = Message("{share} of {whole} proved", "{whole}的 {share} 已验证")
_BOOK_UNPROVED = Message("the book is not proved: {reason}", "订单簿未经验证：{reason}")

_COUNTS = Message("{failed:>7,} failed of {checked:>9,}  {note}", "检查 {checked:>9,}，未通过 {failed:>7,}  {note}")
_SKIPPED = Message("not checked: {note}", "未检查：{note}")
_FINDING = Message("  {severity}{time} {check}: {message}{where}", "  {severity}{time} {check}：{message}{where}")
_WHERE = Message(" [{file}, line {line}]", "[{file} 第 {line} 行]")


def headline(figures: Health, compared: int, has_events: bool) -> dict[str, str]:
    """`compared` counts snapshots. A share is rounded against the data, so that 100% means all of it."""
    by_phase = [
        _IN_PHASE(count=count, phase=PHASES(phase)).replace("_", " ") for phase, count in figures.anomalies.items()
    ]
    passed = (_ALL_PASSED if figures.passed == 1 else _SOME_PASSED)(share=_percent(figures.passed), count=compared)
    return {
        _PROVED(): _percent(figures.proved),
        _PASSED(): passed if compared else _NOT_CHECKED(),
        _ANOMALOUS(): str(joined(by_phase, COMMA)) or (_NONE() if has_events else _NOT_CHECKED()),
        _DEGRADED(): _percent(figures.degraded, np.ceil) if compared or figures.degraded else _NOT_CHECKED(),
    }


def verdict(replay: Replay, errors: int, proved: float, book: Result) -> str:
    # Where a venue's hours are not known, nothing says whether the data covers the day.
    share = {"share": _percent(proved), "whole": _THE_DAY if replay.market.rules.schedule else _THE_DATA}
    extent = _SHARE_PROVED(**share) if book.checked else _BOOK_UNPROVED(reason=book.note)
    if errors:
        outcome = _ERRORS(count=errors, extent=extent)
    elif proved == 1:
        outcome = _SOUND(**share)
    else:
        outcome = _PARTLY_PROVED(**share) if book.checked else _UNPROVED(extent=extent)
    name = f"{replay.instrument.symbol} {replay.instrument.date or ''}".strip()
    labels = "".join(_LABEL(label=label) for label in origin_labels(replay.feed))
    return _VERDICT(name=name, labels=labels, outcome=outcome)


def check_line(name: str, result: Result) -> str:
    counts = (_COUNTS if result.checked else _SKIPPED)(failed=result.failed, checked=result.checked, note=result.note)
    return f"  {padded(CHECKS(name), 14)}{counts}"


def finding_line(replay: Replay, finding: Finding) -> str:
    return _FINDING(
        severity=padded(_SEVERITIES(finding.severity), 6),
        time=replay.instrument.clock_text(finding.time),
        check=CHECKS(finding.check),
        message=finding.message,
        where=_WHERE(file=FILES(finding.file), line=finding.line) if finding.file and finding.line else "",
    )


def _percent(share: float, rounding: np.ufunc = np.floor) -> str:
    return f"{rounding(share * 1e4) / 1e4:.2%}"
