import Teachcert.Teachers.Draws

/-! One round of A_base: what it spends, and how likely it is to miss a set. -/

namespace Teachcert.Teachers

variable {ω r : Nat} {w : Weights} {B : Examples} {pick : Weights → Examples → Law Examples}

theorem weighted_respond : (weighted ω pick).respond w B = if B = [] then certain .accept else
    (pick w B).map fun X => if X = [] then .fail else .send X (raised ω w B) := rfl

@[simp] theorem weighted_start : (weighted ω pick).start = fun _ => 1 := rfl

@[simp] theorem weighted_doublings :
    (weighted ω pick).doublings w B = doublingsUntil (2 * ω) (sum B w) := rfl

@[simp] theorem base_doublings : (base ω r).doublings w B = doublingsUntil (2 * ω) (sum B w) := rfl

@[simp] theorem base_respond_nil : (base ω r).respond w [] = certain .accept := rfl

@[simp] theorem doublingsUntil_zero (goal : Nat) : doublingsUntil goal 0 = 0 := by
  rw [doublingsUntil]; simp

def Positive (w : Weights) : Prop := ∀ e, 0 < w e

theorem positive_one : Positive fun _ => 1 := fun _ => Nat.one_pos

theorem le_raised (e : Nat) : w e ≤ raised ω w B e := by
  unfold raised; split
  · exact Nat.le_mul_of_pos_left _ (Nat.two_pow_pos _)
  · exact Nat.le_refl _

theorem Positive.raised (h : Positive w) : Positive (raised ω w B) :=
  fun e => Nat.lt_of_lt_of_le (h e) (le_raised e)

theorem Positive.length_le (h : Positive w) (B : Examples) : B.length ≤ sum B w := by
  simpa [nsum_const] using nsum_le (xs := B) (f := fun _ => 1) fun e _ => h e

