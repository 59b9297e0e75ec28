"""Made-up names, titles and descriptions, whose words are as unevenly used as real ones."""

import random
from itertools import accumulate, product

COMMON = """
    le eq finite sum bound prime set map group function mul add zero lt linear space norm real integral continuous
    measure exists card ring field matrix graph limit compact convex positive degree polynomial order subgroup ideal
    module series sequence dimension rank kernel image injective surjective monotone derivative inequality identity
    coprime divisor modular lattice vector basis trace determinant eigenvalue spectrum operator metric complete dense
    open closed connected path cycle tree colouring matching partition permutation binomial factorial probability
    variance martingale entropy duality projection quotient extension valuation curve elliptic torsion character
"""
FILLER = [
    "let",
    "be",
    "a",
    "the",
    "of",
    "for",
    "every",
    "and",
    "such",
    "that",
    "then",
    "there",
    "is",
    "with",
    "if",
    "where",
    "in",
    "any",
    "suppose",
    "holds",
]
SYLLABLES = [
    "ba",
    "cho",
    "del",
    "fer",
    "gau",
    "her",
    "jor",
    "kol",
    "lan",
    "mor",
    "neu",
    "pol",
    "ram",
    "sch",
    "tur",
    "vit",
    "wei",
    "zer",
    "ski",
    "man",
    "ov",
    "ard",
    "ton",
    "ini",
    "elli",
]
BASIC_CONSTANTS = [
    "Eq",
    "OfNat.ofNat",
    "Nat",
    "Real",
    "LE.le",
    "HAdd.hAdd",
    "HMul.hMul",
    "LT.lt",
    "And",
    "Exists",
    "Membership.mem",
    "Finset",
    "Set",
]

WORDS = COMMON.split() + ["".join(each) for each in product(SYLLABLES, repeat=3)]
ZIPF = list(accumulate(1 / (rank + 8) for rank in range(len(WORDS))))


def declarations(count):
    """Rows of a number, a name, a title, a description, tags and constants."""
    chance = random.Random(1)

    def words(number):
        return chance.choices(WORDS, cum_weights=ZIPF, k=number)

    for number in range(count):
        subject = words(chance.randint(3, 6))
        name = f"{subject[0].capitalize()}.{'_'.join(subject[1:])}_{number}"
        prose = subject + words(10) + chance.choices(FILLER, k=25)
        chance.shuffle(prose)
        own = [f"{word.capitalize()}.{word[::-1]}" for word in subject[:2] + words(5)]
        constants = list({*own, *chance.sample(BASIC_CONSTANTS, 7)})
        title = " ".join(subject[:3] + words(2)).capitalize()
        yield (
            number,
            name,
            title,
            " ".join(prose).capitalize(),
            sorted(set(chance.choices(WORDS[:200], k=2))),
            constants,
        )
