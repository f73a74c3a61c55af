/-! # The teachers: definitions and statements

This file holds no proof and imports nothing. `Audit.lean` fails the build unless each `Statement`
below is proved. The symbols are those of docs/claims.md.
-/

namespace Teachcert.Teachers

/-! ## Finite probability -/

/-- Outcomes with their probabilities. An outcome may be listed more than once. -/
structure Law (α : Type) where
  outcomes : List (Rat × α)

variable {α β σ : Type}

def sum [Add β] [Zero β] (xs : List α) (f : α → β) : β := (xs.map f).sum

def certain (a : α) : Law α := ⟨[(1, a)]⟩

def Law.bind (law : Law α) (next : α → Law β) : Law β :=
  ⟨law.outcomes.flatMap fun (p, a) => (next a).outcomes.map fun (p', b) => (p * p', b)⟩

def Law.map (law : Law α) (f : α → β) : Law β := law.bind fun a => certain (f a)

def Law.probability (law : Law α) (event : α → Prop) [DecidablePred event] : Rat :=
  sum law.outcomes fun (p, a) => if event a then p else 0

def Law.mean (law : Law α) (f : α → Rat) : Rat := sum law.outcomes fun x => x.1 * f x.2

def Law.Always (law : Law α) (event : α → Prop) : Prop := ∀ x ∈ law.outcomes, x.1 ≠ 0 → event x.2

def Law.IsProper (law : Law α) : Prop :=
  (∀ x ∈ law.outcomes, 0 ≤ x.1) ∧ law.probability (fun _ => True) = 1

/-- The same law with equal outcomes added up, which keeps it small enough to print. -/
def Law.collect [DecidableEq α] (law : Law α) : Law α := ⟨law.outcomes.foldr add []⟩ where
  add (x : Rat × α) : List (Rat × α) → List (Rat × α)
    | [] => [x]
    | y :: rest => if x.2 = y.2 then (x.1 + y.1, y.2) :: rest else y :: add x rest

/-! ## The game -/

/-- A set of examples. A hypothesis is known by the set on which it is wrong. -/
abbrev Examples := List Nat

/-- What each round sent, the latest first. -/
abbrev History := List Examples

/-- A learner may answer by any rule, and may stop at any time. -/
abbrev Learner := History → Option Examples

/-- Sending `[]` is Python's `Again`: the same hypothesis comes back. -/
inductive Reply (σ : Type) | accept | fail | send (X : Examples) (next : σ)

/-- A teacher with states in σ. `doublings` only counts, and has no effect on the game. -/
structure Teacher (σ : Type) where
  start : σ
  respond : σ → Examples → Law (Reply σ)
  doublings : σ → Examples → Nat

inductive Status | running | accepted (B : Examples) | failed | learnerStopped
  deriving DecidableEq

/-- The number of errors of the hypothesis that was accepted, if one was. -/
def Status.errors : Status → Option Nat
  | .accepted B => some B.length
  | _ => none

structure Run (σ : Type) where
  state : σ
  history : History := []
  doublings : Nat := 0
  status : Status := .running

/-- The number of examples sent. One that is sent twice would count twice. -/
def Run.examples (run : Run σ) : Nat := run.history.flatten.length

/-- The teacher has accepted the target. -/
abbrev Run.Won (run : Run σ) : Prop := run.status = .accepted []

def Run.after (run : Run σ) (B : Examples) (doublings : Nat) (reply : Reply σ) : Run σ :=
  let run := { run with doublings := run.doublings + doublings }
  match reply with
  | .accept => { run with status := .accepted B }
  | .fail => { run with status := .failed }
  | .send X next => { run with state := next, history := X :: run.history }

def round (teacher : Teacher σ) (learner : Learner) (run : Run σ) : Law (Run σ) :=
  if run.status ≠ .running then certain run else
  match learner (run.history.dropWhile List.isEmpty) with
  | none => certain { run with status := .learnerStopped }
  | some B => (teacher.respond run.state B).map (run.after B (teacher.doublings run.state B))