theorem sum_raised (h : Examples) : sum h (raised ω w B) = sum h w + sum h (increase ω w B) := by
  rw [← nsum_add]
  exact sum_congr fun e _ => (Nat.add_sub_cancel' (le_raised e)).symm

theorem sum_raised_self :
    sum B (raised ω w B) = 2 ^ doublingsUntil (2 * ω) (sum B w) * sum B w := by
  rw [← nsum_mul]
  exact sum_congr fun e he => if_pos he

theorem raised_reaches (pos : Positive w) (ne : B ≠ []) : 2 * ω ≤ sum B (raised ω w B) :=
  sum_raised_self ▸ doublings_reach _
    (Nat.lt_of_lt_of_le (List.length_pos_iff.2 ne) (pos.length_le B))

theorem halve_cases : halve ω w B = 1 ∨ halve ω w B = 2 := by unfold halve; split <;> simp

/-- The increases sum to at most 2, and to more than 1 only after two doublings. -/
theorem halve_spec : sum B (increase ω w B) ≤ halve ω w B * (2 * ω) ∧
    (0 < doublingsUntil (2 * ω) (sum B w) → halve ω w B ≤ doublingsUntil (2 * ω) (sum B w)) := by
  have total := (sum_raised (ω := ω) (w := w) (B := B) B).symm.trans sum_raised_self
  unfold halve
  match h : doublingsUntil (2 * ω) (sum B w) with
  | 0 => rw [h] at total; split <;> omega
  | 1 => have := doublings_needed h; rw [h] at total; split <;> omega
  | j + 2 =>
    have := doublings_needed h
    rw [h, Nat.pow_succ, Nat.mul_right_comm] at total
    split <;> omega

theorem proper_sample : (sample ω r w B).IsProper := by
  refine proper_draws (fun _ => div_nonneg _ _) ?_ _
  rw [sum_div]
  by_cases hω : ω = 0
  · simp [hω, Rat.div_def]; decide
  exact div_le_one halve_spec.1 (by rcases @halve_cases ω w B with h | h <;> rw [h] <;> omega)

theorem proper_weighted (proper : ∀ w B, (pick w B).IsProper) : (weighted ω pick).IsProper :=
  fun w B => by
  rw [weighted_respond]; split
  · exact proper_certain _
  · exact (proper w B).map _

theorem proper_base : (base ω r).IsProper := proper_weighted fun _ _ => proper_sample

theorem sample_support (nodup : B.Nodup) : (sample ω r w B).Always fun X =>
    X.length ≤ r * doublingsUntil (2 * ω) (sum B w) ∧ ∀ e ∈ X, e ∈ B := by
  refine (draws_support nodup _).imp fun X ⟨few, drawn⟩ => ⟨?_, fun e he => (drawn e he).1⟩
  by_cases pos : 0 < doublingsUntil (2 * ω) (sum B w)
  · exact Nat.le_trans few (Nat.mul_comm .. ▸ Nat.mul_le_mul_left r (halve_spec.2 pos))
  · have : X = [] := List.eq_nil_iff_forall_not_mem.2 fun e he => (drawn e he).2 <| by
      simp [increase, raised, Nat.eq_zero_of_not_pos pos, Rat.div_def]
    simp [this]

/-- The three replies, with what is known of each. -/
theorem weighted_always {P : Reply Weights → Prop} {Q : Examples → Prop}
    (support : (pick w B).Always Q) (accept : B = [] → P .accept) (fail : B ≠ [] → P .fail)
    (send : ∀ X, X ≠ [] → Q X → P (.send X (raised ω w B))) :
    ((weighted ω pick).respond w B).Always P := by
  rw [weighted_respond]; split
  · exact always_certain (accept ‹_›)
  · refine support.map fun X h => ?_
    split
    · exact fail ‹_›
    · exact send X ‹_› h

theorem base_always {P : Reply Weights → Prop} (nodup : B.Nodup) (accept : B = [] → P .accept)
    (fail : B ≠ [] → P .fail)
    (send : ∀ X, X ≠ [] → X.length ≤ r * doublingsUntil (2 * ω) (sum B w) → (∀ e ∈ X, e ∈ B) →
      P (.send X (raised ω w B))) : ((base ω r).respond w B).Always P :=
  weighted_always (sample_support nodup) accept fail fun X ne h => send X ne h.1 h.2

/-- How often the members of T can still be doubled. -/
def room (ω : Nat) (T : Examples) (w : Weights) : Nat := sum T fun e => doublingsUntil (2 * ω) (w e)

theorem room_start (ω : Nat) (T : Examples) : room ω T (fun _ => 1) ≤ T.length * L ω := by
  rw [room, nsum_const]; exact Nat.mul_le_mul_left _ (doublings_le_L ω)

/-- Each doubling uses up room of every member of T in B. -/
theorem room_raised (pos : Positive w) (nodup : B.Nodup) {T : Examples} {c : Nat}
    (meets : B ≠ [] → c ≤ common B T) :
    room ω T (raised ω w B) + doublingsUntil (2 * ω) (sum B w) * c ≤ room ω T w := by
  have along : doublingsUntil (2 * ω) (sum B w) * c ≤
      doublingsUntil (2 * ω) (sum B w) * sum T fun e => if e ∈ B then 1 else 0 := by
    by_cases empty : B = []
    · rw [empty, doublingsUntil]; simp
    · exact Nat.mul_le_mul_left _ <|
        Nat.le_trans (meets empty) (common_eq_sum B T ▸ nsum_swap nodup T fun _ => 1)
  refine Nat.le_trans (Nat.add_le_add_left along _) ?_
  rw [room, ← nsum_mul, ← nsum_add]
  refine nsum_le fun e _ => ?_
  by_cases he : e ∈ B
  · simpa [raised, he] using doublings_left (pos e) (le_nsum w he)
  · simp [raised, he]

/-- Only errors of B gain weight. -/
theorem increase_along {h : Examples} (nodup : h.Nodup) :
    sum h (increase ω w B) ≤ sum B fun e => if e ∈ h then increase ω w B e else 0 := by
  refine Nat.le_trans (nsum_le fun e _ => ?_) (nsum_swap nodup B _)
  by_cases he : e ∈ B <;> simp [he, increase, raised]

theorem sample_misses (hω : 0 < ω) {h : Examples} (nodup : h.Nodup) :
    (sample ω r w B).mean (missed h) ≤ q ω r ^ sum h (increase ω w B) := by
  let d := sum B fun e => if e ∈ h then increase ω w B e else 0
  have most : d ≤ sum B (increase ω w B) := nsum_le fun e _ => by split <;> omega
  have least : sum h (increase ω w B) ≤ d := increase_along nodup
  refine Rat.le_trans ?_ (pow_antitone (q_nonneg hω r) (q_le_one hω r) least)
  refine Rat.le_trans ?_ (miss_le hω halve_cases (Nat.le_trans most halve_spec.1) r)
  rw [sample, mean_missed, ← sum_div, sum_congr (g := fun e =>
    ((if e ∈ h then increase ω w B e else 0 : Nat) : Rat) / (halve ω w B * (2 * ω) : Nat))]
  · exact Rat.le_refl
  · intro e _; split <;> simp [Rat.div_def]

end Teachcert.Teachers
