"""The trading player from Python. tests/browser clicks it."""

import pytest

import tickscope
from tickscope.rerun import desk


@pytest.fixture(scope="module")
def day():
    return tickscope.simulate("calm", 3000)


@pytest.fixture
def player(day, monkeypatch):
    """It looks only a little ahead, so that even this small day is matched in many pieces."""
    monkeypatch.setattr(desk, "_AHEAD", 200)
    monkeypatch.setattr(desk, "_MARGIN", 50)
    return day.player("10:00", trading=True)


def ticket(player):
    return player._scene.frames([player._moment])[0]["body"]["trading"]


def test_a_session_reruns_to_the_same_result_from_its_saved_orders(day, player, tmp_path):
    bid = player.book.bids.iloc[0]
    resting, far = player.buy(bid["price"], 300), player.buy(round(bid["price"] - 2, 2), 100)
    assert ticket(player)["orders"][0]["place"] == f"{bid['qty']:,.0f} ahead"
    assert player.book.bids["qty"][0] == bid["qty"] + 300
    player.seek("11:00")
    assert player.sell(None, 400).filled == 400
    assert "T+1" in player.sell(None, 700).reason
    player.seek("14:00")
    shown, so_far = ticket(player), player.account
    assert (resting.status, far.status) == ("filled", "open")
    assert (shown["position"], shown["sellable"], so_far.position) == ("900", "600", 900)
    assert shown["profit"].replace("−", "-") == f"{so_far.profit:+,.2f}"

    player.finish()
    with pytest.warns(UserWarning, match="T\\+1"):
        other = day.rerun(orders=player.account.save(tmp_path / "orders.csv"))
    assert other.digest == player._replay.digest
    assert (other.account.profit, far.status) == (player.account.profit, "cancelled")
    stars = [trace for trace in player._scene.layers(None, player._moment)["tape"]["data"] if "your" in trace["name"]]
    assert sum(len(trace["x"]) for trace in stars) == len(other.account.fills) >= 2


def test_the_future_is_hidden_and_the_clock_goes_only_forward_until_the_end(player):
    order = player.buy(player.book.bids["price"][0], 100)
    assert ticket(player)["fills"] == []
    assert player.account.fills.empty
    with pytest.raises(ValueError, match="only goes forward"):
        player.seek("09:45")
    with pytest.raises(ValueError, match="stays hidden"):
        player.teaching = False
    assert player.selection["time"].max() <= player.time
    player.seek("15:30")
    assert (order.status, player.teaching) == ("filled", False)
    player.seek("09:45")
    with pytest.raises(ValueError, match="session is over"):
        player.buy(30.0, 100)


def test_without_orders_it_shows_the_real_book(day, player):
    for time in ("10:30", "13:30", "14:58"):
        player.seek(time)
        assert player.book.asks.equals(day.book(time).asks)