/-- The law of the run after a given number of rounds. -/
def play (teacher : Teacher σ) (learner : Learner) : Nat → Law (Run σ)
  | 0 => certain { state := teacher.start }
  | t + 1 => (play teacher learner t).bind (round teacher learner)

/-! ## The teachers -/

/-- How often x must be doubled to reach the goal. -/
def doublingsUntil (goal x : Nat) : Nat :=
  if 0 < x ∧ x < goal then doublingsUntil goal (2 * x) + 1 else 0
termination_by goal - x

def clg (x : Nat) : Nat := doublingsUntil x 1

def ceilDiv (x y : Nat) : Nat := (x + y - 1) / y

/-- One draw gives e in B with probability p e, and otherwise nothing. -/
def draw (B : Examples) (p : Nat → Rat) : Law (Option Nat) :=
  ⟨(1 - sum B p, none) :: B.map fun e => (p e, some e)⟩

/-- The examples seen in so many independent draws. -/
def draws (B : Examples) (p : Nat → Rat) : Nat → Law Examples
  | 0 => certain []
  | times + 1 => Law.collect <| (draws B p times).bind fun seen =>
      (draw B p).map fun drawn => B.filter fun e => e ∈ seen ∨ drawn = some e

/-- Each e of B, independently, with probability p e. -/
def coins (p : Nat → Rat) : Examples → Law Examples
  | [] => certain []
  | e :: B => (coins p B).bind fun X => ⟨[(p e, e :: X), (1 - p e, X)]⟩

/-- In units of 1/(2ω). -/
abbrev Weights := Nat → Nat

/-- The weights once those of B have been doubled until they sum to 1. -/
def raised (ω : Nat) (w : Weights) (B : Examples) : Weights :=
  fun e => if e ∈ B then 2 ^ doublingsUntil (2 * ω) (sum B w) * w e else w e

def increase (ω : Nat) (w : Weights) (B : Examples) : Weights := fun e => raised ω w B e - w e

/-- The teacher that raises the weights, sends what `pick` gives, and fails if that is nothing. -/
def weighted (ω : Nat) (pick : Weights → Examples → Law Examples) : Teacher Weights where
  start := fun _ => 1
  doublings w B := doublingsUntil (2 * ω) (sum B w)
  respond w B := if B = [] then certain .accept else
    (pick w B).map fun X => if X = [] then .fail else .send X (raised ω w B)

/-- Erratum E1: increases that sum to more than 1 are halved, and the draws are doubled. -/
def halve (ω : Nat) (w : Weights) (B : Examples) : Nat :=
  if sum B (increase ω w B) ≤ 2 * ω then 1 else 2

def sample (ω r : Nat) (w : Weights) (B : Examples) : Law Examples :=
  draws B (fun e => (increase ω w B e : Nat) / (halve ω w B * (2 * ω) : Nat)) (halve ω w B * r)

/-- A_base: Figure 1. A_close is A_base with ω = err₁. -/
def base (ω r : Nat) : Teacher Weights := weighted ω (sample ω r)

/-- The teacher of Appendix A. One unit of weight passes no threshold with probability p. -/
def threshold (ω : Nat) (p : Rat) : Teacher Weights :=
  weighted ω fun w B => coins (fun e => 1 - p ^ increase ω w B e) B

def phaseReaching (N : Nat) : Nat := clg (clg N)

/-- A_agno: Figure 3. Its state is the phase and the weights. -/
def agno (ω N₀ : Nat) : Teacher (Nat × Weights) where
  start := (phaseReaching N₀, fun _ => 1)
  doublings := fun (i, w) => (base ω (4 * 2 ^ i)).doublings w
  respond := fun (i, w) B => ((base ω (4 * 2 ^ i)).respond w B).map fun
    | .accept => .accept
    | .fail => .send [] (i + 1, fun _ => 1)
    | .send X W => .send X (i, W)

