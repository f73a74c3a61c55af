/-! # The conditions of the kernel: definitions and statements

This file holds no proof and imports nothing. Its first part says what a game is and what is
claimed of it. Its second part is exact/kernel/conditions.py, for a game that is confirmed whole.
The statements say that the second gives the first.
-/

namespace Teachcert.Conditions

/-- What the proofs use of numbers. The rationals will do, and so will the reals, which an
irrational coin needs. -/
class Numbers (R : Type) extends Lean.Grind.CommRing R, LE R, LT R, Std.IsLinearOrder R,
    Std.LawfulOrderLT R, Lean.Grind.OrderedRing R where
  decideLE : DecidableLE R
  archimedean : ∀ x step : R, 0 < step → ∃ n, x ≤ Nat.repeat (· + step) n 0

variable {α R P : Type} [Numbers R]

instance : DecidableLE R := Numbers.decideLE

def greater (x y : R) : R := if x ≤ y then y else x
def oneIf (event : Bool) : R := if event then 1 else 0
def sum (xs : List α) (f : α → R) : R := xs.foldr (fun x rest => rest + f x) 0
def greatest (xs : List α) (f : α → R) : R := xs.foldr (fun x rest => greater rest (f x)) 0

/-! ## Games -/

/-- One way that chance can fall. The kernel knows only that `chance` is from `low` to `high`. -/
structure Branch (R P : Type) where
  chance : R
  low : R := chance
  high : R := chance
  /-- What a claim counts: the new examples, say, or 1 for FAIL. -/
  amount : R
  /-- The learner gave a wrong answer. -/
  wrong : Bool := false
  /-- None ends the run. -/
  next : Option P
  /-- Lets a learner tell apart branches that are otherwise equal. -/
  label : Nat := 0

abbrev Answer (R P : Type) := List (Branch R P)

abbrev Answer.IsProper (answer : Answer R P) : Prop := sum answer (·.chance) = 1 ∧
  ∀ b ∈ answer, 0 < b.chance ∧ b.low ≤ b.chance ∧ b.chance ≤ b.high ∧ 0 ≤ b.amount

/-- In each position the learner picks an answer, and then chance picks one of its branches. There
may be infinitely many positions. A run is cut off when it comes to a `cut` one. -/
structure Game (R P : Type) where
  start : P
  answers : P → List (Answer R P)
  cut : P → Bool

/-- The branches taken so far, the latest first. -/
abbrev Run (R P : Type) := List (Branch R P)

abbrev Learner (R P : Type) := Run R P → Answer R P

/-- The answer of a learner that stops. -/
def stop : Answer R P := [{ chance := 1, amount := 0, next := none }]

inductive Quantity (R : Type)
  /-- The mean total: `expected_examples`, `fail_probability` or `wrong_probability`. -/
  | mean
  /-- The probability that the total exceeds a threshold. -/
  | tail (above : R) (orEqual : Bool)
  /-- The probability that the run is cut off, and that it is still going. -/
  | cut | endless
  /-- The greatest total on any run, and the greatest single amount. -/
  | most | peak

def Quantity.exceededBy : Quantity R → R → Bool
  | .tail above orEqual, total => if orEqual then above ≤ total else ¬ total ≤ above
  | _, _ => false

namespace Game
variable (G : Game R P)

abbrev IsProper : Prop := G.cut G.start = false ∧ ∀ p, ∀ answer ∈ G.answers p, answer.IsProper

/-- The real game, in which no run is cut off. -/
def uncut : Game R P := { G with cut := fun _ => false }

def position : Run R P → Option P
  | [] => some G.start
  | b :: _ => b.next

/-- The position of a run that goes on. -/
def current (run : Run R P) : Option P := (G.position run).filter (!G.cut ·)

/-- The answers that a cap on wrong answers leaves, after so many of them. -/
def allowed (cap : Option Nat) (wrong : Nat) (p : P) : List (Answer R P) :=
  (G.answers p).filter fun answer => cap.all (wrong < ·) || !answer.all (·.wrong)

/-- A learner may answer by any rule, and may stop at any time. -/
def Legal (cap : Option Nat) (learner : Learner R P) : Prop :=
  ∀ run p, G.position run = some p → learner run ∈ stop :: G.allowed cap (run.countP (·.wrong)) p

/-- It stops only if no answer is allowed. -/
def Persists (cap : Option Nat) (learner : Learner R P) : Prop :=
  ∀ run p, G.position run = some p → let allowed := G.allowed cap (run.countP (·.wrong)) p
    learner run ∈ allowed ∨ allowed = [] ∧ learner run = stop

/-- The mean of f after so many more steps. -/
def mean (learner : Learner R P) (f : Run R P → R) : Nat → Run R P → R
  | 0, run => f run
  | steps + 1, run =>
    if (G.current run).isSome
    then sum (learner run) fun b => b.chance * mean learner f steps (b :: run)
    else f run

