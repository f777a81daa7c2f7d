"""An anatomy in real JupyterLab."""

from playwright.sync_api import expect


def test_an_anatomy_takes_the_notebooks_background_in_either_theme(notebook):
    page = notebook.page
    notebook.run("day.anatomy()")
    plot = page.locator(".jp-OutputArea .js-plotly-plot")
    plot.locator(".bars").first.wait_for()
    for theme, text in (("Dark", "rgb(255, 255, 255)"), ("Light", "rgba(0, 0, 0, 0.87)")):
        notebook.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        expect(page.locator(".ts-sentence").first).to_have_css("color", text)
        expect(plot.locator(".main-svg").first).to_have_css("background-color", "rgba(0, 0, 0, 0)")
        expect(page.locator(".ts-research tr").nth(1)).to_have_css("background-color", "rgba(0, 0, 0, 0)")
