import Teachcert.NonRealizable.Cover

/-! Lemma 8: the weights of Figure 5, and the examples that it sends. -/

namespace Teachcert.NonRealizable
open Teachers

variable {m k : Nat} {rate : Rat} {told : Option Nat} {s : State} {B T : Examples} {w : Weights}
  {H : List Examples} {learner : Learner}

/-- How many lifts take a weight to 1. -/
def liftsLeft (m w : Nat) : Nat := if w = 0 then L m else doublingsUntil m w

theorem liftsLeft_lift {w : Nat} (pos : 0 < m) :
    liftsLeft m (lift m w) + (if w < m then 1 else 0) ≤ liftsLeft m w := by
  by_cases zero : w = 0
  · simp [liftsLeft, zero, show lift m 0 = 1 by unfold lift; omega, pos, L, clg, Nat.add_comm]
  have full : doublingsUntil m m = 0 := by rw [doublingsUntil, if_neg (by omega)]
  rw [liftsLeft, if_neg (by unfold lift; omega), liftsLeft, if_neg zero, doublingsUntil.eq_1 m w]
  by_cases below : 2 * w < m
  · rw [show lift m w = 2 * w by unfold lift; omega]; grind
  · rw [show lift m w = m by unfold lift; omega]; grind

/-- The weights, each counted as at least 1/m, and 1 for each lift that T can still take. -/
def mass (m : Nat) (T : Examples) (w : Weights) : Nat :=
  sum (List.range m) (fun e => max 1 (w e)) + m * sum T fun e => liftsLeft m (w e)

theorem mass_start : mass m T (fun _ => 0) = m * (1 + T.length * L m) := by
  simp [mass, liftsLeft, nsum_const, Nat.mul_add]

theorem sum_le_mass : sum (List.range m) w ≤ mass m T w :=
  Nat.le_add_right_of_le (nsum_le fun _ _ => Nat.le_max_right ..)

/-- If the weights at 1 leave b missing, a lift adds less than b and moves b members of T. -/
theorem mass_lift (nodup : B.Nodup) (short : sum B w < common B T * m) :
    mass m T (fun e => if e ∈ B then lift m (w e) else w e) ≤ mass m T w := by
  have pos : 0 < m := Nat.pos_of_mul_pos_left (Nat.zero_lt_of_lt short)
  let part e := if w e < m then w e else 0
  let moves e := if w e < m then 1 else 0
  have added : (sum (List.range m) fun e => max 1 (if e ∈ B then lift m (w e) else w e)) ≤
      (sum (List.range m) fun e => max 1 (w e)) + sum B part := by
    refine Nat.le_trans ?_ (Nat.add_le_add_left (Nat.le_trans
      (nsum_swap (List.nodup_range (n := m)) B part) (nsum_le fun _ _ => by split <;> omega)) _)
    rw [← nsum_add]
    exact nsum_le fun e _ => by simp only [lift, part]; split <;> (try split) <;> omega
  have moved : (sum T fun e => liftsLeft m (if e ∈ B then lift m (w e) else w e)) +
      (sum B fun e => if e ∈ T then moves e else 0) ≤ sum T fun e => liftsLeft m (w e) := by
    refine Nat.le_trans (Nat.add_le_add_left (nsum_swap nodup T moves) _) ?_
    rw [← nsum_add]
    refine nsum_le fun e _ => ?_
    split
    · exact liftsLeft_lift pos
    · exact Nat.le_refl _
  have paid : sum B part + m * common B T ≤
      sum B w + m * sum B fun e => if e ∈ T then moves e else 0 := by
    simp only [common_eq_sum, ← nsum_mul, ← nsum_add]
    exact nsum_le fun e _ => by simp only [part, moves]; split <;> split <;> omega
  have := Nat.mul_le_mul_left m moved
  rw [Nat.mul_add] at this
  rw [Nat.mul_comm] at short
  simp only [mass]; omega

theorem mass_cover {demand : Nat} (nodup : B.Nodup) (meets : demand ≤ common B T) (times : Nat) :
    mass m T (cover m demand B times w) ≤ mass m T w := by
  fun_induction cover m demand B times w with
  | case1 | case2 => exact Nat.le_refl _
  | case3 _ w short ih =>
    have := Nat.mul_le_mul_right m meets
    exact Nat.le_trans ih (mass_lift nodup (by omega))

/-- What holds between rounds. -/
structure Within (m : Nat) (T : Examples) (run : Run State) : Prop where
  tracks : run.state.S = run.history.flatten
  capped : ∀ e, run.state.w e ≤ m
  small : mass m T run.state.w ≤ m * (1 + T.length * L m)

