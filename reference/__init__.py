"""Classes, teachers, learners and played runs, written plainly and with no solver."""

from teachcert.reference.arithmetic.numbers import clg
from teachcert.reference.chance.seeded import SeededChance
from teachcert.reference.classes import HypothesisClass
from teachcert.reference.errors import InputError, LearnerError, TeacherError
from teachcert.reference.formats.files import read_class
from teachcert.reference.learners import View
from teachcert.reference.models import (
    Consistent,
    Noisy,
    Offer,
    Ordered,
    Smooth,
    Uniform,
    Window,
    WorstCase,
)
from teachcert.reference.play import play
from teachcert.reference.procedures.teacher import GiveUp, procedure
from teachcert.reference.protocol import Accept, Again, Chance, Fail, Send, Setting
from teachcert.reference.runs import Run
from teachcert.reference.task import Task
from teachcert.reference.weights import Marks, Weights

__all__ = [
    "Accept",
    "Again",
    "Chance",
    "Consistent",
    "Fail",
    "GiveUp",
    "HypothesisClass",
    "InputError",
    "LearnerError",
    "Marks",
    "Noisy",
    "Offer",
    "Ordered",
    "Run",
    "SeededChance",
    "Send",
    "Setting",
    "Smooth",
    "Task",
    "TeacherError",
    "Uniform",
    "View",
    "Weights",
    "Window",
    "WorstCase",
    "clg",
    "play",
    "procedure",
    "read_class",
]