/-- The least i with errors < 2^(2^i). -/
def bucketOf (errors : Nat) : Nat := phaseReaching (errors + 1)

/-- N⁰ of bucket i. -/
def firstGuess (m i : Nat) : Nat := 10 * (bucketOf m - i + 1) ^ 2

def bucketTeacher (m i : Nat) : Teacher (Nat × Weights) := agno (2 ^ 2 ^ i) (firstGuess m i)

/-- A_err: Figure 4, with erratum E2. Its state is that of each bucket's A_agno. -/
def err (m : Nat) : Teacher (Nat → Nat × Weights) where
  start i := (bucketTeacher m i).start
  doublings s B := let i := bucketOf B.length; (bucketTeacher m i).doublings (s i) B
  respond s B := let i := bucketOf B.length; ((bucketTeacher m i).respond (s i) B).map fun
    | .accept => .accept
    | .fail => .fail
    | .send X next => .send X fun k => if k = i then next else s k

/-- |B ∩ S|. -/
def common (B S : Examples) : Nat := (B.filter (· ∈ S)).length

structure Residual where
  S : Examples := []
  κ : Nat := 0
  w : Weights := fun _ => 1

/-- The weights start afresh when κ has changed. -/
def Residual.weights (s : Residual) (B : Examples) : Weights :=
  if common B s.S = s.κ then s.w else fun _ => 1

/-- The errors that are handed to A_base: none, so that it accepts, if B is as good as told. -/
def Residual.unsent (s : Residual) (told : Option Nat) (B : Examples) : Examples :=
  if told.any (B.length ≤ ·) then [] else B.filter (· ∉ s.S)

/-- The teacher of docs/errata.md that weighs only unsent examples. It may be told k. -/
def residual (m r : Nat) (told : Option Nat) : Teacher Residual where
  start := {}
  doublings s B := (base m r).doublings (s.weights B) (s.unsent told B)
  respond s B := ((base m r).respond (s.weights B) (s.unsent told B)).map fun
    | .accept => .accept
    | .fail => .fail
    | .send X W => .send X { S := X ++ s.S, κ := common B s.S, w := W }

/-- The default r of each teacher. A_close's α is a/b. -/
def baseDraws (N : Nat) : Nat := max 1 (clg (N ^ 4))
def residualDraws (m N : Nat) : Nat := baseDraws (max N 2 * m)
def closeDraws (a b N : Nat) : Nat := max 1 (ceilDiv (clg (N ^ (8 * b))) (b - 2 * a))

structure CloseAgno where
  phase : Nat
  /-- The number of errors of the hypothesis that opened this phase, once it has been seen. -/
  opening : Option Nat := none
  w : Weights := fun _ => 1

def CloseAgno.ω (s : CloseAgno) (B : Examples) : Nat := s.opening.getD B.length

def phaseDraws (a b i : Nat) : Nat := closeDraws a b (2 ^ 2 ^ i)

/-- The teacher of Theorem 6: A_close in the phases of A_agno. -/
def closeAgno (a b N₀ : Nat) : Teacher CloseAgno where
  start := { phase := phaseReaching N₀ }
  doublings s B := (base (s.ω B) (phaseDraws a b s.phase)).doublings s.w B
  respond s B := ((base (s.ω B) (phaseDraws a b s.phase)).respond s.w B).map fun
    | .accept => .accept
    | .fail => .send [] { phase := s.phase + 1 }
    | .send X W => .send X { s with opening := s.ω B, w := W }

/-! ## Classes and learners -/

/-- No error set lists an example twice. -/
abbrev IsClass (H : List Examples) : Prop := ∀ B ∈ H, B.Nodup

abbrev ErrorsAtMost (H : List Examples) (ω : Nat) : Prop := ∀ B ∈ H, B.length ≤ ω

abbrev FewestErrors (H : List Examples) (k : Nat) : Prop :=
  (∃ B ∈ H, B.length = k) ∧ ∀ B ∈ H, k ≤ B.length

