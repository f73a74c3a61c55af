"""Which model a learner is held to in sampled runs."""

from teachcert.reference import Consistent, InputError, Task, WorstCase
from teachcert.reference.learners import LEARNERS, Learner
from teachcert.reference.models import LearnerModel, as_model, is_within


def model_played(
    learner: Learner, wanted: LearnerModel, task: Task, forced: bool, batches: bool
) -> LearnerModel:
    """The model that the learner plays by. No run can show that a learner is uniform."""
    own = next((model for known, model in LEARNERS.values() if known is learner), None)
    if own is None and hasattr(learner, "learner_model"):
        own = as_model(learner.learner_model)
    any_learner = Consistent() if task.k else WorstCase()
    if wanted.drawn_by_learner and own != wanted:
        if forced:
            raise InputError("only a learner that is uniform can play under the uniform model")
        return own if own and own.remembers_answers and not batches else any_learner
    if own is None or forced or not wanted.remembers_answers or is_within(own, wanted, task):
        return wanted
    return own if own.only_consistent else any_learner