/-- The runs of positive probability, and their beginnings. -/
inductive Possible (learner : Learner R P) : Run R P → Prop
  | start : Possible learner []
  | step {run b} : Possible learner run → (G.current run).isSome → b ∈ learner run →
    Possible learner (b :: run)

/-- What a run counts for. -/
def payoff (quantity : Quantity R) (run : Run R P) : R :=
  match quantity with
  | .mean | .most => sum run (·.amount)
  | .tail .. => oneIf (quantity.exceededBy (sum run (·.amount)))
  | .cut => oneIf ((G.position run).any G.cut)
  | .endless => oneIf (G.current run).isSome
  | .peak => greatest run (·.amount)

end Game

/-! ## The conditions -/

structure Fact (R : Type) where
  quantity : Quantity R
  cap : Option Nat := none
  fromBelow : Bool := false

/-- A position, with what a fact must remember of the run so far. -/
structure Point (R P : Type) where
  position : P
  wrong : Nat
  total : R

structure Step (R P : Type) where
  probability : R
  gain : R
  /-- None if nothing more is earned. -/
  next : Option (Point R P)

def Quantity.remembers : Quantity R → R → R
  | .tail .., total => total
  | _, _ => 0

def Fact.counts (fact : Fact R) (wrong : Nat) : Nat := fact.cap.elim 0 (min · wrong)

def Game.step (G : Game R P) (fact : Fact R) (point : Point R P) (b : Branch R P) : Step R P :=
  let total := fact.quantity.remembers (point.total + b.amount)
  { probability := if fact.fromBelow then b.low else b.high
    gain := match fact.quantity with
      | .mean | .most | .peak => b.amount
      | .tail .. => oneIf (fact.quantity.exceededBy total)
      | .cut => oneIf (b.next.any G.cut)
      | .endless => 0
    next := if fact.quantity.exceededBy total then none else
      (b.next.filter (!G.cut ·)).map (⟨·, fact.counts (point.wrong + b.wrong.toNat), total⟩) }

/-- What the kernel is handed for one fact. A point of infinite value is not listed: the kernel
asks nothing of it, and no point of finite value may lead there. -/
structure Proof (R P : Type) where
  fact : Fact R
  listed : List (Point R P)
  value : Point R P → R
  rank : Point R P → Nat

def Quantity.isMean : Quantity R → Bool
  | .most | .peak => false
  | _ => true

def Quantity.join : Quantity R → R → R → R
  | .peak, gain, value => greater gain value
  | _, gain, value => gain + value

namespace Proof
variable (proof : Proof R P) (G : Game R P)

def share (step : Step R P) : R := proof.fact.quantity.join step.gain (step.next.elim 0 proof.value)

def worth (steps : List (Step R P)) : R :=
  if proof.fact.quantity.isMean then sum steps fun step => step.probability * proof.share step
  else greatest steps proof.share

def isNearer (point : Point R P) (step : Step R P) : Bool :=
  step.next.all (proof.rank · < proof.rank point)

def answers (point : Point R P) : List (List (Step R P)) :=
  (G.allowed proof.fact.cap point.wrong point.position).map (·.map (G.step proof.fact point))

def noAnswerIsWorthMore (point : Point R P) : Bool :=
  (proof.answers G point).all fun steps => proof.worth steps ≤ proof.value point &&
    (!(proof.fact.quantity matches .endless) || 1 ≤ proof.value point ||
      steps.any (proof.isNearer point))

def someAnswerEarnsIt (point : Point R P) : Bool :=
  proof.value point ≤ 0 || (proof.answers G point).any fun steps =>
    let nearer := steps.filter (proof.isNearer point)
    !nearer.isEmpty &&
      proof.value point ≤ proof.worth (if proof.fact.quantity.isMean then steps else nearer)

abbrev Lists (steps : List (Step R P)) : Prop :=
  ∀ step ∈ steps, ∀ point ∈ step.next, point ∈ proof.listed

abbrev Holds : Prop := ∀ point ∈ proof.listed,
  0 ≤ proof.value point ∧ (∀ steps ∈ proof.answers G point, proof.Lists steps) ∧
    (if proof.fact.fromBelow then proof.someAnswerEarnsIt G point
      else proof.noAnswerIsWorthMore G point) = true

def opening (first : Answer R P) : List (Step R P) := first.map (G.step proof.fact ⟨G.start, 0, 0⟩)

/-- What a first answer is worth. The kernel reports the most that one is worth. -/
def bound (first : Answer R P) : R := proof.worth (proof.opening G first)

/-- The kernel accepts the proof, and this first answer has a finite worth. -/
structure Accepted (first : Answer R P) : Prop where
  proper : G.IsProper
  holds : proof.Holds G
  finite : proof.Lists (proof.opening G first)
  notYet : proof.fact.quantity.exceededBy 0 = false

