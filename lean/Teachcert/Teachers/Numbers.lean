import Teachcert.Teachers

/-! Doublings, and the powers of q. -/

namespace Teachcert.Teachers

theorem doublingsUntil_le {goal x j : Nat} (pos : 0 < x) :
    doublingsUntil goal x ≤ j ↔ goal ≤ 2 ^ j * x := by
  fun_induction doublingsUntil goal x generalizing j with
  | case1 x h ih =>
    cases j with
    | zero => simp; omega
    | succ j => simp [ih (by omega), Nat.pow_succ, Nat.mul_assoc]
  | case2 x h =>
    have := Nat.le_mul_of_pos_left x (Nat.two_pow_pos j)
    omega

theorem doublings_reach {x : Nat} (goal : Nat) (pos : 0 < x) :
    goal ≤ 2 ^ doublingsUntil goal x * x := (doublingsUntil_le pos).1 (Nat.le_refl _)

theorem doublings_needed {goal x j : Nat} (h : doublingsUntil goal x = j + 1) :
    2 ^ j * x < goal := by
  have pos : 0 < x := by unfold doublingsUntil at h; split at h <;> omega
  have := doublingsUntil_le (goal := goal) (j := j) pos
  omega

/-- A part x of the weight y has that many fewer doublings left. -/
theorem doublings_left {goal x y : Nat} (pos : 0 < x) (le : x ≤ y) :
    doublingsUntil goal (2 ^ doublingsUntil goal y * x) + doublingsUntil goal y ≤
      doublingsUntil goal x := by
  have reach := doublings_reach goal pos
  have : doublingsUntil goal y ≤ doublingsUntil goal x :=
    (doublingsUntil_le (by omega)).2 (Nat.le_trans reach (Nat.mul_le_mul_left _ le))
  obtain ⟨d, hd⟩ := Nat.exists_eq_add_of_le this
  have : doublingsUntil goal (2 ^ doublingsUntil goal y * x) ≤ d :=
    (doublingsUntil_le (Nat.mul_pos (Nat.two_pow_pos _) pos)).2 (by rw [hd] at reach; grind)
  omega

theorem clg_le {x j : Nat} : clg x ≤ j ↔ x ≤ 2 ^ j := by simp [clg, doublingsUntil_le]

theorem le_two_pow_clg (x : Nat) : x ≤ 2 ^ clg x := clg_le.1 (Nat.le_refl _)

theorem clg_mono {x y : Nat} (h : x ≤ y) : clg x ≤ clg y :=
  clg_le.2 (Nat.le_trans h (le_two_pow_clg y))

theorem doublings_le_L (ω : Nat) : doublingsUntil (2 * ω) 1 ≤ L ω := by
  have := le_two_pow_clg ω
  rw [doublingsUntil_le (by decide), L, Nat.pow_add]
  omega

theorem ceilDiv_le {x y z : Nat} (pos : 0 < y) : ceilDiv x y ≤ z ↔ x ≤ z * y := by
  rw [ceilDiv, Nat.div_le_iff_le_mul_add_pred pos, Nat.mul_comm]; omega

theorem pow_mul (x : Rat) (a b : Nat) : x ^ (a * b) = (x ^ a) ^ b := by
  induction b with
  | zero => simp
  | succ b ih => rw [Nat.mul_succ, Lean.Grind.Semiring.pow_add, ih, Rat.pow_succ]

theorem mul_pow (x y : Rat) (n : Nat) : (x * y) ^ n = x ^ n * y ^ n := by
  induction n <;> grind

theorem mul_le_mul {a b c d : Rat} (ha : 0 ≤ a) (hc : 0 ≤ c) (ab : a ≤ b) (cd : c ≤ d) :
    a * c ≤ b * d :=
  Rat.le_trans (Rat.mul_le_mul_of_nonneg_right ab hc)
    (Rat.mul_le_mul_of_nonneg_left cd (Rat.le_trans ha ab))

theorem pow_le_pow {x y : Rat} (hx : 0 ≤ x) (le : x ≤ y) (n : Nat) : x ^ n ≤ y ^ n := by
  induction n with
  | zero => simp
  | succ n ih => simpa [Rat.pow_succ] using mul_le_mul (Rat.pow_nonneg hx) hx ih le

theorem one_pow (n : Nat) : (1 : Rat) ^ n = 1 := by induction n <;> simp [Rat.pow_succ, *]

