"""Trading by clicks, in real JupyterLab."""

from playwright.sync_api import expect

from tests.browser.screen import show

_SCENARIO = """
exchange = tickscope.Exchange()
exchange.limit("buy", 10.00, 300, at="09:30")
exchange.limit("buy", 9.99, 500)
exchange.limit("sell", 10.02, 500)
exchange.limit("sell", 10.00, 200, at="09:31")
exchange.limit("sell", 10.00, 400, at="09:32")
exchange.wait("09:40")
scenario = exchange.day()
"""


def test_an_order_is_placed_moves_up_fills_and_is_reviewed(notebook):
    notebook.python(_SCENARIO)
    screen = show(notebook, "player = scenario.player('09:30:10', trading=True); player")
    ladder, ticket = screen.panel("ladder"), screen.root.locator(".ts-ticket")
    own, position = ladder.locator(".ts-own:visible"), ticket.locator("[data-figure=position]")
    ladder.get_by_text("9.99", exact=True).click()
    expect(own).to_have_text("100 · 500 ahead ×")
    own.click()
    expect(own).to_have_count(0)
    ladder.get_by_text("10.00", exact=True).click()
    expect(own).to_have_text("100 · 300 ahead ×")
    screen.type_time("09:31:30")
    expect(own).to_have_text("100 · 100 ahead ×")
    screen.type_time("09:32:30")
    expect(position).to_have_text("1,100")
    ticket.get_by_label("Size").fill("150")
    screen.button("Buy").click()
    expect(screen.root.get_by_role("alert")).to_contain_text("lots of 100")

    screen.button("Finish and review").click()
    expect(ticket).to_contain_text("bought 100 shares")
    stars = screen.figure("tape", "data.some((trace) => trace.name === 'your buys')")["data"]["your buys"]
    assert stars["y"] == [10.0]
    with notebook.page.expect_download() as download:
        screen.button("Save orders").click()
    saved = f"scenario.rerun(orders={str(download.value.path())!r})"
    assert notebook.python(value=f"{saved}.account.fills.equals(player.account.fills)")
