"""From a report to the player, in real JupyterLab."""

from playwright.sync_api import expect

from tests.browser.screen import Screen

_BROKEN = """from tickscope import faults
broken = faults.lose(tickscope.simulate("dive", 6000), "cancel", share=0.01)
report = broken.check()
report"""


def test_a_click_opens_a_finding_in_view_at_the_moment_of_its_row_and_its_mark(notebook):
    notebook.run(_BROKEN)
    page = notebook.page
    rows = notebook.python(value="[f'{broken.player(row).time:%T.%f}'[:-3] for row in report.findings.itertuples()]")
    for number in (1, 0):
        page.get_by_title(f"Open finding {number} in a player").click()
        screen = Screen(page)
        screen.at(rows[number])
        for part in (screen.timer, screen.button("Play")):
            expect(part).to_be_in_viewport(ratio=1)
        expect(screen.root).to_be_focused()
    expect(page.locator(".ts-player")).to_have_count(1)
    expect(page.locator("[data-finding='0']").filter(visible=True)).to_have_count(1)

    page.keyboard.press("End")
    expect(screen.timer).not_to_have_text(rows[0])
    screen.root.locator(".ts-mark-finding").first.press("Enter")
    screen.at(rows[0])
