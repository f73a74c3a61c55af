"""The meaning of each symbol that a report has printed, for those who have not read the paper."""

import re
import shutil
import sys
from collections.abc import Iterable
from itertools import zip_longest

from teachcert.cli.terminal import say
from teachcert.exact.dimension_names import DIMENSIONS

COLUMN = 52
"""Two short entries share a line, where there is room."""

EVERYONES = {
    "m": "the number of examples",
    "n": "the hypotheses, with equal errors counted once",
    "k": "the fewest errors of any hypothesis",
    "N": "the bound on n that the teacher is told",
    "TS": "the size of a smallest teaching set",
    "TS_k": "the fewest examples that show k + 1 errors of each hypothesis that has more than k",
    "CS": "as TS_k, but they also show all errors of each best hypothesis",
    "OPT": "the fewest examples on which only best hypotheses make the fewest errors",
    **DIMENSIONS,
    "FAIL": "the teacher gives up",
    "states": "the situations that were explored",
}
"""These mean the same in a user's own claim, where any other name may be the user's."""
THE_PAPERS = {
    "ω": "the most errors that the teacher allows for",
    "r": "the teacher's random draws in a round",
    "q": "an example that gains weight w stays unsent with probability q^(2ω·w)",
    "α": "how far a smooth learner may stray",
    "λ": "an example that gains weight w is sent with probability λ·w",
    "L": "L(x) = 1 + ⌈log₂ x⌉",
    "weight": "added to the examples that are got wrong",
    "doublings": "how often weights are doubled",
    "restarts": "new phases, each with a larger guess",
    "i₀": "the first phase",
    "j": "the first phase that guesses at least n",
    "N⁰": "the first guess at n",
    "buckets": "hypotheses, grouped by their errors",
    "err₁": "the errors of the first answer",
    "B": "an answer's errors, and B′ the next one's",
    "κ": "an answer's errors among the examples sent",
    "F": "the bound on weight in one phase",
    "H_k": "1 + 1/2 + … + 1/k",
    "U": "the least power of two from TS·max(12 ln n, 80 ln m) up",
    "batch": "the answers asked for in one round",
}
LEARNERS = {
    "worst-case": "may offer any hypothesis with the fewest errors on the examples sent",
    "consistent": "may offer any hypothesis with no error on the examples sent",
    "smooth": "moves to a consistent hypothesis that is about as near as any",
    "uniform": "draws a consistent hypothesis at random",
    "stubborn": "gives random legal answers, but a best one only when no other is left",
    "closest": "moves to a nearest consistent hypothesis",
    "first": "gives the first legal answer in the file",
    "adversary": "rehearses the teacher's replies, and picks the answer that goes worst",
}
_SYMBOL = re.compile(r"[A-Za-z][A-Za-z_₀₁⁰]*|[ωαλκ]")


def say_key(
    ours: Iterable[str],
    users: Iterable[str] = (),
    learners: Iterable[object] = (),
    **more: str,
) -> None:
    """Explain the symbols in what was printed: our own texts, a user's, and names of learners."""
    in_ours, in_users = (set(_SYMBOL.findall(" ".join(texts))) for texts in (ours, users))
    named = {str(learner).partition("(")[0].lower() for learner in learners}
    meanings = {
        **{f"{name} learner": text for name, text in LEARNERS.items() if name in named},
        **{name: text for name, text in EVERYONES.items() if name in in_ours | in_users},
        **{name: text for name, text in THE_PAPERS.items() if name in in_ours},
        **more,
    }
    entries = [text if name == "L" else f"{name}: {text}" for name, text in meanings.items()]
    wide = not sys.stdout.isatty() or shutil.get_terminal_size().columns >= 2 * COLUMN
    short = [entry for entry in entries if wide and len(entry) < COLUMN - 1]
    half = -(-len(short) // 2)
    pairs = zip_longest(short[:half], short[half:], fillvalue="")
    lines = [f"{left:{COLUMN}}{right}".rstrip() for left, right in pairs]
    say()
    say("Key:", "dim")
    for line in lines + [entry for entry in entries if entry not in short]:
        say(f"  {line}", "dim")
