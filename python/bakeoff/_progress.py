"""A bar in a notebook, a line on a terminal, and nothing anywhere else."""

import html
import shutil
import sys
import time
from typing import Any

# Work that ends sooner shows no progress.
PATIENCE_SECONDS = 1


class Progress:
    def __init__(self) -> None:
        self.start = time.monotonic()
        self.bar: Any = None
        self.has_line = False

    def show(self, text: str, done: int, total: int) -> None:
        if time.monotonic() - self.start < PATIENCE_SECONDS:
            return
        if is_in_notebook():
            bar = f'<progress value="{done}" max="{total}"></progress> {html.escape(text)}'
            self.draw({"text/html": bar, "text/plain": text})
        elif sys.stderr.isatty():
            self.make_room()
            line = "".join(filter(str.isprintable, text))[: shutil.get_terminal_size().columns - 1]
            print(line, end="", file=sys.stderr, flush=True)
            self.has_line = True

    def draw(self, forms: dict[str, str]) -> None:
        from IPython.display import display

        if self.bar:
            self.bar.update(forms, raw=True)
        else:
            self.bar = display(forms, raw=True, display_id=True)

    def make_room(self) -> None:
        """Erases the terminal's line."""
        if self.has_line:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
            self.has_line = False

    def close(self) -> None:
        self.make_room()
        if self.bar:
            self.draw({"text/html": "", "text/plain": ""})


def is_in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")
