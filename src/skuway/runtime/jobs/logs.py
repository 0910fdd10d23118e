"""Log lines, as text or JSON, that name their tenant and job and hold no password."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

from skuway.product.secrets import without_secrets

_subject: ContextVar[dict[str, object] | None] = ContextVar("log_subject", default=None)


@contextmanager
def logging_about(**subject: object) -> Iterator[None]:
    token = _subject.set(subject)
    try:
        yield
    finally:
        _subject.reset(token)


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        subject = "".join(f"{name}={value} " for name, value in (_subject.get() or {}).items())
        moment = self.formatTime(record, "%Y-%m-%d %H:%M:%S")
        return without_secrets(f"{moment} {record.levelname} {subject}{super().format(record)}")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            **(_subject.get() or {}),
            "message": without_secrets(record.getMessage()),
        }
        if record.exc_info:
            line["traceback"] = without_secrets(self.formatException(record.exc_info))
        return json.dumps(line, ensure_ascii=False)


def start_logging(log_format: str, level: int = logging.INFO) -> None:
    """Send our lines from `level` up, and every library's warnings, to standard error."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter() if log_format == "json" else TextFormatter())
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING))
    logging.getLogger("skuway").setLevel(level)
