import pandas as pd
import pytest
from playwright.sync_api import expect

import toolkit as tk
from toolkit.course.sittings import Sitting

# Three trials in each phase of each task, so that the test takes seconds.
SHORTENED = """
import widgets
from toolkit.course import plans
plans.FORMS["short"] = {"training": ((0,), 3), "test": ((0,), 3)}
"""
WATCH = """(stage) => {
    window.seen = [];
    const note = () => seen.push([stage.dataset.screen, performance.now()]);
    new MutationObserver(note).observe(stage, { attributeFilter: ["data-screen"] });
}"""
# Presses a key a set time after a screen appears, and returns how long that really took.
PRESS_AFTER = """async (stage, [screen, delay, key]) => {
    for (let tries = 0; seen.at(-1)?.[0] !== screen; tries += 1) {
        if (tries > 5000) throw new Error(`no ${screen} screen`);
        await new Promise((resolve) => setTimeout(resolve));
    }
    const shown = seen.at(-1)[1];
    await new Promise((resolve) => setTimeout(resolve, shown + delay - performance.now()));
    const event = new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true });
    stage.dispatchEvent(event);
    return (event.timeStamp - shown) / 1000;
}"""


def play(lab, stage, delays):
    """Plays a trial for each delay, and returns the times that it took to choose and to rate."""
    taken = []
    for delay in delays:
        while (
            lab.page.wait_for_function(
                "() => ['text', 'feedback', 'fixation'].find((s) => s === seen.at(-1)?.[0])"
            ).json_value()
            != "fixation"
        ):
            lab.page.evaluate("seen.push(['left', 0])")
            lab.page.keyboard.press("Space")
        rt = stage.evaluate(PRESS_AFTER, ["stimulus", delay, "c"])
        following = lab.page.wait_for_function(
            "() => !['stimulus', 'blank'].includes(seen.at(-1)[0]) && seen.at(-1)[0]"
        ).json_value()
        taken.append((rt, stage.evaluate(PRESS_AFTER, ["rating", 150, "9"]) if following == "rating" else None))
    return taken


def start(lab, label):
    stage = lab.page.locator(".lab-stage")
    stage.evaluate(WATCH)
    stage.get_by_role("button", name=label, exact=True).click()
    return stage


@pytest.mark.parametrize("manipulation", ["feedback", "difficulty"])
def test_each_task_is_timed_in_the_browser_while_the_kernel_is_busy(lab, manipulation):
    folder = lab.open_cells(SHORTENED, f"widgets.PerceptionTasks(manipulation={manipulation!r})")
    stage = start(lab, "Start")
    lab.notebook("panel.sessionContext.session.kernel.requestExecute({ code: 'sum(range(200_000_000))' })")
    taken = play(lab, stage, [260, 340, 420] * 6)
    seen = lab.page.evaluate("seen")
    expect(stage).to_contain_text(
        "scores you were shown were false" if manipulation == "feedback" else "Your feedback was true"
    )
    expect(lab.page.locator(".lab-experiment img")).to_be_visible()
    lab.screenshot(lab.page.locator(".lab-experiment"), f"finished-{manipulation}")

    trials = tk.pool_results(folder).trials
    assert trials.groupby("task").size().tolist() == [6, 6, 6] and set(trials.response) == {"left"}
    assert set(trials.confidence.dropna()) in ({5}, {2})
    # The widget dates a screen from the start of its frame, and the test from a moment later in that frame.
    gaps = trials[["rt", "confidence_rt"]] - pd.DataFrame(taken, columns=["rt", "confidence_rt"])
    assert (gaps.min() > -0.001).all() and (gaps.median() < 0.017).all()
    screens = pd.DataFrame(seen, columns=["screen", "start"])
    lasted = (-screens.start.diff(-1)).groupby(screens.screen).median()
    assert (lasted["fixation"], lasted["stimulus"]) == pytest.approx((500, 200), abs=17)

    with lab.page.expect_download() as download:
        lab.page.get_by_role("button", name="Download CSV").click()
    assert download.value.path().read_bytes() == next(folder.rglob("*.csv")).read_bytes()


def test_trials_survive_a_reload_and_a_restart_and_keys_stay_in_the_task(lab):
    folder = lab.open_cells(SHORTENED, "tasks = widgets.PerceptionTasks()\ntasks")
    status = lab.page.locator(".lab-experiment .lab-readout")
    stage = start(lab, "Start")
    for key in ["d", "d", "x", "a", "m", "0", "0", "Shift+Enter"]:
        lab.page.keyboard.press(key)
    assert lab.notebook("return panel.content.model.toJSON().cells.map((cell) => cell.cell_type)") == ["code", "code"]
    expect(lab.page.locator(".jp-Dialog")).to_have_count(0)
    play(lab, stage, [250] * 2)
    expect(status).to_contain_text("2 of 18")

    lab.reload()
    stage = start(lab, "Continue")
    play(lab, stage, [250])
    expect(status).to_contain_text("3 of 18")

    deaf = "tasks.receive = lambda *_: None"  # as if the kernel had hung
    lab.notebook(f"await panel.sessionContext.session.kernel.requestExecute({{ code: '{deaf}' }}).done")
    play(lab, stage, [250] * 2)
    lab.restart_kernel()
    assert len(tk.pool_results(folder).trials) == 3
    lab.run_all()
    expect(status).to_contain_text("5 of 18")
    assert len(tk.pool_results(folder).trials) == 5
    lab.page.get_by_role("button", name="Stop here").click()
    expect(stage).to_contain_text("were false")


def test_the_reasoning_study_from_first_estimate_to_the_curve(lab):
    folder = lab.open_cells("import widgets\nwidgets.ReasoningTest()")
    stage = start(lab, "Start")
    lab.page.keyboard.press("Space")

    def enter(number):
        stage.get_by_role("spinbutton").press_sequentially(str(number))
        lab.page.keyboard.press("Enter")

    enter(21)  # more than there are questions
    stage.get_by_role("spinbutton").clear()
    enter(14)
    expect(lab.page.locator(".lab-readout")).to_contain_text("1 of 23")
    items = [step for step in Sitting.latest(folder / "my-results", "reasoning").steps if step["type"] == "choice"]
    for number, item in enumerate(items):
        expect(stage).to_contain_text(item["title"])
        if number == 0:
            lab.screenshot(stage, "reasoning-item")
        choice = next(option for option in item["options"] if (option == item["record"]["key"]) == (number < 7))
        stage.get_by_role("button", name=choice, exact=True).click()
    enter(12)
    expect(stage).to_contain_text("Out of 100")
    enter(60)
    expect(lab.page.locator(".lab-experiment")).to_contain_text(
        "You scored 7. You expected 14 before the test and 12 after it"
    )
    lab.screenshot(lab.page.locator(".lab-experiment"), "finished-reasoning")

    [first] = folder.rglob("*.csv")
    saved = first.read_bytes()
    lab.page.get_by_role("button", name="Start a new sitting").click()
    stage.get_by_role("button", name="Start", exact=True).click()
    expect(stage).to_contain_text("A reasoning test")
    assert first.read_bytes() == saved
