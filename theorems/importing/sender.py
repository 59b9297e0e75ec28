"""Takes one file a step further. It asks the database what has been done, so a second run is the first one resumed."""

from dataclasses import dataclass, field

from django.db.models import Q, QuerySet

from lean_worker import messages
from lean_worker.toolchain import judge_version
from prove2me.accounts.models import User
from prove2me.errors import Invalid
from theorems.access import theorems_open_to, visible_submissions
from theorems.importing import cutting_job
from theorems.importing.files import LeanFile
from theorems.importing.reading import Reader
from theorems.models import Environment, Publication, Submission, Theorem
from theorems.models.jobs import CANCELLED, SERVICE_ERROR
from theorems.publications import modules, publishing
from theorems.queue import jobs
from theorems.submissions import submitting

# Refusals that say nothing final about the file. Any other stands until the file changes.
PASSING = {
    SERVICE_ERROR,
    CANCELLED,
    "time_limit",
    "resource_limit",
    "unknown_import",
    "private_import",
    "unproved_import",
}


@dataclass(frozen=True)
class Judging:
    job_id: int


@dataclass
class Sender:
    """Its steps give a status or the job to wait for, and raise an `ApiError` for a file that has failed."""

    account: User
    environment: Environment
    private: bool
    reader: Reader
    _awaited: set[int] = field(default_factory=set)

    def theorems(self) -> QuerySet[Theorem]:
        return theorems_open_to(self.account.pk).filter(environment=self.environment)

    def is_published(self, module: str) -> bool:
        return self.theorems().filter(module_name=module).exists()

    def publish(self, module: str, file: LeanFile | None) -> str | Judging:
        """Without a file, the module has to be here already."""
        item = file.item(module, self.reader) if file else None
        if theorem := self.theorems().filter(module_name=module).first():
            self._require_usable(theorem, item)
            return theorem.status
        if item is None:
            raise Invalid("unknown_import", "It is neither in the folder nor published in this environment.")
        same = Publication.objects.filter(account=self.account, environment=self.environment, is_private=self.private)
        same = same.filter(
            team=None, module_name=module, preamble=item.preamble, formal_statement=item.formal_statement
        )
        last = same.order_by("job_id").last()
        if last and last.error_code and (last.job_id in self._awaited or not self._may_publish_now(last)):
            raise Invalid(last.error_code, last.error_message)
        to = publishing.Destination(self.environment, self.private)
        (publication,) = publishing.publish(self.account, [item], to, kind=cutting_job.KIND, priority=jobs.BACKGROUND)
        return self._await(publication.job_id)

    def _require_usable(self, theorem: Theorem, item: publishing.Publishable | None) -> None:
        if item and not _has_code_of(theorem, item):
            raise Invalid("name_taken", f"{theorem.name} already exists here with different code: rename this one.")
        if theorem.is_private and not self.private:
            raise Invalid("private_import", f"{theorem.name} is here, but private: make it public, or use --private.")

    def _may_publish_now(self, refused: Publication) -> bool:
        if refused.error_code == "metaprogram":
            return refused.is_definition and self.account.is_admin
        if refused.error_code == "name_taken":
            return not Theorem.objects.filter(environment=self.environment, module_name=refused.module_name).exists()
        return refused.error_code in PASSING

    def prove(self, module: str, file: LeanFile) -> str | Judging:
        theorem = self.theorems().select_related("environment").get(module_name=module)
        proof_types, negates = file.proof_types(self.reader), self.reader.states_a_negation
        if len(proof_types) > 1 and negates(file.text, "solution") > negates(theorem.formal_statement, theorem.name):
            proof_types = proof_types[::-1]
        refusals = []
        for proof_type in proof_types:
            submission = self._submission(theorem, file, proof_type)
            if submission.status == Submission.Status.PENDING:
                return self._await(submission.job_id)
            if submission.status in Submission.CHECKED:
                return submission.status
            assert submission.verdict
            refusals.append(Invalid(submission.verdict.error_code, submission.verdict.error_message))
            if refusals[-1].code not in messages.MISMATCH_CODES:
                raise refusals[-1]
        raise refusals[0]

    def _submission(self, theorem: Theorem, file: LeanFile, proof_type: str) -> Submission:
        """The one that these bytes already have, whoever sent it if it passed, or else a new one."""
        same = visible_submissions(self.account).filter(Q(author=self.account) | Q(status__in=Submission.CHECKED))
        same = same.filter(theorem=theorem, proof_type=proof_type, source_digest=submitting.digest_of(file.text))
        last = same.select_related("verdict").defer("source").order_by("job_id").last()
        if last and (last.job_id in self._awaited or not self._may_pass_now(last)):
            return last
        if self.private and not theorem.is_private:
            reason = f"{theorem.name} is public here, so this proof would be too"
            raise Invalid("would_be_public", f"{reason}: to send it, import without --private.")
        return submitting.submit(self.account, theorem, file.text, proof_type, file.credit, priority=jobs.BACKGROUND)

    def _may_pass_now(self, submission: Submission) -> bool:
        code = submission.verdict.error_code if submission.verdict else ""
        if code == "open_premise":
            return submission.imports.filter(imported__first_solution__accepted_at__gt=submission.updated_at).exists()
        if code in messages.MISMATCH_CODES and submission.verdict:
            return submission.verdict.retryable or submission.verdict.judge_version != judge_version()
        return code in PASSING

    def _await(self, job_id: int) -> Judging:
        self._awaited.add(job_id)
        return Judging(job_id)


def _has_code_of(stored: Theorem, item: publishing.Publishable) -> bool:
    """The item is a whole file, and the cut may have fallen in the middle of a line."""
    whole, cut = (item.preamble + item.formal_statement).lstrip("\n"), len(stored.preamble)
    return _lines(modules.draft_of(stored).text) in (_lines(whole), _lines(whole[:cut], whole[cut:].lstrip()))


def _lines(*texts: str) -> list[str]:
    """Without blank lines and trailing spaces, in which a saved copy of a module may differ from it."""
    return [line.rstrip() for text in texts for line in text.split("\n") if line.strip()]