/-- n − 1 with the target in the class, and n without. -/
def rivals (H : List Examples) : Nat := (H.filter (· ≠ [])).length

/-- The rivals in bucket i, and the buckets that m examples allow. -/
def bucket (H : List Examples) (i : Nat) : List Examples :=
  H.filter fun B => B ≠ [] ∧ bucketOf B.length = i
def buckets (m : Nat) : List Nat := List.range (bucketOf m + 1)

/-- The sets whose least sizes are TS, CS and TS_k. -/
abbrev Teaches (H : List Examples) (T : Examples) : Prop := ∀ B ∈ H, B ≠ [] → 1 ≤ common B T
abbrev Certifies (H : List Examples) (k : Nat) (T : Examples) : Prop :=
  ∀ B ∈ H, min B.length (k + 1) ≤ common B T
abbrev TeachesExtended (H : List Examples) (k : Nat) (T : Examples) : Prop :=
  ∀ B ∈ H, k < B.length → k + 1 ≤ common B T

/-- A consistent learner can be so only if the target is in the class. -/
def NeverStops (learner : Learner) : Prop := ∀ history, learner history ≠ none

def Consistent (H : List Examples) (learner : Learner) : Prop :=
  ∀ history B, learner history = some B → B ∈ H ∧ common B history.flatten = 0

def WorstCase (H : List Examples) (learner : Learner) : Prop :=
  ∀ history B, learner history = some B →
    B ∈ H ∧ ∀ B' ∈ H, common B history.flatten ≤ common B' history.flatten

/-- The label of each example. Only smooth learners need labels. -/
abbrev Labels := Nat → Nat

