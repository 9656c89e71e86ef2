"""Run one submission's cells in a process of their own: run_cells.py CELLS.json PASSED.txt SECONDS"""

import _thread
import json
import sys
import threading
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config


def run_cells(cells: list[tuple[str | None, str]], record: Path, seconds: float) -> None:
    """Each named cell's outcome is written at once, so that a later hang or crash cannot lose it."""
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}), ast_node_interactivity="none")
    for name, source in cells:
        timer = threading.Timer(seconds, _thread.interrupt_main)
        timer.start()
        outcome = shell.run_cell(source)
        timer.cancel()
        status = (
            "timed out"
            if isinstance(outcome.error_in_exec, KeyboardInterrupt)
            else "ok"
            if outcome.success
            else "failed"
        )
        with record.open("a", encoding="utf-8") as file:
            file.write(json.dumps([name, status]) + "\n")


if __name__ == "__main__":
    run_cells(json.loads(Path(sys.argv[1]).read_text(encoding="utf-8")), Path(sys.argv[2]), float(sys.argv[3]))
