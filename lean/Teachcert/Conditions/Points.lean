import Teachcert.Conditions.Means

/-! A run's point, and how the kernel's steps follow the run. -/

namespace Teachcert.Conditions
open Lean.Grind.OrderedRing (mul_le_mul_of_nonneg_right)

variable {R P : Type} [Numbers R] {G : Game R P} {fact : Fact R} {cert : Proof R P}
  {run : Run R P} {point : Point R P}

/-- None once nothing more can be earned. -/
def Game.pointOf (G : Game R P) (fact : Fact R) (run : Run R P) : Option (Point R P) :=
  if fact.quantity.exceededBy (sum run (·.amount)) then none else (G.current run).map
    (⟨·, fact.counts (run.countP (·.wrong)), fact.quantity.remembers (sum run (·.amount))⟩)

def Game.earned (G : Game R P) (quantity : Quantity R) (run : Run R P) : R :=
  match quantity with
  | .endless => 0
  | _ => G.payoff quantity run

theorem earned_eq {quantity : Quantity R} (h : quantity ≠ .endless) :
    G.earned quantity = G.payoff quantity := by
  cases quantity <;> first | rfl | exact absurd rfl h

theorem point_some (h : G.pointOf fact run = some point) :
    fact.quantity.exceededBy (sum run (·.amount)) = false ∧ G.current run = some point.position ∧
    point.wrong = fact.counts (run.countP (·.wrong)) ∧
    point.total = fact.quantity.remembers (sum run (·.amount)) := by
  unfold Game.pointOf at h; split at h
  · cases h
  obtain ⟨p, current, rfl⟩ := Option.map_eq_some_iff.1 h
  simp_all

theorem going_of_point (h : G.pointOf fact run = some point) : (G.current run).isSome := by
  simp [(point_some h).2.1]

theorem point_start {first} (h : cert.Accepted G first) :
    G.pointOf cert.fact [] = some ⟨G.start, 0, 0⟩ ∧ G.earned cert.fact.quantity [] = 0 := by
  have notYet := h.notYet
  have whole := h.proper.1
  generalize cert.fact = fact at notYet
  obtain ⟨quantity, cap, _⟩ := fact
  cases quantity <;> cases cap <;>
    simp_all [Game.pointOf, Game.current, Game.position, Option.filter,
      Fact.counts, Quantity.remembers, Game.earned, Game.payoff, oneIf]

theorem allowed_point (h : G.pointOf fact run = some point) :
    G.allowed fact.cap point.wrong point.position =
      G.allowed fact.cap (run.countP (·.wrong)) point.position := by
  rw [(point_some h).2.2.1, Fact.counts]
  refine List.filter_congr fun _ _ => congrArg (· || _) ?_
  cases fact.cap <;> grind

theorem point_step (h : G.pointOf fact run = some point) (b) :
    G.pointOf fact (b :: run) = (G.step fact point b).next := by
  obtain ⟨_, _, wrong, total⟩ := point_some h
  have counts : fact.counts ((b :: run).countP (·.wrong)) =
      fact.counts (point.wrong + b.wrong.toNat) := by
    simp only [wrong, Fact.counts, List.countP_cons]
    cases fact.cap <;> cases b.wrong <;> simp <;> omega
  simp only [Game.pointOf, Game.step, counts, total]
  cases fact.quantity <;> rfl

theorem earned_step (h : G.pointOf fact run = some point) (b) : G.earned fact.quantity (b :: run) =
    fact.quantity.join (G.earned fact.quantity run) (G.step fact point b).gain := by
  obtain ⟨notYet, current, _, total⟩ := point_some h
  have whole : (G.position run).any G.cut = false := by
    have := Option.filter_eq_some_iff.1 current; simp_all
  have zero (x : R) : 0 + x = x := by grind only
  simp only [Game.step, total]
  generalize fact.quantity = quantity at notYet
  cases quantity <;> simp only [Game.earned, Game.payoff, Quantity.join, notYet, whole] <;>
    first | rfl | exact (zero _).symm