def differ (m : Nat) (h h' : Labels) : Examples := (List.range m).filter fun e => h e ≠ h' e

/-- Each answer is at most 1 + a/b times as far from the last as the target is. Every smooth(a/b)
learner is such a one, since the target is always consistent. It stays where it is when nothing
is sent, so it cannot take an unseen step between two phases. -/
def Smooth (m a b : Nat) (target : Labels) (learner : Learner) : Prop :=
  ∃ answer : History → Option Labels,
    (∀ history, learner history = (answer history).map (differ m target)) ∧
    (∀ history, answer ([] :: history) = answer history) ∧
    ∀ X history last h, answer history = some last → answer (X :: history) = some h →
      b * (differ m last h).length ≤ (b + a) * (differ m target last).length

/-! ## The statements

Those about a teacher hold after any number t of rounds. -/

def L (ω : Nat) : Nat := 1 + clg ω

/-- At most e^(−r/(2ω)), since 1 − x ≤ e^(−x). So q^ω ≤ e^(−r/2). -/
def q (ω r : Nat) : Rat := (1 - 1 / (4 * ω)) ^ (2 * r)

def harmonic : Nat → Rat
  | 0 => 0
  | k + 1 => harmonic k + 1 / (k + 1)

/-- No probability is negative or lost, so the bounds below mean what they say. -/
def Statement.games_are_proper : Prop :=
  ∀ ω r N₀ told m a b p learner t, 0 ≤ p → p ≤ 1 →
    (play (base ω r) learner t).IsProper ∧ (play (agno ω N₀) learner t).IsProper ∧
    (play (threshold ω p) learner t).IsProper ∧ (play (err m) learner t).IsProper ∧
    (play (closeAgno a b N₀) learner t).IsProper ∧ (play (residual m r told) learner t).IsProper

/-! ### Lemma 2 -/

/-- The outcomes of up to n steps, the latest first. Each step's law, and whether to stop before it,
may depend on all the earlier outcomes. -/
def steps (next : List α → Law α) (stop : List α → Bool) : Nat → Law (List α)
  | 0 => certain []
  | n + 1 => (steps next stop n).bind fun past =>
    if stop past then certain past else (next past).map (· :: past)

/-- The product, over the steps taken, of each one's probability of a miss, given its past. -/
def missProduct (next : List α → Law α) (miss : α → Bool) : List α → Rat
  | [] => 1
  | _ :: past => missProduct next miss past * (next past).probability (miss ·)

/-- Lemma 2: every step misses, though that product is at most c, with probability at most c. -/
def Statement.adaptive_bernoullis : Prop :=
  ∀ (α : Type) (next : List α → Law α) stop miss n c, (∀ past, (next past).IsProper) → 0 ≤ c →
    (steps next stop n).probability (fun past => past.all miss ∧ missProduct next miss past ≤ c) ≤ c

/-! ### A_base and the threshold teacher -/

/-- Lemma 1's weight: a round adds at most 1 for each of its doublings. -/
def Statement.weight_added : Prop :=
  ∀ ω w B, sum B (increase ω w B) ≤ 2 * ω * doublingsUntil (2 * ω) (sum B w)

/-- Lemma 1, and the counts of Theorems 1, 5 and 8. -/
def Statement.base_counts : Prop :=
  ∀ H T learner ω r t, IsClass H → Teaches H T → Consistent H learner → 0 < ω →
    (play (base ω r) learner t).Always fun run =>
      (∀ B, run.status = .accepted B → B = []) ∧
      (rivals H < t → run.status ≠ .running) ∧
      run.doublings ≤ T.length * L ω ∧
      run.examples ≤ r * (T.length * L ω)

/-- Lemma 3, and the failure bound of Theorems 1 and 8. -/
def Statement.base_failure : Prop :=
  ∀ H learner ω r t, IsClass H → ErrorsAtMost H ω → Consistent H learner → 0 < ω →
    let failure := (play (base ω r) learner t).probability (·.status = .failed)
    failure ≤ rivals H * q ω r ^ ω ∧
    ∀ N, H.length ≤ N → baseDraws N ≤ r → failure ≤ 1 / N

/-- Theorems 1 and 8: the target is accepted. -/
def Statement.base_accepts : Prop :=
  ∀ H learner ω r t, IsClass H → ErrorsAtMost H ω → Consistent H learner → NeverStops learner →
    0 < ω → rivals H < t →
    let won := (play (base ω r) learner t).probability (·.Won)
    1 - rivals H * q ω r ^ ω ≤ won ∧ ∀ N, H.length ≤ N → baseDraws N ≤ r → 1 - 1 / N ≤ won

/-- Theorem 8 without the target: the learner runs out of hypotheses. -/
def Statement.base_exhausts : Prop :=
  ∀ H learner ω r N t, IsClass H → ErrorsAtMost H ω → Consistent H learner → [] ∉ H → 0 < ω →
    H.length ≤ N → baseDraws N ≤ r → rivals H < t →
    1 - 1 / N ≤ (play (base ω r) learner t).probability (·.status = .learnerStopped)

/-- Appendix A: the counts. As 1 − p ≤ ln(1/p), the mean is within the bound of docs/claims.md. -/
def Statement.threshold_counts : Prop :=
  ∀ H T learner ω p t, IsClass H → Teaches H T → Consistent H learner → 0 ≤ p → p ≤ 1 →
    let game := play (threshold ω p) learner t
    game.Always (fun run => (∀ B, run.status = .accepted B → B = []) ∧
      (rivals H < t → run.status ≠ .running) ∧ run.doublings ≤ T.length * L ω) ∧
    game.mean (·.examples) ≤ 2 * ω * (1 - p) * (T.length * L ω : Nat)

/-- Appendix A: it seldom fails, and accepts the target. -/
def Statement.threshold_accepts : Prop :=
  ∀ H learner ω p t, IsClass H → ErrorsAtMost H ω → Consistent H learner → 0 ≤ p → p ≤ 1 →
    let game := play (threshold ω p) learner t
    game.probability (·.status = .failed) ≤ rivals H * p ^ ω ∧
    (NeverStops learner → rivals H < t → 1 - rivals H * p ^ ω ≤ game.probability (·.Won))

/-! ### A_agno and A_err -/

/-- Theorems 2 and 9: what A_agno has spent when it is in phase i. -/
def Statement.agno_counts : Prop :=
  ∀ H T learner ω N₀ t, IsClass H → Teaches H T → Consistent H learner → 0 < ω →
    (play (agno ω N₀) learner t).Always fun run =>
      let (i₀, i) := (phaseReaching N₀, run.state.1)
      (∀ B, run.status = .accepted B → B = []) ∧ run.status ≠ .failed ∧
      (rivals H + (i - i₀) < t → run.status ≠ .running) ∧
      run.doublings ≤ (i - i₀ + 1) * (T.length * L ω) ∧
      run.examples ≤ 4 * (2 ^ (i + 1) - 2 ^ i₀) * (T.length * L ω)

/-- Theorems 2 and 9: it seldom passes the phase of N. As N is free, it stops with probability 1. -/
def Statement.agno_phases : Prop :=
  ∀ H learner ω N₀ N t, IsClass H → ErrorsAtMost H ω → Consistent H learner → 0 < ω →
    max H.length N₀ ≤ N →
    (play (agno ω N₀) learner t).probability (phaseReaching N < ·.state.1) ≤ 1 / N

/-- Theorems 2 and 9: the target is accepted by the phase of N, where `agno_counts` bounds costs. -/
def Statement.agno_accepts : Prop :=
  ∀ H learner ω N₀ N t, IsClass H → ErrorsAtMost H ω → Consistent H learner → NeverStops learner →
    0 < ω → max H.length N₀ ≤ N → rivals H + (phaseReaching N - phaseReaching N₀) < t →
    1 - 1 / N ≤ (play (agno ω N₀) learner t).probability fun run =>
      run.Won ∧ run.state.1 ≤ phaseReaching N

/-- Theorem 9 without the target: the learner runs out of hypotheses by the phase of N. -/
def Statement.agno_exhausts : Prop :=
  ∀ H learner ω N₀ N t, IsClass H → ErrorsAtMost H ω → Consistent H learner → [] ∉ H →
    0 < ω → max H.length N₀ ≤ N → rivals H + (phaseReaching N - phaseReaching N₀) < t →
    1 - 1 / N ≤ (play (agno ω N₀) learner t).probability fun run =>
      run.status = .learnerStopped ∧ run.state.1 ≤ phaseReaching N

/-- The restarts of A_err when each bucket i is in phase j i. -/
def errRestarts (m : Nat) (j : Nat → Nat) : Nat :=
  sum (buckets m) fun i => j i - phaseReaching (firstGuess m i)

/-- The bounds of `agno_counts` for those phases, summed over the buckets. T i teaches bucket i. -/
abbrev ErrBounds (m : Nat) (T : Nat → Examples) (j : Nat → Nat) (run : Run σ) : Prop :=
  run.doublings ≤ sum (buckets m) (fun i =>
    (j i - phaseReaching (firstGuess m i) + 1) * ((T i).length * L (2 ^ 2 ^ i))) ∧
  run.examples ≤ sum (buckets m) fun i =>
    4 * (2 ^ (j i + 1) - 2 ^ phaseReaching (firstGuess m i)) * ((T i).length * L (2 ^ 2 ^ i))

/-- Theorem 3: what A_err has spent, given the phases that its buckets are in. -/
def Statement.err_counts : Prop :=
  ∀ H T learner m t, IsClass H → ErrorsAtMost H m → (∀ i ∈ buckets m, Teaches (bucket H i) (T i)) →
    Consistent H learner →
    (play (err m) learner t).Always fun run =>
      let phase i := (run.state i).1
      (∀ B, run.status = .accepted B → B = []) ∧ run.status ≠ .failed ∧
      (rivals H + errRestarts m phase < t → run.status ≠ .running) ∧ ErrBounds m T phase run

/-- Theorem 3: bucket i seldom passes the phase of N i. So A_err stops with probability 1. -/
def Statement.err_phases : Prop :=
  ∀ H learner m (N : Nat → Nat) t, IsClass H → Consistent H learner →
    (∀ i, max (bucket H i).length (firstGuess m i) ≤ N i) →
    (play (err m) learner t).probability
      (fun run => ∃ i ∈ buckets m, phaseReaching (N i) < (run.state i).1) ≤
      sum (buckets m) fun i => 1 / (N i : Rat)

/-- Theorem 3, whole. -/
def Statement.err_accepts : Prop :=
  ∀ H T learner m t, IsClass H → ErrorsAtMost H m → (∀ i ∈ buckets m, Teaches (bucket H i) (T i)) →
    Consistent H learner → NeverStops learner →
    let j i := phaseReaching (max (bucket H i).length (firstGuess m i))
    rivals H + errRestarts m j < t →
    4 / 5 ≤ (play (err m) learner t).probability fun run =>
      run.Won ∧ (∀ i ∈ buckets m, (run.state i).1 ≤ j i) ∧ ErrBounds m T j run

/-! ### Smooth learners -/

/-- Lemma 4 (a), for successive answers B and B'. -/
def Statement.smooth_overlap : Prop :=
  ∀ m a b target learner X history B B', Smooth m a b target learner →
    learner history = some B → learner (X :: history) = some B' →
    b * B'.length ≤ 2 * b * common B' B + a * B.length

/-- Lemma 4 (b): no answer has more than (4 + 2α)·err₁ errors. -/
def Statement.smooth_growth : Prop :=
  ∀ H m a b target learner first r t, IsClass H → Consistent H learner →
    Smooth m a b target learner → learner [] = some first →
    (play (base first.length r) learner t).Always fun run =>
      ∀ B, learner run.history = some B → b * B.length ≤ (4 * b + 2 * a) * first.length

/-- The failure bound of Theorem 5, with α = a/b. The power of q is at most e^(−r·(1−2α)/4). -/
def Statement.close_failure : Prop :=
  ∀ H m a b target learner first r t, IsClass H → Consistent H learner →
    Smooth m a b target learner → 2 * a < b → learner [] = some first → first ≠ [] →
    let err₁ := first.length
    let failure := (play (base err₁ r) learner t).probability (·.status = .failed)
    failure ≤ rivals H * q err₁ r ^ ceilDiv ((b - 2 * a) * err₁) (2 * b) ∧
    ∀ N, H.length ≤ N → closeDraws a b N ≤ r → failure ≤ 1 / N

/-- Theorem 5: the target is accepted. -/
def Statement.close_accepts : Prop :=
  ∀ H m a b target learner first r t, IsClass H → Consistent H learner → NeverStops learner →
    Smooth m a b target learner → 2 * a < b → learner [] = some first → first ≠ [] → rivals H < t →
    let err₁ := first.length
    let won := (play (base err₁ r) learner t).probability (·.Won)
    1 - rivals H * q err₁ r ^ ceilDiv ((b - 2 * a) * err₁) (2 * b) ≤ won ∧
    ∀ N, H.length ≤ N → closeDraws a b N ≤ r → 1 - 1 / N ≤ won

/-- The most errors that can open a phase after d restarts: min(M, (4 + 2α)^d·err₁). -/
def Ω (M a b err₁ d : Nat) : Nat := min M ((4 * b + 2 * a) ^ d * err₁ / b ^ d)

/-- Lemma 4 (b) in each phase of `closeAgno`. -/
def Statement.closeAgno_growth : Prop :=
  ∀ H m a b target learner N₀ t, IsClass H → Consistent H learner → Smooth m a b target learner →
    (play (closeAgno a b N₀) learner t).Always fun run =>
      ∀ B, learner run.history = some B → b * B.length ≤ (4 * b + 2 * a) * run.state.ω B

/-- Theorem 6: what `closeAgno` has spent after d restarts. -/
def Statement.closeAgno_counts : Prop :=
  ∀ H T M m a b target learner first N₀ t, IsClass H → Teaches H T → ErrorsAtMost H M →
    Consistent H learner → Smooth m a b target learner → 0 < b → learner [] = some first →
    (play (closeAgno a b N₀) learner t).Always fun run =>
      let i₀ := phaseReaching N₀
      let d := run.state.phase - i₀
      let budget c := T.length * L (Ω M a b first.length c)
      (∀ B, run.status = .accepted B → B = []) ∧ run.status ≠ .failed ∧
      (rivals H + d < t → run.status ≠ .running) ∧
      (∀ ω, run.state.opening = some ω → ω ≤ Ω M a b first.length d) ∧
      run.doublings ≤ sum (List.range (d + 1)) budget ∧
      run.examples ≤ sum (List.range (d + 1)) fun c => phaseDraws a b (i₀ + c) * budget c

/-- Theorem 6: it seldom passes the phase of N, and accepts the target by then. -/
def Statement.closeAgno_accepts : Prop :=
  ∀ H m a b target learner N₀ N t, IsClass H → Consistent H learner →
    Smooth m a b target learner → 2 * a < b → max H.length N₀ ≤ N →
    let game := play (closeAgno a b N₀) learner t
    game.probability (phaseReaching N < ·.state.phase) ≤ 1 / N ∧
    (NeverStops learner → rivals H + (phaseReaching N - phaseReaching N₀) < t →
      1 - 1 / N ≤ game.probability fun run => run.Won ∧ run.state.phase ≤ phaseReaching N)

/-! ### The repair of Figure 5 -/

/-- `residual`, told k or not, accepts only a best hypothesis, within (k + 1)·n + 1 rounds. -/
def Statement.residual_correct : Prop :=
  ∀ H k told learner m r t, IsClass H → FewestErrors H k → told = none ∨ told = some k →
    WorstCase H learner → 0 < m →
    (play (residual m r told) learner t).Always fun run =>
      (∀ B, run.status = .accepted B → B.length = k) ∧
      ((k + 1) * H.length < t → run.status ≠ .running)

def Statement.residual_examples : Prop :=
  ∀ H k T learner m r t, IsClass H → FewestErrors H k → Certifies H k T →
    WorstCase H learner → 0 < m →
    (play (residual m r none) learner t).Always fun run =>
      run.doublings ≤ (T.length * L m : Nat) * (1 + harmonic k) ∧ run.examples ≤ r * run.doublings

def Statement.residual_examples_told : Prop :=
  ∀ H k T learner m r t, IsClass H → FewestErrors H k → TeachesExtended H k T →
    WorstCase H learner → 0 < m →
    (play (residual m r (some k)) learner t).Always fun run =>
      run.doublings ≤ (T.length * L m : Nat) * harmonic (k + 1) ∧ run.examples ≤ r * run.doublings

def Statement.residual_failure : Prop :=
  ∀ H k told learner m r t, IsClass H → FewestErrors H k → ErrorsAtMost H m →
    WorstCase H learner → 0 < m →
    let failure := (play (residual m r told) learner t).probability (·.status = .failed)
    failure ≤ (k + 1) * H.length * q m r ^ m ∧
    ∀ N, H.length ≤ N → residualDraws m N ≤ r → failure ≤ 1 / (2 * m)

/-- `residual` accepts a best hypothesis. -/
def Statement.residual_accepts : Prop :=
  ∀ H k told learner m r t, IsClass H → FewestErrors H k → told = none ∨ told = some k →
    ErrorsAtMost H m → WorstCase H learner → NeverStops learner → 0 < m → (k + 1) * H.length < t →
    let won := (play (residual m r told) learner t).probability (·.status.errors = some k)
    1 - (k + 1) * H.length * q m r ^ m ≤ won ∧
    ∀ N, H.length ≤ N → residualDraws m N ≤ r → 1 - 1 / (2 * m) ≤ won

end Teachcert.Teachers