theorem not_accepted (h : ¬ (B.filter (· ∉ s.S) = [] ∨ told.any (B.length ≤ ·))) :
    common B s.S < B.length ∧ (told = some k → k < B.length) := by
  have := common_add_unsent B s.S
  have := List.length_pos_iff.2 fun empty => h (.inl empty)
  exact ⟨by omega, fun known => Nat.not_le.1 fun few => h (.inr (by simp [known, few]))⟩

section
variable (isClass : IsClass H) (fewest : FewestErrors H k) (enough : Suffices H k told T)
  (worst : WorstCase H learner)
include isClass fewest enough worst

theorem Within.covered {run : Run State} {history : History} (h : Within m T run)
    (same : history.flatten = run.history.flatten) (answer : learner history = some B)
    (kept : common B run.state.S < B.length ∧ (told = some k → k < B.length)) :
    mass m T (run.state.covered m B) ≤ m * (1 + T.length * L m) := by
  have ⟨mem, best⟩ := worst _ _ answer
  rw [same, ← h.tracks] at best
  have := fewest.kappa_le best
  refine Nat.le_trans (mass_cover (isClass B mem) ?_ _) h.small
  obtain ⟨_, certifies⟩ | ⟨known, teaches⟩ := enough
  · have := certifies B mem; omega
  · have := teaches B mem (kept.2 known); omega

theorem play_within (t : Nat) :
    (play (nonrealizable m rate told) learner t).Always (Within m T) := by
  refine play_invariant _ ⟨rfl, fun _ => Nat.zero_le _, Nat.le_of_eq mass_start⟩
    (fun _ h _ => ⟨h.1, h.2, h.3⟩) (fun run B h offer => ?_) t
  simp only [nonrealizable]; split
  · exact always_certain ⟨h.1, h.2, h.3⟩
  rename_i kept
  refine always_true.map fun X _ => ?_
  split
  · exact ⟨h.1, h.2, h.3⟩
  exact ⟨by simp [Run.after, h.tracks], fun e => (covered_bounds h.capped B e).2.1,
    h.covered isClass fewest enough worst (flatten_dropWhile _) offer.2 (not_accepted kept)⟩

end

theorem Statement.nonrealizable_weight.proof : Statement.nonrealizable_weight := by
  intro H k T told learner m rate t isClass fewest enough worst
  exact (play_within isClass fewest enough worst t).imp fun _ h _ answer unsent large =>
    Nat.le_trans sum_le_mass (h.covered isClass fewest enough worst rfl answer ⟨unsent, large⟩)

theorem one_le_pow {c : Rat} (h : 1 ≤ c) (n : Nat) : 1 ≤ c ^ n := by
  simpa [one_pow] using pow_le_pow (by decide) h n

theorem pow_mono {c : Rat} (h : 1 ≤ c) {a b : Nat} (le : a ≤ b) : c ^ a ≤ c ^ b := by
  obtain ⟨d, rfl⟩ := Nat.exists_eq_add_of_le le
  simpa [Lean.Grind.Semiring.pow_add] using
    Rat.mul_le_mul_of_nonneg_left (one_le_pow h d) (Rat.pow_nonneg (a := c) (n := a) (by grind))

theorem bernoulli_growth {x : Rat} (x₀ : 0 ≤ x) (n : Nat) : 1 + n * x ≤ (1 + x) ^ n := by
  induction n with
  | zero => simp [Rat.add_zero]
  | succ n ih =>
    have := Rat.mul_le_mul_of_nonneg_left (one_le_pow (c := 1 + x) (by grind) n) x₀
    simp only [Rat.pow_succ, Rat.natCast_add]
    grind

/-- The step of Chernoff's bound: each coin multiplies the mean of 2^heads by 1 + its bias. -/
theorem coins_doubling {p : Nat → Rat} {d : Weights} {c : Rat} (c₀ : 0 ≤ c)
    (small : ∀ e, 0 ≤ 1 + p e ∧ 1 + p e ≤ c ^ d e) (B : Examples) :
    (coins p B).mean (2 ^ ·.length) ≤ c ^ sum B d := by
  induction B with
  | nil => simp [coins]
  | cons e B ih =>
    have := Rat.le_trans (Rat.mul_le_mul_of_nonneg_left ih (small e).1)
      (Rat.mul_le_mul_of_nonneg_right (small e).2 (Rat.pow_nonneg c₀))
    simp only [mean_coins_cons, List.length_cons, Rat.pow_succ, Rat.mul_comm _ 2, mean_mul]
    rw [sum_cons, Lean.Grind.Semiring.pow_add]
    clear ih small; grind

