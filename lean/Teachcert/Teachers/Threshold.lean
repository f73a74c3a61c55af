import Teachcert.Teachers.Base

/-! Appendix A. -/

namespace Teachcert.Teachers

variable {ω : Nat} {p : Rat} {B : Examples} {bias : Nat → Rat}

theorem mean_coins_cons (e : Nat) (f : Examples → Rat) : (coins bias (e :: B)).mean f =
    bias e * (coins bias B).mean (fun X => f (e :: X)) + (1 - bias e) * (coins bias B).mean f := by
  rw [coins, mean_bind, ← mean_mul, ← mean_mul, ← mean_add]
  simp [Law.mean, Rat.add_zero]

theorem proper_coins (unit : ∀ e, 0 ≤ bias e ∧ bias e ≤ 1) (B : Examples) :
    (coins bias B).IsProper := by
  induction B with
  | nil => exact proper_certain _
  | cons e B ih =>
    have := unit e
    exact ih.bind fun X => by simp [Law.IsProper, Law.probability]; grind

theorem coins_support (B : Examples) : (coins bias B).Always fun X => ∀ e ∈ X, e ∈ B := by
  induction B with
  | nil => exact always_certain (by simp)
  | cons e B ih => exact ih.bind fun X h => by simp [Law.Always]; grind

theorem coins_length (unit : ∀ e, 0 ≤ bias e ∧ bias e ≤ 1) (B : Examples) :
    (coins bias B).mean (·.length) = sum B bias := by
  induction B with
  | nil => simp [coins]
  | cons e B ih =>
    simp [mean_coins_cons, mean_add, ih, (proper_coins unit B).mean_const]
    grind

theorem coins_missed (d : Weights) (h B : Examples) :
    (coins (fun e => 1 - p ^ d e) B).mean (missed h) =
      p ^ sum B fun e => if e ∈ h then d e else 0 := by
  induction B with
  | nil => simp [coins, missed]
  | cons e B ih =>
    have hit (X) : missed h (e :: X) = (if e ∈ h then 0 else 1) * missed h X := by
      simp only [missed, common_eq_zero]; clear ih; grind
    simp only [mean_coins_cons, hit, mean_mul, ih, sum_cons, Lean.Grind.Semiring.pow_add]
    clear ih hit
    split <;> grind

theorem bias_unit (p₀ : 0 ≤ p) (p₁ : p ≤ 1) (d : Nat) : 0 ≤ 1 - p ^ d ∧ 1 - p ^ d ≤ 1 := by
  have := pow_le_one p₀ p₁ d; have := Rat.pow_nonneg (n := d) p₀; grind

theorem threshold_sampler (p₀ : 0 ≤ p) (p₁ : p ≤ 1) :
    Sampler ω p fun w B => coins (fun e => 1 - p ^ increase ω w B e) B where
  nonneg := p₀
  le_one := p₁
  proper _ B := proper_coins (fun _ => bias_unit p₀ p₁ _) B
  support _ := coins_support _
  misses nodup := by rw [coins_missed]; exact pow_antitone p₀ p₁ (increase_along nodup)

theorem Statement.weight_added.proof : Statement.weight_added := by
  intro ω w B
  by_cases pos : 0 < doublingsUntil (2 * ω) (sum B w)
  · exact Nat.le_trans halve_spec.1 (Nat.mul_comm .. ▸ Nat.mul_le_mul_left _ (halve_spec.2 pos))
  · have total := (sum_raised (ω := ω) (w := w) (B := B) B).symm.trans sum_raised_self
    rw [Nat.eq_zero_of_not_pos pos] at total
    omega

/-- A round sends on average at most 1 − p examples for each unit of increase. -/
theorem threshold_sent (p₀ : 0 ≤ p) (p₁ : p ≤ 1) (d : Weights) :
    (coins (fun e => 1 - p ^ d e) B).mean (·.length) ≤ (1 - p) * (sum B d : Nat) := by
  rw [coins_length fun _ => bias_unit p₀ p₁ _]
  induction B with
  | nil => simp
  | cons e B ih =>
    have := bernoulli (x := 1 - p) (by grind) (by grind) (d e)
    rw [show 1 - (1 - p) = p by grind] at this
    simp only [sum_cons, Rat.natCast_add]
    grind

theorem Statement.threshold_counts.proof : Statement.threshold_counts := by
  intro H T learner ω p t isClass teaches consistent p₀ p₁
  have sampler := threshold_sampler (ω := ω) p₀ p₁
  refine ⟨weighted_counts sampler isClass consistent teaches t, ?_⟩
  have scale {x y : Nat} (le : x ≤ y) : (1 - p) * x ≤ (1 - p) * y :=
    Rat.mul_le_mul_of_nonneg_left (Rat.natCast_le_natCast.2 le) (by grind)
  -- What the rounds to come can still send, on average.
  let reserve (w : Weights) : Rat := (1 - p) * (2 * ω * room ω T w : Nat)
  have reserve₀ (w) : 0 ≤ reserve w := by simpa [reserve] using scale (Nat.zero_le (2 * ω * _))
  refine Rat.le_trans (play_mean (proper_weighted sampler.proper) weighted_positive
    (fun run => run.examples + if run.status = .running then reserve run.state else 0) _
    (fun run => by have := reserve₀ run.state; grind)
    (fun run running => by simpa [running, Run.examples, Rat.add_le_add_left] using reserve₀ _)
    (fun run B pos offer => ?_) t) ?_
  case refine_2 =>
    have := scale (Nat.mul_le_mul_left (2 * ω) (room_start ω T))
    simp [reserve, Run.examples] at this ⊢
    grind
  have mem := (consistent.offer offer).1
  rw [weighted_respond]; split
  · simpa [Run.after, Run.examples, offer.1, Rat.add_le_add_left] using reserve₀ _
  rw [mean_map]
  refine Rat.le_trans ((sampler.proper run.state B).mean_le
    (g := fun X => X.length + (run.examples + reserve (raised ω run.state B)))
    (always_true.imp fun X _ => ?_)) ?_
  · by_cases empty : X = []
    · simpa [empty, Run.after, Run.examples, Rat.zero_add, Rat.add_le_add_left] using reserve₀ _
    · simp [empty, Run.after, Run.examples, offer.1, Rat.add_assoc]
  have sent := Rat.le_trans (threshold_sent (B := B) p₀ p₁ (increase ω run.state B))
    (scale (Statement.weight_added.proof ..))
  have used := scale <| Nat.mul_le_mul_left (2 * ω)
    (room_raised (ω := ω) pos (isClass B mem) (teaches B mem))
  rw [mean_add, (sampler.proper run.state B).mean_const, if_pos offer.1]
  rw [Nat.mul_one, Nat.mul_add, Rat.natCast_add, Rat.mul_add] at used
  have := Rat.le_trans (Rat.add_le_add_left.2 sent) used
  rw [Rat.add_comm, Rat.add_assoc]
  exact Rat.add_le_add_left.2 this

theorem Statement.threshold_accepts.proof : Statement.threshold_accepts := by
  intro H learner ω p t isClass few consistent p₀ p₁
  have sampler := threshold_sampler (ω := ω) p₀ p₁
  have failure := weighted_failure sampler isClass consistent few t
  exact ⟨failure, fun answers late =>
    weighted_accepts sampler isClass consistent answers late failure⟩

end Teachcert.Teachers