theorem pow_le_one {x : Rat} (hx : 0 ≤ x) (le : x ≤ 1) (n : Nat) : x ^ n ≤ 1 := by
  simpa [one_pow] using pow_le_pow hx le n

theorem pow_antitone {x : Rat} (hx : 0 ≤ x) (le : x ≤ 1) {a b : Nat} (h : a ≤ b) :
    x ^ b ≤ x ^ a := by
  obtain ⟨d, rfl⟩ := Nat.exists_eq_add_of_le h
  simpa [Lean.Grind.Semiring.pow_add] using
    Rat.mul_le_mul_of_nonneg_left (pow_le_one hx le d) (Rat.pow_nonneg (n := a) hx)

theorem le_one_of_pow {x : Rat} {n : Nat} (pos : 0 < n) (h : x ^ n ≤ 1) : x ≤ 1 := by
  obtain ⟨n, rfl⟩ := Nat.exists_eq_add_one.2 pos
  refine Rat.not_lt.1 fun big => ?_
  have := pow_le_pow (x := 1) (y := x) (by decide) (Rat.le_of_lt big) n
  have := Rat.mul_le_mul_of_nonneg_right this (c := x) (by grind)
  rw [one_pow, ← Rat.pow_succ] at this
  grind

theorem bernoulli {x : Rat} (h₀ : 0 ≤ x) (h₁ : x ≤ 1) (n : Nat) : 1 - n * x ≤ (1 - x) ^ n := by
  induction n with
  | zero => simp; grind
  | succ n ih =>
    have := Rat.mul_le_mul_of_nonneg_left (pow_le_one (x := 1 - x) (by grind) (by grind) n) h₀
    simp only [Rat.pow_succ, Rat.natCast_add]
    grind

theorem bernoulli_upper {x : Rat} (h₀ : 0 ≤ x) (h₁ : x ≤ 1) (n : Nat) :
    (1 - x) ^ n * (1 + n * x) ≤ 1 := by
  induction n with
  | zero => simp; grind
  | succ n ih =>
    have := Rat.mul_nonneg (Rat.pow_nonneg (a := 1 - x) (n := n) (by grind))
      (Rat.mul_nonneg (Rat.natCast_nonneg (a := n + 1)) (Rat.mul_nonneg h₀ h₀))
    simp only [Rat.pow_succ, Rat.natCast_add] at *
    grind

theorem inv_nonneg (n : Nat) : 0 ≤ (n : Rat)⁻¹ := by
  cases n with
  | zero => simp
  | succ n => exact Rat.le_of_lt (Rat.inv_pos.2 (Rat.natCast_pos.2 (by omega)))

theorem div_nonneg (a n : Nat) : 0 ≤ (a : Rat) / n :=
  Rat.mul_nonneg Rat.natCast_nonneg (inv_nonneg n)

theorem div_le_div {a b : Nat} (h : a ≤ b) (n : Nat) : (a : Rat) / n ≤ b / n :=
  Rat.mul_le_mul_of_nonneg_right (Rat.natCast_le_natCast.2 h) (inv_nonneg n)

theorem cast_ne_zero {n : Nat} (pos : 0 < n) : (n : Rat) ≠ 0 := by simp; omega

theorem div_le_one {a n : Nat} (h : a ≤ n) (pos : 0 < n) : (a : Rat) / n ≤ 1 := by
  have := div_le_div h n
  have := cast_ne_zero pos
  grind

variable {ω : Nat}

theorem unit_bounds (hω : 0 < ω) : 0 ≤ 1 / (4 * (ω : Rat)) ∧ 1 / (4 * (ω : Rat)) ≤ 1 := by
  simpa using And.intro (div_nonneg 1 (4 * ω))
    (div_le_one (a := 1) (n := 4 * ω) (by omega) (by omega))

theorem q_nonneg (hω : 0 < ω) (r : Nat) : 0 ≤ q ω r :=
  Rat.pow_nonneg (by have := unit_bounds hω; grind)

theorem q_le_one (hω : 0 < ω) (r : Nat) : q ω r ≤ 1 := by
  have := unit_bounds hω
  exact pow_le_one (by grind) (by grind) _