theorem exceeded_mono {quantity : Quantity R} {x y : R} (le : x ≤ y) (h : quantity.exceededBy x) :
    quantity.exceededBy y := by
  cases quantity <;> simp only [Quantity.exceededBy] at * <;> grind

/-- A run that goes on without a point has passed a tail's threshold, and stays past it. -/
theorem past_threshold (h : G.pointOf fact run = none) (going : (G.current run).isSome)
    {b : Branch R P} (amount : 0 ≤ b.amount) :
    G.pointOf fact (b :: run) = none ∧
      G.earned fact.quantity (b :: run) = G.earned fact.quantity run ∧
      fact.quantity.isMean ∧ fact.quantity ≠ .endless := by
  have past : fact.quantity.exceededBy (sum run (·.amount)) := by
    unfold Game.pointOf at h; split at h <;> simp_all
  have still := exceeded_mono (y := sum (b :: run) (·.amount)) (by simp; grind only) past
  refine ⟨if_pos still, ?_⟩
  generalize fact.quantity = quantity at past still
  cases quantity <;> first | cases past | skip
  exact ⟨by simp only [Game.earned, Game.payoff, past, still], rfl, by simp⟩

/-- The value of a run's point. -/
def Proof.rest (cert : Proof R P) (G : Game R P) (run : Run R P) : R :=
  (G.pointOf cert.fact run).elim 0 cert.value

/-- What a run has earned, with what it may still earn. -/
def Proof.potential (cert : Proof R P) (G : Game R P) (run : Run R P) : R :=
  cert.fact.quantity.join (G.earned cert.fact.quantity run) (cert.rest G run)

def Proof.Inside (cert : Proof R P) (G : Game R P) (run : Run R P) : Prop :=
  ∀ point ∈ G.pointOf cert.fact run, point ∈ cert.listed

theorem join_mean {quantity : Quantity R} (h : quantity.isMean) (x y) :
    quantity.join x y = x + y := by
  cases quantity <;> first | rfl | cases h

theorem join_mono (quantity : Quantity R) (x : R) {y z : R} (h : y ≤ z) :
    quantity.join x y ≤ quantity.join x z := by
  cases quantity <;> simp only [Quantity.join, greater] <;> grind

theorem le_join (quantity : Quantity R) (x : R) {y : R} (h : 0 ≤ y) : x ≤ quantity.join x y := by
  cases quantity <;> simp only [Quantity.join, greater] <;> grind

theorem zero_join (quantity : Quantity R) {y : R} (h : 0 ≤ y) : quantity.join 0 y = y := by
  cases quantity <;> simp only [Quantity.join, greater] <;> grind

theorem potential_step (h : G.pointOf cert.fact run = some point) (b) :
    cert.potential G (b :: run) =
    cert.fact.quantity.join (G.earned cert.fact.quantity run)
      (cert.share (G.step cert.fact point b)) := by
  simp only [Proof.potential, Proof.rest, Proof.share, point_step h, earned_step h]
  generalize G.earned _ run = x, (G.step _ point b).gain = y, Option.elim _ _ _ = z
  cases cert.fact.quantity <;> simp only [Quantity.join, greater] <;> grind only

theorem rest_nonneg (holds : cert.Holds G) (inside : cert.Inside G run) : 0 ≤ cert.rest G run := by
  unfold Proof.rest
  cases h : G.pointOf cert.fact run with
  | none => exact Std.le_refl _
  | some point => exact (holds point (inside point h)).1

theorem gain_nonneg {b : Branch R P} (h : 0 ≤ b.amount) : 0 ≤ (G.step fact point b).gain := by
  simp only [Game.step]
  split <;> first | exact h | exact (oneIf_bounds _).1 | exact Std.le_refl _

section
variable {answer : Answer R P} (holds : cert.Holds G) (h : G.pointOf cert.fact run = some point)
  (proper : answer.IsProper) (lists : cert.Lists (answer.map (G.step cert.fact point)))

