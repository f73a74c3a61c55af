import Teachcert.Teachers.Laws

/-! Lemma 2. The teachers' proofs do without it: Potential.lean has its special case. -/

namespace Teachcert.Teachers

/-- Bounds the chance of missing until the product, now p, has fallen to c. -/
def missBound (c p : Rat) : Rat := if p ≤ c then 1 else c / p

variable {c p : Rat}

theorem missBound_nonneg (c₀ : 0 ≤ c) : 0 ≤ missBound c p := by
  unfold missBound; split
  · decide
  · exact Rat.mul_nonneg c₀ (Rat.le_of_lt (Rat.inv_pos.2 (by grind)))

theorem missBound_step {z : Rat} (c₀ : 0 ≤ c) (z₀ : 0 ≤ z) (z₁ : z ≤ 1) :
    missBound c (p * z) * z ≤ missBound c p := by
  unfold missBound
  by_cases small : p ≤ c
  · have := Rat.mul_le_mul_of_nonneg_right small z₀
    have := Rat.mul_le_mul_of_nonneg_left z₁ c₀
    rwa [if_pos small, if_pos (by grind), Rat.one_mul]
  rw [if_neg small]; split
  · refine Rat.not_lt.1 fun big => ?_
    rw [Rat.div_lt_iff (by grind)] at big
    grind
  · have : p ≠ 0 := by grind
    have : z ≠ 0 := by rintro rfl; simp_all
    rw [show c / (p * z) * z = c / p by grind]
    exact Rat.le_refl

theorem Statement.adaptive_bernoullis.proof : Statement.adaptive_bernoullis := by
  intro α next stop miss n c proper c₀
  let Φ (past : List α) : Rat :=
    if past.all miss then missBound c (missProduct next miss past) else 0
  have whole (n) : (steps next stop n).IsProper := by
    induction n with
    | zero => exact proper_certain _
    | succ n ih =>
      refine ih.bind fun past => ?_
      split
      · exact proper_certain _
      · exact (proper _).map _
  rw [probability_eq_mean]
  refine Rat.le_trans ((whole n).mean_le (g := Φ) (always_true.imp fun past _ => ?_)) ?_
  · split
    next h => simp only [Φ, h.1, missBound, h.2, if_true, Rat.le_refl]
    simp only [Φ]; split
    · exact missBound_nonneg c₀
    · exact Rat.le_refl
  induction n with
  | zero => simp [steps, Φ, missProduct, missBound]; grind
  | succ n ih =>
    rw [steps, mean_bind]
    refine Rat.le_trans ((whole n).mean_le (always_true.imp fun past _ => ?_)) ih
    split
    · simp
    rw [mean_map]
    by_cases missed : past.all miss
    · have z₀ : 0 ≤ (next past).probability (miss ·) :=
        sum_nonneg fun x mem => by have := (proper past).1 x mem; grind
      have z₁ : (next past).probability (miss ·) ≤ 1 := by
        rw [probability_eq_mean]
        exact (proper past).mean_le_const (always_true.imp fun _ _ => by split <;> decide)
      simp only [Φ, List.all_cons, missed, Bool.and_true, if_true, missProduct]
      refine Rat.le_trans ?_ (missBound_step c₀ z₀ z₁)
      generalize missBound c _ = bound
      rw [probability_eq_mean, ← mean_mul]
      exact (proper past).mean_le (always_true.imp fun _ _ => by split <;> simp)
    · simp only [Φ, List.all_cons, missed, Bool.and_false, Bool.false_eq_true, if_false]
      exact (proper past).mean_le_const (always_true.imp fun _ _ => Rat.le_refl)

end Teachcert.Teachers
