import Teachcert.Random.Phase

/-! Theorem 7 on a class where its bound is below the number of examples. -/

namespace Teachcert.Random
open Teachers

/-- The target, and for each example a hypothesis that is wrong on it and on example 0. -/
def star (m : Nat) : List Examples := [] :: (List.range m).map fun e => [0, e].eraseDups

theorem star_examples (t) (late : 1024 ≤ t) :
    1 - 2 / 4096 ^ 3 ≤ (play (star 4096) t).probability fun run =>
      run.won ∧ run.sent.length ≤ 1024 ∧ ∀ size ∈ run.sizes, size ≤ 256 := by
  have size (m) : (star m).length = m + 1 := by simp [star]
  have once (m) : (star m).count [] = 1 := by simp [star, List.count_eq_zero, List.eraseDups_cons]
  have below (m) : ∀ B ∈ star m, ∀ e ∈ B, e < m := by simp [star]; omega
  have teaches (m) : Teaches (star m) [0] := by simp [Teaches, star, common, List.eraseDups_cons]
  have : clg (4097 * 4096 ^ 3) ≤ 49 := clg_le.2 (by decide)
  exact Statement.rand_examples.proof _ _ 4096 8 t (once _) (by rw [size]; decide) (by decide)
    (below _) (teaches _)
    (by rw [size]; exact Nat.le_trans (Nat.mul_le_mul_left _ this) (by decide)) late

end Teachcert.Random
