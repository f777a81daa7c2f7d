import tickscope
from tests import made
from tests.readers.files import SAMPLES


def test_the_text_card():
    assert repr(tickscope.load(SAMPLES / "worked_examples" / "merge")).splitlines() == [
        "DEMO · XX · 2024-03-01",
        "  Rows         0 orders, 5 trades, 3 snapshots",
        "  Time         09:30:00.000 to 09:30:06.000, Asia/Shanghai",
        "  Layout       native (events.csv, snapshots.csv)",
        "  Units        prices in steps of 0.01; quantities in the feed's own units",
        "  Prices       traded from 9.97 to 10.02",
        "  Precision    snapshots only, 1 level a side; every trade",
        "  Cannot show  Single orders, queues, or the book between snapshots: there are no orders.",
        "  Notes        Dropped 1 repeated row.",
    ]


def test_both_cards_name_layout_venue_units_and_limits():
    day = tickscope.load(SAMPLES / "wind", symbol="609999")
    for card in (repr(day), day._repr_html_()):
        for words in ("Wind", "SSE main board", "simulated", "0.01 yuan", "divided by 10,000", "stamps is inferred"):
            assert words in card


def test_a_day_without_date_or_snapshots_says_so():
    card = repr(made.day([made.add("09:30:00", made.BUY, 10, 100, 1)], date=None))
    assert "1 order, " in card and "give no date" in card and "there are no snapshots" in card


def test_users_text_stays_text():
    card = made.day(
        [made.add("09:30:00", made.BUY, 10, 100, 1)], symbol="<i>", venue="<u>", notes=("<img>",)
    )._repr_html_()
    assert all(f"&lt;{tag}&gt;" in card and f"<{tag}>" not in card for tag in ("i", "u", "img"))
