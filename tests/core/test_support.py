import io
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from toolkit.core.parallel import run_jobs, stop_if_abandoned
from toolkit.core.results import Result
from toolkit.core.spreadsheet import csv_bytes


def test_an_interrupt_cancels_the_jobs_that_have_not_started():
    started = []

    def job(number):
        started.append(number)
        if number == 2:
            raise KeyboardInterrupt
        time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt), ThreadPoolExecutor(1) as pool:
        run_jobs(job, range(2_000), "test", executor=pool)
    assert len(started) < 1_000


def test_an_interrupt_also_stops_a_long_job_that_is_running():
    running, finished = threading.Event(), []

    def job(number):
        if number == 0:
            running.wait()
            raise KeyboardInterrupt
        running.set()
        for _ in range(3_000):
            stop_if_abandoned()
            time.sleep(0.01)
        finished.append(number)

    with pytest.raises(KeyboardInterrupt):
        run_jobs(job, range(2), "test", threads=2)
    assert finished == []


def test_text_stays_text_in_a_spreadsheet_and_numbers_stay_numbers():
    table = pd.DataFrame({"=name": ["=1+1", " @x", "-2+3", "+1", "plain"], "value": [-1.5, 0, 1, 2, 3]})
    read = pd.read_csv(io.BytesIO(csv_bytes(table)))
    assert read["'=name"].tolist() == ["'=1+1", "' @x", "'-2+3", "'+1", "plain"]
    assert read["value"][0] == -1.5


def test_a_result_escapes_text_labels_simulations_and_keeps_files(tmp_path):
    result = Result(title="<b>", table=pd.DataFrame({"who": ["<script>"]}), notes=["<i>"], simulated=True, draw=list)
    page = result._repr_html_()
    assert "&lt;script&gt;" in page and "<i>" not in page and "(simulated data)" in page
    (tmp_path / "mine.csv").write_text("precious")
    with pytest.raises(FileExistsError):
        result.to_csv(tmp_path / "mine.csv")
    assert (tmp_path / "mine.csv").read_text() == "precious"
    result.to_csv(tmp_path / "new.csv")
    assert pd.read_csv(tmp_path / "new.csv").simulated.all()
