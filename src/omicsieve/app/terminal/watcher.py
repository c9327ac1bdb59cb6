"""Follow a run by Snakemake's log events, and show only what its user needs.

A logger plugin gets the same events, but not the jobs to come, and only `--logger` loads one.
"""

import logging
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from snakemake.common import NOTHING_TO_BE_DONE_MSG
from snakemake.jobs import Job
from snakemake.logging import ColorizingTextHandler, logger
from snakemake.settings.enums import Quietness
from snakemake.workflow import Workflow
from snakemake_interface_logger_plugins.common import LogEvent

from omicsieve.app.jobs.logs import FAULT_MARK, fault_in, keep_jobs_quiet, warnings_in
from omicsieve.app.terminal.account import Account
from omicsieve.app.terminal.progress import Progress
from omicsieve.app.terminal.screen import Screen
from omicsieve.app.terminal.work import title_of

# A run prints at most 60 lines: these, a few of its own and Snakemake's, and the account.
_NOTICE_LINES, _FAULT_LINES, _PROGRESS_LINES = 5, 14, 3
_SECONDS_BEFORE_PROGRESS = 30
_WORTH_SHOWING = re.compile("SLURM run ID|Nothing to be done|Will exit after finishing")
_INTERRUPTED = "Terminating processes on user request"
_NO_MESSAGE = "A job ended without a message. It may have been killed for lack of memory."
# What Snakemake adds to the news of a failed job.
_ECHOES = re.compile(
    "CalledProcessError in file|Exiting because a job execution failed"
    "|At least one job did not complete successfully"
)


