import Teachcert.Teachers

/-! # Theorem 7, the uniform learner: definitions and statements

This file holds no proof. A class lists one error set for each hypothesis, so a set may repeat.
-/

namespace Teachcert.Random
open Teachers

variable {α : Type}

/-! ## A_rand: Figure 2 -/

/-- The size T of this phase's batches, and how many of its 2T rounds are done. -/
structure Rand where
  size : Nat := 2
  done : Nat := 0

def Rand.next (s : Rand) : Rand :=
  if s.done + 1 < 2 * s.size then { s with done := s.done + 1 } else { size := 2 * s.size }

/-- How many of these hypotheses get e wrong. -/
def covered (batch : List Examples) (e : Nat) : Nat := batch.countP (e ∈ ·)

/-- The example that most of the batch get wrong, the lowest on a tie. With none, it accepts. -/
def choice (batch : List Examples) : Option Nat :=
  (batch.flatten.filter fun e => batch.flatten.all (covered batch · ≤ covered batch e)).min?

/-! ## The game -/

def uniform (xs : List α) : Law α := ⟨xs.map fun x => (1 / xs.length, x)⟩

def independent (law : Law α) : Nat → Law (List α)
  | 0 => certain []
  | times + 1 => (independent law times).bind fun drawn => law.map (· :: drawn)

def consistent (H : List Examples) (sent : Examples) : List Examples :=
  H.filter (common · sent = 0)

structure Run where
  state : Rand := {}
  sent : Examples := []
  /-- The size of each batch that was asked for. -/
  sizes : List Nat := []
  /-- It has accepted a batch in which no hypothesis has an error. -/
  won : Bool := false

def Run.after (run : Run) (batch : List Examples) : Run :=
  let run := { run with sizes := run.state.size :: run.sizes }
  match choice batch with
  | none => { run with won := true }
  | some e => { run with state := run.state.next, sent := e :: run.sent }

def round (H : List Examples) (run : Run) : Law Run :=
  if run.won then certain run
  else (independent (uniform (consistent H run.sent)) run.state.size).map run.after

/-- The law of the run after a given number of rounds. -/
def play (H : List Examples) : Nat → Law Run
  | 0 => certain {}
  | t + 1 => (play H t).bind (round H)

/-! ## The statements -/

def Statement.rand_is_proper : Prop := ∀ H t, [] ∈ H → (play H t).IsProper

/-- A_rand accepts only when every hypothesis of the batch is the target. -/
def Statement.rand_correct : Prop := ∀ batch, choice batch = none ↔ ∀ B ∈ batch, B = []

/-- **Theorem 7.** The class has n ≥ 2 hypotheses on m ≥ 2 examples, and holds the target once. -/
def Statement.rand_examples : Prop :=
  ∀ (H : List Examples) T (m i t : Nat), let U := 2 ^ i
    H.count [] = 1 → 2 ≤ H.length → 2 ≤ m → (∀ B ∈ H, ∀ e ∈ B, e < m) → Teaches H T →
    4 * T.length * clg (H.length * m ^ 3) ≤ U → 4 * U ≤ t →
    1 - 2 / (m : Rat) ^ 3 ≤ (play H t).probability fun run =>
      run.won ∧ run.sent.length ≤ 4 * U ∧ ∀ size ∈ run.sizes, size ≤ U

end Teachcert.Random
