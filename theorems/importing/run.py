"""One import from start to end: reads files as there is room in the queue, and waits for their verdicts."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress

from lean_worker import names
from prove2me.errors import ApiError, TooMany
from theorems.importing.folder import Folder
from theorems.importing.schedule import Failure, Need, Schedule, Task
from theorems.importing.sender import Judging, Sender
from theorems.importing.workers import WorkerWatch
from theorems.models import Job, Submission

# Enough to keep many workers busy, and to leave the account most of its own cap.
JOBS_AT_ONCE = 32
MODULES_A_QUERY = 5000


class Import:
    def __init__(self, folder: Folder, sender: Sender, only: str | None, say: Callable[[str], None]) -> None:
        self.folder, self.sender, self.reader, self.say = folder, sender, sender.reader, say
        self.schedule = Schedule()
        self.counts: Counter[str] = Counter()
        """Of the files that are `known` and `finished`, and of those that passed: `new` or `old`."""
        self._seen: set[str] = set()
        """Statements' modules and solutions' paths."""
        self._wanted = [folder.module_named(only)] if only else []
        self._total = 0 if only else len(folder.statements) + len(folder.solutions)
        self._unread = self._read_files(everything=not only)
        self._judging: list[tuple[int, Task]] = []
        self._sent: set[Task] = set()
        self._watch = WorkerWatch(sender.environment, say)

    def run(self) -> None:
        while True:
            self._fill_queue()
            if self._judging or self.schedule.ready:
                self._wait()
            self._refresh(self.schedule.awaited_proofs())
            if not self._judging and not self.schedule.ready:
                self.schedule.release_disproofs()
                if not self.schedule.ready:
                    break
        self._refresh([module for module, status in self.schedule.statuses.items() if status == "Open"])
        self.schedule.conclude()

    def _read_files(self, *, everything: bool) -> Iterator[bool]:
        """Adds one module's files to the schedule at each turn, and what those import before any others."""
        yield from self._read_wanted()
        for module in self.folder.statements if everything else ():
            self._wanted.append(module)
            yield from self._read_wanted()
        for path in self.folder.solutions if everything else ():
            self._add_solution(path)
            yield from self._read_wanted()

    def _read_wanted(self) -> Iterator[bool]:
        while self._wanted:
            module = self._wanted.pop()
            if module not in self._seen:
                self._add_statement(module)
                for path in self.folder.solutions_named_after(module):
                    self._add_solution(path, if_for=module)
            yield True

    def _add_statement(self, module: str) -> None:
        task, imports = Task(self.folder.path_of(module), module), []
        # Sending it will fail in the same way, and say so.
        with suppress(ApiError):
            imports = self.reader.platform_imports(self.folder.read(task.path).text) if task.path else []
        self._seen.add(module)
        self._add(task, [Need(each, each.startswith(names.THEOREMS)) for each in imports])

    def _add_solution(self, path: str, if_for: str | None = None) -> None:
        if path in self._seen:
            return
        target, needs = self.folder.target_of(path, self.sender.is_published), []
        if if_for in (None, target):
            with suppress(ApiError):
                file = self.folder.read(path)
                may_disprove = "disprove" in file.proof_types(self.reader)
                needs = [
                    Need(each, may_disprove and each.startswith(names.THEOREMS))
                    for each in self.reader.platform_imports(file.text)
                ]
            self._seen.add(path)
            self._add(Task(path, target, is_solution=True), [Need(target), *needs])

    def _add(self, task: Task, needs: list[Need]) -> None:
        self.counts["known"] += bool(task.path)
        self._wanted += (need.module for need in needs if need.module not in self._seen)
        self.schedule.add(task, needs)

    def _fill_queue(self) -> None:
        while len(self._judging) < JOBS_AT_ONCE and (self.schedule.ready or next(self._unread, False)):
            if self.schedule.ready:
                task = self.schedule.ready.popleft()
                try:
                    self._advance(task)
                except TooMany:
                    self.schedule.ready.appendleft(task)
                    return

    def _advance(self, task: Task) -> None:
        try:
            file = self.folder.read(task.path) if task.path else None
            if file and task.is_solution:
                outcome = self.sender.prove(task.module, file)
            else:
                outcome = self.sender.publish(task.module, file)
        except TooMany:
            raise
        except ApiError as error:
            self.schedule.failures.append(Failure(task, error.message))
            self._finish(task, "failed")
            return
        if isinstance(outcome, Judging):
            self._judging.append((outcome.job_id, task))
            self._sent.add(task)
            return
        if not task.is_solution:
            self.schedule.note_status(task.module, outcome)
        elif file and outcome == Submission.Status.SKETCH_ACCEPTED:
            self.schedule.note_sketch(task.module, self.reader.platform_imports(file.text))
        if task in self._sent:
            self.counts["new"] += 1
            self._finish(task, outcome if task.is_solution else "published")
        else:
            self.counts["old"] += bool(task.path)
            self._finish(task, "already here")

    def _finish(self, task: Task, word: str) -> None:
        self._sent.discard(task)
        if task.path:
            self.counts["finished"] += 1
            self.say(f"[{self.counts['finished']}/{self._total or self.counts['known']}] {task}: {word}")

    def _wait(self) -> None:
        """Until one of our jobs is done; or for a moment, if the account's other work has used up its cap."""
        ours = Job.objects.filter(pk__in=[job_id for job_id, _ in self._judging], state=Job.State.DONE)
        while True:
            self._watch.pause()
            done = set(ours.values_list("pk", flat=True))
            if done or not self._judging:
                break
        if done:
            self._watch.reset()
        self.schedule.ready.extendleft(reversed([task for job_id, task in self._judging if job_id in done]))
        self._judging = [(job_id, task) for job_id, task in self._judging if job_id not in done]

    def _refresh(self, modules: list[str]) -> None:
        for start in range(0, len(modules), MODULES_A_QUERY):
            found = self.sender.theorems().filter(module_name__in=modules[start : start + MODULES_A_QUERY])
            for module, status in found.values_list("module_name", "status"):
                self.schedule.note_status(module, status)