/-- The increases on some of the m examples are at most those on all. -/
theorem increases_le {U : Examples} (capped : ∀ e, s.w e ≤ m) (nodup : U.Nodup)
    (inside : ∀ e ∈ U, e < m) : sum (List.range m) s.w + (sum U fun e => s.covered m B e - s.w e) ≤
      sum (List.range m) (s.covered m B) := by
  have := nsum_swap nodup (List.range m) fun e => s.covered m B e - s.w e
  rw [sum_congr fun e mem => if_pos (List.mem_range.2 (inside e mem))] at this
  refine Nat.le_trans (Nat.add_le_add_left this _) ?_
  rw [← nsum_add]
  exact nsum_le fun e _ => by have := (covered_bounds capped B e).1; split <;> omega

theorem Statement.nonrealizable_examples.proof : Statement.nonrealizable_examples := by
  intro H k T told learner m rate t x isClass inside fewest enough worst rate₀
  have unit₀ : 0 ≤ rate / m := Rat.mul_nonneg rate₀ (inv_nonneg m)
  have small (s : State) (B e) :
      0 ≤ 1 + s.bias m rate B e ∧
        1 + s.bias m rate B e ≤ (1 + rate / m) ^ (s.covered m B e - s.w e) := by
    refine ⟨Rat.add_nonneg (by decide) (bias_bounds rate₀ e).1,
      Rat.le_trans ?_ (bernoulli_growth unit₀ _)⟩
    unfold State.bias; generalize s.covered m B e - s.w e = d; grind
  have c₁ : 1 ≤ 1 + rate / m := by clear small; grind
  generalize 1 + rate / m = c at *
  have c₀ : 0 ≤ c := Rat.le_trans (by decide) c₁
  have two₀ (n : Nat) : (0 : Rat) ≤ 2 ^ n := Rat.pow_nonneg (by decide)
  have atLeast (n j : Nat) : 2 ^ n ≤ 2 ^ n * c ^ j := by
    simpa using Rat.mul_le_mul_of_nonneg_left (one_le_pow c₁ j) (two₀ n)
  let left (w : Weights) := m * (1 + T.length * L m) - sum (List.range m) w
  rw [probability_eq_mean, ← mean_mul]
  refine Rat.le_trans (play_mean (proper_nonrealizable rate₀)
    (play_within isClass fewest enough worst)
    (fun run => 2 ^ run.examples * c ^ if run.status = .running then left run.state.w else 0) _
    (fun run => Rat.le_trans ?_ (atLeast ..))
    (fun run _ => by simpa [Run.examples] using atLeast ..) (fun run B h offer => ?_) t)
    (by simp [Run.examples, nonrealizable, left, nsum_const])
  · split
    · simpa using pow_mono (c := 2) (by decide) ‹x ≤ run.examples›
    · simpa using two₀ _
  simp only [nonrealizable]; split
  · simpa [Run.after, Run.examples] using atLeast ..
  rename_i kept
  have mem := (worst _ _ offer.2).1
  have total := Nat.le_trans sum_le_mass
    (h.covered isClass fewest enough worst (flatten_dropWhile _) offer.2 (not_accepted kept))
  have added := increases_le (B := B) (U := B.filter (· ∉ run.state.S)) h.capped
    ((isClass B mem).filter _) fun e he => inside B mem e (List.mem_filter.1 he).1
  rw [mean_map, if_pos offer.1]
  refine Rat.le_trans ((proper_coins (bias_bounds rate₀) _).mean_le
    (g := fun X => 2 ^ run.examples * (c ^ left (run.state.covered m B) * 2 ^ X.length))
    (always_true.imp fun X _ => ?_)) ?_
  · by_cases empty : X = []
    · simpa [empty, Run.after, Run.examples] using atLeast ..
    · simp [empty, Run.after, Run.examples, offer.1, Lean.Grind.Semiring.pow_add, Rat.mul_assoc,
        Rat.mul_comm (2 ^ X.length)]
  rw [mean_mul, mean_mul]
  refine Rat.mul_le_mul_of_nonneg_left (Rat.le_trans (Rat.mul_le_mul_of_nonneg_left
    (coins_doubling c₀ (small run.state B) _) (Rat.pow_nonneg c₀)) ?_) (two₀ _)
  rw [← Lean.Grind.Semiring.pow_add]
  exact pow_mono c₁ (by simp only [left]; omega)

end Teachcert.NonRealizable
