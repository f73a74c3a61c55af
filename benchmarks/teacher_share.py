"""The share of an A_agno run's CPU time that is the teacher's own, the rest being the learner's.

python benchmarks/teacher_share.py FOLDER [NAME ...]

The learner's time is training and predicting. Everything else counts against the teacher.
"""

import sys

from teachcert.experiments.student import Student, classifier_of
from teachcert.experiments.tables import read_folder
from teachcert.experiments.trial import agno_rounds, shuffled, taught

RUNS = 3


def main(folder: str, *names: str) -> None:
    print(f"{'data set':26} {'rows':>6}  learner  teacher s  learner s  teacher's share")
    for name, dataset in read_folder(folder, names).items():
        for learner in "forest", "lgbm":
            teacher_seconds = learner_seconds = 0.0
            for run in range(RUNS):
                order, learner_seed = shuffled(len(dataset), 0, run)
                student = Student(dataset.matrix, classifier_of(learner), learner_seed)
                lesson, _ = taught(student, agno_rounds(student, order, 0, run))
                teacher_seconds += lesson.teacher_seconds / RUNS
                learner_seconds += lesson.learner_seconds / RUNS
            share = teacher_seconds / (teacher_seconds + learner_seconds)
            print(
                f"{name:26} {len(dataset):6}  {learner:7}  {teacher_seconds:9.2f}  "
                f"{learner_seconds:9.2f}  {share:15.1%}",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
