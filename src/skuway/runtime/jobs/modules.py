"""The modules that declare jobs and scans. A process that runs them loads them all."""

from importlib import import_module

JOB_MODULES: tuple[str, ...] = ()


def load_job_modules() -> None:
    for name in JOB_MODULES:
        import_module(name)