class Watcher(logging.Handler):
    def __init__(
        self,
        workflow: Workflow,
        studies: list[str],
        papers: list[Path],
        is_current: Callable[[Path], bool],
    ) -> None:
        super().__init__()
        self._workflow = workflow
        self.screen = Screen(sys.stderr, colour=not workflow.output_settings.nocolor)
        self._account = Account(self.screen, studies, papers, is_current)
        self._progress = Progress(1)
        self._jobs: dict[int, Job] = {}
        self._said: set[str] = set()
        self._room = {"notice": _NOTICE_LINES, "fault": _FAULT_LINES}
        self._last_progress, self._n_progress = time.monotonic(), 0
        self._is_brief = self._is_running = self._is_interrupted = False
        self._has_failed = self._has_nothing_to_do = False

    def attach(self) -> None:
        """Snakemake's own lines stay if an option asks for details, or names another logger."""
        options = self._workflow.output_settings
        logger.addHandler(self)
        if not (
            options.verbose
            or options.printshellcmds
            or options.debug_dag
            or options.show_failed_logs
        ):
            for handler in logger.handlers:
                if isinstance(handler, ColorizingTextHandler):
                    handler.addFilter(self._is_left_to_snakemake)
                    self._is_brief = True
                    keep_jobs_quiet()

    def emit(self, record: logging.LogRecord) -> None:
        with self._harmless(record):
            self._follow(record)

    @contextmanager
    def _harmless(self, record: logging.LogRecord) -> Iterator[None]:
        """A fault in the display is shown, but must not cost the run its jobs."""
        try:
            yield
        except Exception:
            self.handleError(record)

    def _follow(self, record: logging.LogRecord) -> None:
        event = getattr(record, "event", None)
        self._is_running |= event == LogEvent.WORKFLOW_STARTED
        if not self._is_running:
            return
        fields = vars(record)
        if event == LogEvent.JOB_STARTED:
            self._start(fields["jobs"])
        elif event == LogEvent.JOB_FINISHED and fields["job_id"] in self._jobs:
            self._finish(self._jobs[fields["job_id"]])
        elif event == LogEvent.JOB_ERROR and fields["jobid"] in self._jobs:
            self._fail(self._jobs[fields["jobid"]], fields["rule_msg"], fields["log"])
        elif record.msg:
            self._pass_on(record)

    def close(self) -> None:
        """Snakemake closes its handlers last, after any error, and with nothing to do as well."""
        self.screen.clear_bar()
        if self._is_running:
            self._is_running = False
            with self._harmless(logging.makeLogRecord({})):
                self._end()
        super().close()

    def _is_left_to_snakemake(self, record: logging.LogRecord) -> bool:
        """Listings such as --dag and --lint start no workflow, and keep their output."""
        return not self._is_running and getattr(record, "event", None) != LogEvent.WORKFLOW_STARTED

    def _start(self, jobids: Sequence[int]) -> None:
        workflow = self._workflow
        unfinished = list(workflow.dag.needrun_jobs())
        is_first = not self._jobs
        if is_first:
            self._progress = Progress(workflow.cores if workflow.local_exec else workflow.nodes)
        self._jobs |= {job.jobid: job for job in unfinished}
        self._progress.start([self._jobs[one] for one in jobids if one in self._jobs], unfinished)
        if self._shows_progress() and not self.screen.can_draw:
            self._say_progress()
        elif self._shows_progress() and is_first:
            self.screen.show_bar(self._progress.status)

    def _shows_progress(self) -> bool:
        quiet = self._workflow.output_settings.quiet or ()
        return self._is_brief and {Quietness.ALL, Quietness.PROGRESS}.isdisjoint(quiet)

    def _say_progress(self) -> None:
        """A pipe gets a line at each quarter, unless the run is short."""
        status = self._progress.status()
        is_due = (status.share or 0) * (_PROGRESS_LINES + 1) >= self._n_progress + 1
        if is_due and time.monotonic() - self._last_progress >= _SECONDS_BEFORE_PROGRESS:
            self._last_progress, self._n_progress = time.monotonic(), self._n_progress + 1
            self.screen.say([f"Progress: {status}"])

    def _finish(self, job: Job) -> None:
        self._progress.finish(job)
        if self._is_brief and job.log:
            for warning in warnings_in(Path(job.log[0])):
                self._say_once("notice", warning)
        if job.rule.name == "test_associations" and not (self._has_failed or self._workflow.touch):
            tables = Path(job.output.shortlist).parent
            cohort = Path(job.input.cohort).with_name("cohort.json")
            self._account.say_shortlist(job.wildcards.study, tables, cohort)

    def _fail(self, job: Job, cause: str | None, logs: Sequence[str]) -> None:
        self._progress.abandon(job)
        if self._is_interrupted:
            return
        name = title_of(job) or job.rule.name
        if job.attempt <= job.restart_times:
            self._say_once("notice", "A job failed, and is tried again.")
            return
        fault = fault_in(Path(job.log[0])) if job.log else None
        fault = fault or f"{FAULT_MARK}{cause or _NO_MESSAGE}"
        paths = [Path(log) for log in logs if Path(log).exists()]
        self._say_once("fault", fault, [f"  Log ({name}): {path.absolute()}" for path in paths])
        self._has_failed = True

    def _pass_on(self, record: logging.LogRecord) -> None:
        text = record.getMessage().strip()
        self._is_interrupted |= text.startswith(_INTERRUPTED)
        self._has_nothing_to_do |= text == NOTHING_TO_BE_DONE_MSG
        is_error = record.levelno >= logging.ERROR
        if not self._is_brief or _ECHOES.search(text) or (is_error and self._is_interrupted):
            return
        if is_error:
            self._say_once("fault", text)
        elif record.levelno == logging.WARNING:
            self._say_once("notice", text)
        elif _WORTH_SHOWING.match(text):
            self.screen.say([text])

    def _say_once(self, kind: str, text: str, more: Sequence[str] = ()) -> None:
        """The first failed job is shown whole. What finds no room after it is in the logs."""
        lines = [*text.splitlines(), *more]
        is_first_fault = kind == "fault" and not self._has_failed and self._room[kind] > 0
        if text not in self._said and (is_first_fault or len(lines) <= self._room[kind]):
            self._said.add(text)
            self._room[kind] -= len(lines)
            self.screen.say(lines)

    def _end(self) -> None:
        workflow = self._workflow
        if self._is_interrupted:
            self.screen.say(["Stopped. Finished jobs are kept: run the same command to continue."])
        elif self._has_nothing_to_do or (self._jobs and not any(workflow.dag.needrun_jobs())):
            self._account.say_results()
        else:
            logs = workflow.logger_manager.get_logfile()[:1]
            self.screen.say(f"The run stopped. Finished jobs are kept. See {log}" for log in logs)


def clear_bar() -> None:
    """Call this before an exit that closes no handler."""
    for handler in logger.handlers:
        if isinstance(handler, Watcher):
            handler.screen.clear_bar()
