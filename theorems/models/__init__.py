from theorems.models.claims import Claim
from theorems.models.curation import Bookmark, DescriptionVersion, Rating, Vote
from theorems.models.declarations import LibraryIndex, Signature
from theorems.models.environments import Environment
from theorems.models.jobs import Job
from theorems.models.likeness import Likeness, Trait
from theorems.models.modules import CompiledModule, Module, ModuleImport
from theorems.models.publications import Publication
from theorems.models.rejudgements import Rejudgement, Reopening
from theorems.models.revisions import FormerModule, Recompilation
from theorems.models.search import SearchEntry, Term, WordTotal
from theorems.models.submissions import Premise, Submission, SubmissionImport, Verdict
from theorems.models.theorems import Audit, Theorem
from theorems.models.workbench import Check, Reduction
from theorems.models.workers import Worker

__all__ = [
    "Audit",
    "Bookmark",
    "Check",
    "Claim",
    "CompiledModule",
    "DescriptionVersion",
    "Environment",
    "FormerModule",
    "Job",
    "LibraryIndex",
    "Likeness",
    "Module",
    "ModuleImport",
    "Premise",
    "Publication",
    "Rating",
    "Recompilation",
    "Reduction",
    "Rejudgement",
    "Reopening",
    "SearchEntry",
    "Signature",
    "Submission",
    "SubmissionImport",
    "Term",
    "Theorem",
    "Trait",
    "Verdict",
    "Vote",
    "WordTotal",
    "Worker",
]
