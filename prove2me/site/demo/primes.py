"""The demo's mathematics. It needs Lean's own library only, so it runs in any environment."""

from dataclasses import dataclass
from typing import Any

# Replaced by a namespace that is new in every run, since a published name is taken for good.
NS = "§"

MISSION = {
    "name": f"Infinitely many primes ({NS})",
    "mission_type": "Textbook",
    "description": "Euclid's argument: if all the numbers up to $n$ divide $m$, a prime factor of $m + 1$ exceeds $n$.",
}
DEFINITION = {
    "definition_name": NS,
    "definition_title": "Prime numbers",
    "definition": f"def {NS}.IsPrime (p : Nat) : Prop := 2 ≤ p ∧ ∀ d, d ∣ p → d = 1 ∨ d = p\n",
    "natural_language_statement": r"A natural number $p \ge 2$ is prime if only $1$ and $p$ divide it.",
    "tags": ["demo"],
}
PREAMBLE = f"import Definitions.Def_{NS}\nopen {NS}\n"


@dataclass(frozen=True)
class Claim:
    name: str
    title: str
    signature: str
    description: str

    @property
    def statement(self) -> str:
        return f"theorem {NS}.{self.name} {self.signature} := by sorry"

    @property
    def problem(self) -> dict[str, Any]:
        return {
            "theorem_name": f"{NS}.{self.name}",
            "theorem_title": self.title,
            "preamble": PREAMBLE,
            "formal_statement": self.statement,
            "natural_language_statement": self.description,
            "tags": ["demo"],
        }

    def proof(self, tactics: str, using: tuple["Claim", ...] = ()) -> str:
        imports = "".join(f"import Theorems.Thm_{NS}_{claim.name}\n" for claim in using)
        return f"{imports}{PREAMBLE}\ntheorem solution {self.signature} := by{tactics}"


GOAL = Claim(
    "infinitely_many_primes",
    "There are infinitely many primes",
    "(n : Nat) : ∃ p, n < p ∧ IsPrime p",
    "For every natural number $n$ there is a prime $p > n$.",
)
HASTY = Claim(
    "positive_has_prime_factor",
    "Every positive number has a prime factor",
    "(n : Nat) (h : 0 < n) : ∃ p, IsPrime p ∧ p ∣ n",
    "Every natural number $n > 0$ is divisible by a prime.",
)
FACTOR = Claim(
    "has_prime_factor",
    "Every number from 2 on has a prime factor",
    "(n : Nat) (h : 2 ≤ n) : ∃ p, IsPrime p ∧ p ∣ n",
    r"Every natural number $n \ge 2$ is divisible by a prime.",
)
MULTIPLE = Claim(
    "common_multiple",
    "The numbers up to a bound have a common multiple",
    "(n : Nat) : ∃ m, 0 < m ∧ ∀ d, 0 < d → d ≤ n → d ∣ m",
    r"For every $n$ there is an $m > 0$ that each of $1, \dots, n$ divides.",
)

HASTY_DISPROOF = f"""{PREAMBLE}
theorem solution : ¬ ∀ n : Nat, 0 < n → ∃ p, IsPrime p ∧ p ∣ n := by
  intro claim
  obtain ⟨p, ⟨two_le, _⟩, dvd_one⟩ := claim 1 (by decide)
  have := Nat.le_of_dvd (by decide) dvd_one
  omega
"""

REDUCTION = GOAL.proof(
    """
  obtain ⟨m, m_pos, dvd_m⟩ := common_multiple n
  obtain ⟨p, prime, dvd_succ⟩ := has_prime_factor (m + 1) (by omega)
  refine ⟨p, Nat.lt_of_not_le fun small => ?_, prime⟩
  have two_le := prime.1
  have dvd_one : p ∣ 1 := (Nat.dvd_add_right (dvd_m p (by omega) small)).mp dvd_succ
  have := Nat.le_of_dvd (by decide) dvd_one
  omega
""",
    using=(FACTOR, MULTIPLE),
)

MULTIPLE_MISTAKE = MULTIPLE.proof("""
  exact ⟨n + 1, by omega, fun d _ _ => by omega⟩
""")

MULTIPLE_PROOF = MULTIPLE.proof("""
  induction n with
  | zero => exact ⟨1, by decide, fun d _ _ => by omega⟩
  | succ n ih =>
    obtain ⟨m, m_pos, dvd_m⟩ := ih
    refine ⟨m * (n + 1), Nat.mul_pos m_pos (by omega), fun d pos le => ?_⟩
    by_cases last : d = n + 1
    · exact last ▸ Nat.dvd_mul_left ..
    · exact Nat.dvd_trans (dvd_m d pos (by omega)) (Nat.dvd_mul_right ..)
""")

FACTOR_PROOF = FACTOR.proof("""
  induction n using Nat.strongRecOn with
  | ind n ih =>
    by_cases proper : ∃ d, d ∣ n ∧ d ≠ 1 ∧ d ≠ n
    · obtain ⟨d, dvd, _, _⟩ := proper
      have := Nat.le_of_dvd (by omega) dvd
      have := Nat.pos_of_dvd_of_pos dvd (by omega)
      obtain ⟨p, prime, dvd_d⟩ := ih d (by omega) (by omega)
      exact ⟨p, prime, Nat.dvd_trans dvd_d dvd⟩
    · exact ⟨n, ⟨h, fun d dvd => by grind⟩, Nat.dvd_refl n⟩
""")