include h lists in
theorem inside_step {b} (mem : b ∈ answer) : cert.Inside G (b :: run) := by
  rw [Proof.Inside, point_step h]; exact lists _ (List.mem_map_of_mem mem)

include holds h proper lists

theorem share_nonneg {b} (mem : b ∈ answer) : 0 ≤ cert.share (G.step cert.fact point b) := by
  have := rest_nonneg holds (inside_step h lists mem)
  rw [Proof.rest, point_step h] at this
  exact Std.le_trans (gain_nonneg (proper.2 b mem).2.2.2) (le_join _ _ this)

/-- Probabilities are rounded to the end that is safe. -/
theorem average_potential (isMean : cert.fact.quantity.isMean) :
    let real := average answer fun b => cert.potential G (b :: run)
    let rounded :=
      G.earned cert.fact.quantity run + cert.worth (answer.map (G.step cert.fact point))
    (¬ cert.fact.fromBelow → real ≤ rounded) ∧ (cert.fact.fromBelow → rounded ≤ real) := by
  simp only [potential_step h, join_mean isMean, average_shift proper, Proof.worth, if_pos isMean,
    sum_map]
  constructor <;> refine fun side => Lean.Grind.OrderedAdd.add_le_right_iff _ |>.1 <|
    sum_le fun b mem => mul_le_mul_of_nonneg_right ?_ (share_nonneg holds h proper lists mem)
  · rw [Game.step, if_neg side]; exact (proper.2 b mem).2.2.1
  · rw [Game.step, if_pos side]; exact (proper.2 b mem).2.1

end

/-- Finitely many points have a least chance, a greatest rank and a greatest value. -/
theorem limits (cert : Proof R P) (G : Game R P) : ∃ (δ M : R) (r : Nat), 0 < δ ∧ δ ≤ 1 ∧ 0 ≤ M ∧
    ∀ point ∈ cert.listed, cert.value point ≤ M ∧ cert.rank point < r ∧
      ∀ answer ∈ G.answers point.position, ∀ b ∈ answer, 0 < b.chance → δ ≤ b.chance := by
  have (all : List (Branch R P)) :
      ∃ δ : R, 0 < δ ∧ δ ≤ 1 ∧ ∀ b ∈ all, 0 < b.chance → δ ≤ b.chance := by
    induction all with
    | nil => exact ⟨1, Lean.Grind.OrderedRing.zero_lt_one, Std.le_refl _, by simp⟩
    | cons b rest ih =>
      obtain ⟨δ, _⟩ := ih
      by_cases 0 < b.chance ∧ b.chance < δ
      · exact ⟨b.chance, by grind⟩
      · exact ⟨δ, by grind⟩
  obtain ⟨δ, positive, small, least⟩ := this (cert.listed.flatMap (G.answers ·.position)).flatten
  have most := le_greatest cert.listed cert.value
  exact ⟨δ, _, _, positive, small, most.1, fun point mem => ⟨most.2 point mem,
    Nat.lt_succ_of_le (List.le_max?_getD_of_mem (k := 0)
      (List.mem_map_of_mem (f := cert.rank) mem)),
    fun answer legal b hb =>
      least b (List.mem_flatten.2 ⟨answer, List.mem_flatMap.2 ⟨point, mem, legal⟩, hb⟩)⟩⟩

def Proof.rankOf (cert : Proof R P) (G : Game R P) (run : Run R P) : Nat :=
  (G.pointOf cert.fact run).elim 0 cert.rank

theorem nearer_step {next b} (h : G.pointOf cert.fact run = some point)
    (nearer : cert.isNearer point (G.step cert.fact point b))
    (h' : G.pointOf cert.fact (b :: run) = some next) :
    cert.rankOf G (b :: run) < cert.rankOf G run := by
  rw [Proof.isNearer, ← point_step h, h'] at nearer
  simpa [Proof.rankOf, h, h'] using nearer

end Teachcert.Conditions
