"""Classes, teachers, learners and played runs, written plainly and with no solver."""

from teachcert.reference.classes import HypothesisClass
from teachcert.reference.errors import InputError, LearnerError, TeacherError
from teachcert.reference.files import read_class
from teachcert.reference.numbers import clg
from teachcert.reference.protocol import Accept, Again, Chance, Fail, Send, Setting
from teachcert.reference.task import Task

__all__ = [
    "Accept",
    "Again",
    "Chance",
    "Fail",
    "HypothesisClass",
    "InputError",
    "LearnerError",
    "Send",
    "Setting",
    "Task",
    "TeacherError",
    "clg",
    "read_class",
]
