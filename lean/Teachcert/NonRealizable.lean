import Teachcert.Teachers

/-! # Theorem 4 and Figure 5: definitions and statements

This file holds no proof. Lemma 7 is true, and so is Lemma 8 with CS in place of TS_k. Theorem 4 and
Lemma 9 are false. Nothing is stated about Theorem 4 with CS, which is open.
-/

namespace Teachcert.NonRealizable
open Teachers

/-! ## Theorem 4 -/

/-- How many of the m examples were sent. -/
def distinct {σ} (m : Nat) (run : Run σ) : Nat := common (List.range m) run.history.flatten

/-- **Theorem 4 is false,** whatever constant C its O(·) hides, and even with 1/2 in place of
1 − 1/m. The teacher may depend on m and on n = m + 1. T is a k-extended teaching set, so
TS_k ≤ |T|. -/
def Statement.theorem_4_false : Prop :=
  ∀ C : Nat, ∃ m ≥ C, ∀ (σ : Type) (teacher : Teacher σ), (∀ s B, (teacher.respond s B).IsProper) →
    ∃ H k T learner, IsClass H ∧ (∀ B ∈ H, ∀ e ∈ B, e < m) ∧ H.Nodup ∧ H.length = m + 1 ∧
      FewestErrors H k ∧ TeachesExtended H k T ∧ WorstCase H learner ∧ NeverStops learner ∧
      ∀ t, (play teacher learner t).probability (fun run => run.status.errors = some k ∧
        distinct m run ≤ C * T.length * clg m * clg (m + H.length)) ≤ 1 / 2

/-! ## Figure 5

Weights are in units of 1/m. The paper leaves the covering step to a citation. This is the step of
docs/claims.md. -/

def lift (m w : Nat) : Nat := min m (max 1 (2 * w))

/-- Lifts the weights of B until they sum to the demand, but at most so many times. -/
def cover (m demand : Nat) (B : Examples) : Nat → Weights → Weights
  | 0, w => w
  | times + 1, w =>
    if demand * m ≤ sum B w then w
    else cover m demand B times fun e => if e ∈ B then lift m (w e) else w e

structure State where
  S : Examples := []
  w : Weights := fun _ => 0

/-- The demand is κ + 1. It is met within m lifts, which take every weight of B to 1. -/
def State.covered (s : State) (m : Nat) (B : Examples) : Weights :=
  cover m (common B s.S + 1) B m s.w

def State.bias (s : State) (m : Nat) (rate : Rat) (B : Examples) (e : Nat) : Rat :=
  min 1 (rate * ((s.covered m B e - s.w e : Nat) / m))

/-- Figure 5 with λ = `rate`. It may be told k. -/
def nonrealizable (m : Nat) (rate : Rat) (told : Option Nat) : Teacher State where
  start := {}
  doublings _ _ := 0
  respond s B :=
    if B.filter (· ∉ s.S) = [] ∨ told.any (B.length ≤ ·) then certain .accept
    else (coins (s.bias m rate B) (B.filter (· ∉ s.S))).map fun X =>
      if X = [] then .fail else .send X { S := X ++ s.S, w := s.covered m B }

def Statement.nonrealizable_is_proper : Prop :=
  ∀ m rate told learner t, 0 ≤ rate → (play (nonrealizable m rate told) learner t).IsProper

/-- **Lemma 7:** κ ≤ k, only a best hypothesis is accepted, and there are at most (k + 1)·n + 1
rounds. -/
def Statement.nonrealizable_correct : Prop :=
  ∀ H k told learner m rate t, FewestErrors H k → told = none ∨ told = some k →
    WorstCase H learner →
    (play (nonrealizable m rate told) learner t).Always fun run =>
      (∀ B, learner run.history = some B → common B run.state.S ≤ k) ∧
      (∀ B, run.status = .accepted B → B.length = k) ∧
      ((k + 1) * H.length < t → run.status ≠ .running)

/-- T is a certifying set or, if k is told, a k-extended teaching set. -/
abbrev Suffices (H : List Examples) (k : Nat) (told : Option Nat) (T : Examples) : Prop :=
  told = none ∧ Certifies H k T ∨ told = some k ∧ TeachesExtended H k T

/-- **Lemma 8, with CS unless k is told:** an offer that is not accepted leaves the weights at a sum
of at most F = 1 + |T|·L(m). -/
def Statement.nonrealizable_weight : Prop :=
  ∀ H k T told learner m rate t, IsClass H → FewestErrors H k → Suffices H k told T →
    WorstCase H learner →
    (play (nonrealizable m rate told) learner t).Always fun run =>
      ∀ B, learner run.history = some B → common B run.state.S < B.length →
        (told = some k → k < B.length) →
        sum (List.range m) (run.state.covered m B) ≤ m * (1 + T.length * L m)

/-- **Lemma 8's examples.** The power is at most e^(λF), since 1 + x ≤ e^x. So 2λF examples are
exceeded with probability at most (e/4)^(λF), which is below e^(−λF/3). -/
def Statement.nonrealizable_examples : Prop :=
  ∀ H k T told learner m rate t x, IsClass H → (∀ B ∈ H, ∀ e ∈ B, e < m) → FewestErrors H k →
    Suffices H k told T → WorstCase H learner → 0 ≤ rate →
    2 ^ x * (play (nonrealizable m rate told) learner t).probability (x ≤ ·.examples) ≤
      (1 + rate / m) ^ (m * (1 + T.length * L m))

/-- **What is left of Lemma 9:** with λ ≥ m there is no FAIL. -/
def Statement.nonrealizable_never_fails : Prop :=
  ∀ (m : Nat) (rate : Rat) told learner t, 0 < m → m ≤ rate →
    (play (nonrealizable m rate told) learner t).Always (·.status ≠ .failed)

/-- **Lemma 9 is false.** It promises at most 1/(2m) for N = n. The paper's λ = 10·lg(N·m) is
irrational and lies between 232 and 233, so this takes every rational λ between them. -/
def Statement.lemma_9_false : Prop :=
  let (m, n) := (3712, 2782)
  2 ^ 232 ≤ (n * m) ^ 10 ∧ (n * m) ^ 10 ≤ 2 ^ 233 ∧
  ∃ H learner, IsClass H ∧ (∀ B ∈ H, ∀ e ∈ B, e < m) ∧ H.length = n ∧ WorstCase H learner ∧
    ∀ rate : Rat, 232 ≤ rate → rate ≤ 233 →
      1 / 40 < (play (nonrealizable m rate none) learner 1392).probability (·.status = .failed)

end Teachcert.NonRealizable