/-- The draws of a round miss d units of increase with probability at most q^d, halved or not. -/
theorem miss_le (hω : 0 < ω) {halve d : Nat} (h : halve = 1 ∨ halve = 2) (le : d ≤ halve * (2 * ω))
    (r : Nat) : (1 - (d : Rat) / (halve * (2 * ω) : Nat)) ^ (halve * r) ≤ q ω r ^ d := by
  have ⟨h₀, h₁⟩ := unit_bounds hω
  have ne := cast_ne_zero hω
  have := div_le_one le (by rcases h with rfl | rfl <;> omega)
  have one : 1 - (d : Rat) / (halve * (2 * ω) : Nat) ≤
      (1 - 1 / (4 * (ω : Rat))) ^ (2 / halve * d) := by
    rw [show (d : Rat) / (halve * (2 * ω) : Nat) = (2 / halve * d : Nat) * (1 / (4 * (ω : Rat))) by
      clear this h₀ h₁ le; rcases h with rfl | rfl <;> simp <;> grind]
    exact bernoulli h₀ h₁ _
  refine Rat.le_trans (pow_le_pow (by grind) one _) ?_
  rw [q, ← pow_mul, ← pow_mul, show 2 / halve * d * (halve * r) = 2 * r * d by
    clear one this h₀ h₁ le; rcases h with rfl | rfl <;> grind]
  exact Rat.le_refl

theorem q_halves (hω : 0 < ω) (r : Nat) : q ω r ^ (2 * ω) * 2 ^ r ≤ 1 := by
  have ⟨h₀, h₁⟩ := unit_bounds hω
  have ne := cast_ne_zero hω
  have half := bernoulli_upper h₀ h₁ (4 * ω)
  rw [show (1 + (4 * ω : Nat) * (1 / (4 * ω)) : Rat) = 2 by clear half; simp; grind] at half
  rw [q, ← pow_mul, show 2 * r * (2 * ω) = 4 * ω * r by clear half; grind, pow_mul, ← mul_pow]
  exact pow_le_one (Rat.mul_nonneg (Rat.pow_nonneg (by clear half; grind)) (by decide)) half r

theorem q_small (hω : 0 < ω) {r g c p N : Nat} (hc : 0 < c) (gain : 2 * ω * p ≤ g * c)
    (enough : N ^ (2 * c) ≤ 2 ^ (r * p)) : q ω r ^ g * (N : Rat) ^ 2 ≤ 1 := by
  have q₀ := q_nonneg hω r
  refine le_one_of_pow hc (Rat.le_trans ?_
    (pow_le_one (Rat.mul_nonneg (Rat.pow_nonneg q₀) (Rat.pow_nonneg (by decide)))
      (q_halves hω r) p))
  simp only [mul_pow, ← pow_mul]
  exact mul_le_mul (Rat.pow_nonneg q₀) (Rat.pow_nonneg Rat.natCast_nonneg)
    (pow_antitone q₀ (q_le_one hω r) gain) (by simpa using Rat.natCast_le_natCast.2 enough)

theorem q_small_base (hω : 0 < ω) {r N : Nat} (h : baseDraws N ≤ r) :
    q ω r ^ ω * (N : Rat) ^ 2 ≤ 1 :=
  q_small hω (c := 2) (p := 1) (by decide) (by omega) (clg_le.1 (by simp [baseDraws] at *; omega))

/-- n terms of at most 1/N² each. -/
theorem union_small {y : Rat} {n N M : Nat} (y₀ : 0 ≤ y) (small : y * (N : Rat) ^ 2 ≤ 1)
    (pos : 0 < M) (few : n * M ≤ N ^ 2) : n * y ≤ 1 / M := by
  refine Rat.not_lt.1 fun big => ?_
  rw [Rat.div_lt_iff (Rat.natCast_pos.2 pos)] at big
  have := Rat.mul_le_mul_of_nonneg_left (Rat.natCast_le_natCast.2 few) y₀
  simp at this
  grind

theorem union_small_self {y : Rat} {n N : Nat} (y₀ : 0 ≤ y) (small : y * (N : Rat) ^ 2 ≤ 1)
    (few : n ≤ N) : n * y ≤ 1 / N := by
  by_cases pos : 0 < N
  · exact union_small y₀ small pos (Nat.pow_two N ▸ Nat.mul_le_mul_right N few)
  · simpa [show n = 0 by omega] using div_nonneg 1 N

end Teachcert.Teachers
