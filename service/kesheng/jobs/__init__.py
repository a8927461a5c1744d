"""Work that is deferred and run later: on Procrastinate with PostgreSQL, in a table with SQLite.

A job is a kind and the id of its subject, and nothing else. The subject's row is the truth, so a
job must be safe to run twice, and must do nothing once its subject is gone.
"""

from kesheng.jobs.job import Handler, Kind
from kesheng.jobs.queues import defer, defer_missing, unfinished
from kesheng.jobs.runner import Runner

__all__ = ["Handler", "Kind", "Runner", "defer", "defer_missing", "unfinished"]
