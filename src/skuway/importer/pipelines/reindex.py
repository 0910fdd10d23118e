"""The site's own command that brings the shop's indexes up to date."""

import os
import signal
import subprocess
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryFile

from skuway.product.message import Message
from skuway.product.problem import Problem, ProblemError
from skuway.product.secrets import without_secrets

LOGGED_LINES = 200


class ReindexFailed(ProblemError):
    def __init__(self, cause: str, output: Sequence[str] = ()) -> None:
        super().__init__(Problem("reindex_failed", cause))
        self.output = output


def reindex(
    command: Sequence[str], folder: Path, limit: timedelta, check_not_stopped: Callable[[], None]
) -> list[str]:
    """Run the command without a shell, and return the end of its output."""
    if not command:
        raise ReindexFailed(Message("The settings no longer have pipelines.reindex_command."))

    with TemporaryFile("w+", encoding="utf-8", errors="replace") as output:
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        except OSError as error:
            raise ReindexFailed(
                Message("The reindex command cannot start: %(error)s.", error=error)
            ) from error

        status = _await_end(process, limit, check_not_stopped)
        output.seek(0)
        lines = [without_secrets(line.rstrip()) for line in deque(output, LOGGED_LINES)]

    if status is None:
        raise ReindexFailed(Message("The reindex command ran past the pipeline's lifetime."), lines)
    if status:
        raise ReindexFailed(
            Message("The reindex command ended with status %(status)s.", status=status), lines
        )
    return lines


def _await_end(
    process: subprocess.Popen[bytes], limit: timedelta, check_not_stopped: Callable[[], None]
) -> int | None:
    deadline = time.monotonic() + limit.total_seconds()
    try:
        while time.monotonic() < deadline:
            with suppress(subprocess.TimeoutExpired):
                return process.wait(timeout=0.5)
            check_not_stopped()
        return None
    finally:
        if process.poll() is None:
            # The whole group, since the command is often a script around PHP.
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