end Proof

/-! ## The statements

Bounds from above are for the game that is cut off, and the last two statements take them to the
real game. Bounds from below are for the real game. -/

/-- **A mean, a tail or the probability of a cut** is within the bound after any number of steps. -/
def Statement.mean_above : Prop :=
  ∀ (R P) [Numbers R] (G : Game R P) (proof : Proof R P) learner,
    let ⟨quantity, cap, fromBelow⟩ := proof.fact
    quantity.isMean → quantity ≠ .endless → ¬ fromBelow → G.Legal cap learner →
    proof.Accepted G (learner []) →
    ∀ steps, G.mean learner (G.payoff quantity) steps [] ≤ proof.bound G (learner [])

/-- **The probability that the run never ends** is within the bound, at one rate for all
learners. -/
def Statement.endless_above : Prop :=
  ∀ (R P) [Numbers R] (G : Game R P) (proof : Proof R P) cap,
    proof.fact = ⟨.endless, cap, false⟩ → ∀ ε : R, 0 < ε → ∃ steps, ∀ learner, G.Legal cap learner →
    proof.Accepted G (learner []) →
    G.mean learner (G.payoff .endless) steps [] ≤ proof.bound G (learner []) + ε

/-- **A total or a peak** is within the bound on every run. -/
def Statement.most_above : Prop :=
  ∀ (R P) [Numbers R] (G : Game R P) (proof : Proof R P) learner,
    let ⟨quantity, cap, fromBelow⟩ := proof.fact
    ¬ quantity.isMean → ¬ fromBelow → G.Legal cap learner → proof.Accepted G (learner []) →
    ∀ run, G.Possible learner run → G.payoff quantity run ≤ proof.bound G (learner [])

/-- **From below,** some learner comes as near as you like to the bound on a mean or a tail. -/
def Statement.mean_below : Prop :=
  ∀ (R P) [Numbers R] (G : Game R P) (proof : Proof R P) first,
    let ⟨quantity, cap, fromBelow⟩ := proof.fact
    quantity matches .mean | .tail .. → fromBelow → first ∈ G.allowed cap 0 G.start →
    proof.Accepted G first → ∃ learner, G.Persists cap learner ∧ learner [] = first ∧
    ∀ ε : R, 0 < ε → ∃ steps,
      proof.bound G first ≤ G.uncut.mean learner (G.uncut.payoff quantity) steps [] + ε

/-- **From below,** some run reaches the bound on a total or a peak. -/
def Statement.most_below : Prop :=
  ∀ (R P) [Numbers R] (G : Game R P) (proof : Proof R P) first,
    let ⟨quantity, cap, fromBelow⟩ := proof.fact
    ¬ quantity.isMean → fromBelow → first ∈ G.allowed cap 0 G.start → proof.Accepted G first →
    ∃ learner, G.Persists cap learner ∧ learner [] = first ∧
    ∃ run, G.uncut.Possible learner run ∧ proof.bound G first ≤ G.uncut.payoff quantity run

/-- **Two tails need no values:** one that a total of 0 exceeds, and one that the bound on every
run's total does not. -/
def Statement.plain_tails : Prop :=
  ∀ (R P) [Numbers R] (G : Game R P) cap learner above orEqual steps,
    G.IsProper → G.Legal cap learner →
    let tail := Quantity.tail above orEqual
    (tail.exceededBy 0 → G.mean learner (G.payoff tail) steps [] = 1) ∧
    ∀ most, (∀ run, G.Possible learner run → G.payoff .most run ≤ most) → ¬ tail.exceededBy most →
      G.mean learner (G.payoff tail) steps [] = 0

/-- **Runs that are cut off** add at most ε times the most that any run can count for. That is 1
for a probability and m for the examples. The bound ε need not respect the cap. -/
def Statement.cut_runs : Prop :=
  ∀ (R P) [Numbers R] (G : Game R P) (proof : Proof R P) cap learner quantity ceiling steps,
    proof.fact = { quantity := .cut } → G.Legal cap learner → proof.Accepted G (learner []) →
    (∀ run, G.uncut.Possible learner run → G.uncut.payoff quantity run ≤ ceiling) →
    let real := G.uncut.mean learner (G.uncut.payoff quantity) steps []
    real ≤ ceiling ∧
    real ≤ G.mean learner (G.payoff quantity) steps [] + proof.bound G (learner []) * ceiling

/-- **With ε = 0** no run is cut off, so a bound on every run holds in the real game. -/
def Statement.never_cut : Prop :=
  ∀ (R P) [Numbers R] (G : Game R P) (proof : Proof R P) cap learner,
    proof.fact = { quantity := .cut } → G.Legal cap learner → proof.Accepted G (learner []) →
    proof.bound G (learner []) ≤ 0 → ∀ run, G.uncut.Possible learner run → G.Possible learner run

end Teachcert.Conditions
