import zipfile

from playwright.sync_api import expect

import toolkit as tk


def test_from_upload_to_downloaded_report(lab, tmp_path):
    lab.open_cells("import widgets\nwidgets.DataAnalyser()")
    widget = lab.page.locator(".lab-analyser")
    chooser, message, analyse = (
        widget.locator("input[type=file]"),
        widget.locator(".lab-message"),
        widget.get_by_role("button", name="Analyse"),
    )

    (tmp_path / "broken.xlsx").write_text("no workbook")
    chooser.set_input_files(tmp_path / "broken.xlsx")
    expect(message).to_contain_text("could not be read")

    people = (
        tk.SelfAssessor(epsilon=0.3)
        .simulate(150, seed=1)
        .people.rename(columns={"score": "Points", "estimate": "Predicted"})
    )
    people.assign(Section=["<img src=x onerror=alert(1)>", "$b$"] * 75).to_excel(tmp_path / "exam.xlsx", index=False)
    chooser.set_input_files(tmp_path / "exam.xlsx")
    expect(widget.get_by_label("True score")).to_have_value("Points")
    analyse.click()
    expect(message).to_contain_text("Please fill in “Items in the test”")
    widget.get_by_label("Items in the test").fill("10")
    widget.get_by_label("Options per item").fill("5")
    analyse.click()
    expect(message).to_contain_text("outside 0 to 10")
    widget.get_by_label("Items in the test").fill("20")
    analyse.click()
    expect(widget.locator(".lab-results")).to_contain_text("<img src=x onerror=alert(1)>")
    expect(widget.locator("img[src=x]")).to_have_count(0)
    lab.screenshot(widget, "analyser-scores")

    # Larger than the 10 MB that Jupyter's server accepts in one message.
    for name, n in {"big": 300_000, "small": 300}.items():
        trials = tk.DDM().simulate(n, seed=1, confidence_rt=0.3)
        trials.assign(rt=1000 * trials.rt).drop(columns="confidence_rt").to_csv(tmp_path / f"{name}.csv", index=False)
    assert (tmp_path / "big.csv").stat().st_size > 11e6
    chooser.set_input_files([tmp_path / "big.csv", tmp_path / "small.csv"])
    expect(widget.get_by_label("Response times are in")).to_have_value("ms")
    analyse.click()
    expect(widget.locator("progress")).to_be_visible()
    with lab.page.expect_download() as download:
        widget.get_by_role("button", name="Download report").click()
    download.value.save_as(tmp_path / "report.html")
    with lab.page.expect_download() as download:
        widget.get_by_role("button", name="Download tables and figures").click()
    assert {"fit_ddm.csv", "fit_ddm.svg", "fit_ddm.png"} <= set(zipfile.ZipFile(download.value.path()).namelist())
    assert lab.errors == []

    page = lab.page.context.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("body")).to_contain_text("300000")
    assert page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)") == [True, True]
    lab.screenshot(page.locator("body"), "report")


def test_an_answer_key_and_files_named_after_people(lab, tmp_path, repository):
    levels = (repository / "tests" / "input" / "cases" / "stimulus_levels.csv").read_text().splitlines()
    for name, rows in {"surname_a.csv": levels[1:21], "surname_b.csv": levels[21:]}.items():
        (tmp_path / name).write_text("\n".join([levels[0], *rows]))
    lab.open_cells("import widgets\nwidgets.DataAnalyser()")
    widget = lab.page.locator(".lab-analyser")
    message, analyse = widget.locator(".lab-message"), widget.get_by_role("button", name="Analyse")
    widget.locator("input[type=file]").set_input_files([tmp_path / "surname_a.csv", tmp_path / "surname_b.csv"])
    analyse.click()
    expect(message).to_contain_text("under “Answer key”")
    widget.get_by_label("Answer key").fill("1 = 1 to 3; 2 = > 4")
    analyse.click()
    expect(message).to_contain_text("Say which under “Shared ids in several files”")
    widget.get_by_label("Shared ids").select_option("different people")
    analyse.click()
    results = widget.locator(".lab-results")
    expect(results).to_contain_text("participant 2")
    expect(results).not_to_contain_text("surname_b")
    widget.get_by_text("2 files, as the report numbers them").click()
    expect(widget.locator("li").last).to_have_text("surname_b.csv")
    lab.screenshot(widget, "analyser-answer-key")
    assert lab.errors == []
