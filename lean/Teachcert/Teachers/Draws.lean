import Teachcert.Teachers.Laws
import Teachcert.Teachers.Numbers

/-! Independent draws: how many examples they give, and how likely they are to miss a set. -/

namespace Teachcert.Teachers

variable {B : Examples} {p : Nat → Rat}

theorem mean_draw (f : Option Nat → Rat) :
    (draw B p).mean f = (1 - sum B p) * f none + sum B fun e => p e * f (some e) := by
  simp [Law.mean, draw, sum_map]

theorem proper_draws (nonneg : ∀ e, 0 ≤ p e) (total : sum B p ≤ 1) (times : Nat) :
    (draws B p times).IsProper := by
  have one : (draw B p).IsProper := by
    refine proper_iff.2 ⟨?_, by simp [mean_draw, Rat.sub_add_cancel]⟩
    simp only [draw, List.forall_mem_cons, List.forall_mem_map]
    exact ⟨by grind, fun e _ => nonneg e⟩
  induction times with
  | zero => exact proper_certain _
  | succ n ih => exact (ih.bind fun _ => one.map _).collect

theorem draws_support (nodup : B.Nodup) (times : Nat) :
    (draws B p times).Always fun X => X.length ≤ times ∧ ∀ e ∈ X, e ∈ B ∧ p e ≠ 0 := by
  have one : (draw B p).Always fun drawn => ∀ e, drawn = some e → p e ≠ 0 := by
    simp only [Law.Always, draw, List.forall_mem_cons, List.forall_mem_map]
    grind
  induction times with
  | zero => exact always_certain (by simp)
  | succ n ih =>
    refine (ih.bind fun seen h => one.map fun drawn h' => ⟨?_, by grind⟩).collect
    have := List.Nodup.length_le_of_subset (nodup.filter fun e => e ∈ seen ∨ drawn = some e)
      (l₂ := drawn.toList ++ seen) (by intro e; simp; grind)
    have := drawn.length_toList_le
    simp only [List.length_append] at *
    omega

def missed (h X : Examples) : Rat := if common h X = 0 then 1 else 0

theorem mean_missed (h : Examples) (times : Nat) :
    (draws B p times).mean (missed h) = (1 - sum B fun e => if e ∈ h then p e else 0) ^ times := by
  have inside (n) : (draws B p n).Always fun X => ∀ e ∈ X, e ∈ B := by
    cases n with
    | zero => exact always_certain (by simp)
    | succ n => exact (always_true.bind fun _ _ => always_true.map (by simp +contextual)).collect
  induction times with
  | zero => simp [draws, missed]
  | succ n ih =>
    rw [Rat.pow_succ, Rat.mul_comm, ← ih, ← mean_mul, draws, mean_collect, mean_bind]
    refine sum_congr fun (c, seen) mem => ?_
    by_cases zero : c = 0
    · simp [zero]
    have sub : ∀ e ∈ seen, e ∈ B := inside n _ mem zero
    have nothing : missed h (B.filter fun e => e ∈ seen ∨ none = some e) = missed h seen := by
      simp only [missed, common_eq_zero]; grind
    have something : ∀ x ∈ B, p x * missed h (B.filter fun e => e ∈ seen ∨ some x = some e) =
        missed h seen * p x + -missed h seen * if x ∈ h then p x else 0 := by
      have (x) (hx : x ∈ B) : common h (B.filter fun e => e ∈ seen ∨ some x = some e) = 0 ↔
          common h seen = 0 ∧ x ∉ h := by
        simp only [common_eq_zero, List.mem_filter]; grind
      intro x hx
      simp only [missed, this x hx]
      clear this nothing sub inside ih
      grind
    simp only [mean_map, mean_draw]
    rw [nothing, sum_congr something, sum_add, sum_mul, sum_mul]
    clear nothing something sub inside ih
    grind

end Teachcert.Teachers
