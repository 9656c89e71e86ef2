import re

from playwright.sync_api import expect

SLOW_WIDGET = """
import time, widgets

class Slow(widgets.DunningKrugerCurve):
    def frame(self, **values):
        time.sleep(0.2)
        return super().frame(**values)

widget = Slow(epsilon=0.4, alpha=0.3)
widget
"""
ALIVE = "len(__import__('ipywidgets').widgets.widget._instances)"
DRAG = """(slider) => {
    for (let k = 0; k <= 100; k += 1) {
        slider.value = k / 100;
        slider.dispatchEvent(new Event("input"));
    }
}"""


def test_limits_stale_updates_reloads_and_reruns(lab):
    lab.open_cells(SLOW_WIDGET)
    widget = lab.page.locator(".lab-explorer")
    alive = lab.ask_kernel(ALIVE)

    widget.get_by_label("Slope α").press("End")
    expect(widget.locator("code")).to_contain_text("epsilon=0.4, alpha=0.4")
    widget.get_by_label("Error rate").press("Home")
    expect(widget.locator("code")).to_contain_text("epsilon=0, alpha=0")
    expect(widget.get_by_label("Slope α")).to_have_value("0")

    widget.get_by_label("Prior mean").evaluate(DRAG)
    expect(widget.locator("code")).to_contain_text("prior_mean=1,")
    expect(widget).to_have_attribute("data-painted", "5")  # 101 moves cost two frames

    lab.reload()
    expect(widget.locator("canvas")).to_be_visible()
    widget.get_by_label("Prior mean").press("ArrowRight")
    expect(widget.locator("code")).to_contain_text(re.compile(r"prior_mean=1\.01,"))

    for _ in range(3):
        lab.run_all()
    assert lab.ask_kernel(ALIVE) == alive
    expect(widget.locator("canvas")).to_have_count(1)
    assert lab.errors == []
