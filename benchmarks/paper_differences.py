"""Why A_agno needs slightly more rows here than in the paper's Tables 2 and 3.

    python benchmarks/paper_differences.py FOLDER LEARNER RUNS NAME ...

The authors' program departs from Figure 3 and from our learner in two ways, which are tried here.
It starts with one draw a round, at half the weight, where the figure has eight. And it trains on
the rows in the order sent, where we sort them. With both changes, ten runs of the forest come
within the paper's standard deviation on car, credit_card, mushroom and nursery. The program is at
https://github.com/sfilhofreitas/TeachingWithLimitedKnowledge.

The paper's LightGBM 2.3.1 has a full accuracy of 52.3% on avila, which 1% of the rows exceed; ours
has 100%. The version probably explains firm_teacher too, with 90.5% against our 93.1%. The other
differences are unexplained. The authors also stratify the first 1%, and our copies of the data are
not theirs.
"""

import sys
from statistics import fmean, stdev
from unittest.mock import patch

from gmpy2 import mpq

from teachcert.experiments import paper
from teachcert.experiments.student import Student, classifier_of
from teachcert.experiments.tables import read_folder
from teachcert.experiments.trial import agno_rounds, shuffled, taught
from teachcert.reference.teachers.base import Base


def fewer_draws(teacher, D, chance):
    return chance.draws({e: mpq(d, 4 * teacher.omega) for e, d in D.items()}, teacher.r // 8)


class InOrderSent(Student):
    def mistakes(self, rows):
        return self.trained_mistakes(rows, self.examples)


def share(dataset, learner, run):
    order, learner_seed = shuffled(len(dataset), 0, run)
    student = InOrderSent(dataset.matrix, classifier_of(learner), learner_seed)
    with patch.object(Base, "sample", fewer_draws):
        _, sent = taught(student, agno_rounds(student, order, 0, run))
    return 100 * len(sent) / len(dataset)


def main(folder, learner, runs, *names):
    for name, dataset in read_folder(folder, names).items():
        shares = [share(dataset, learner, run) for run in range(int(runs))]
        theirs = paper.reported(name, learner, "agno")
        print(f"{name}: {fmean(shares):.1f} ± {stdev(shares):.1f}; the paper {theirs}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
