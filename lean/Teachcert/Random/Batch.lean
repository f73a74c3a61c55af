import Teachcert.Random
import Teachcert.Teachers.Events
import Teachcert.Teachers.Numbers

/-! One batch: its choice rules out a share 1/(8τ) of the rivals, on average. -/

namespace Teachcert.Random
open Teachers

variable {α : Type} {live batch : List Examples}

theorem choice_some {e} (h : choice batch = some e) :
    e ∈ batch.flatten ∧ ∀ other, covered batch other ≤ covered batch e := by
  have ⟨mem, most⟩ := List.mem_filter.1 (List.min?_mem h)
  refine ⟨mem, fun other => ?_⟩
  by_cases seen : other ∈ batch.flatten
  · simpa using List.all_eq_true.1 most other seen
  · have : covered batch other = 0 := by simpa [covered] using seen
    omega

theorem exists_most {xs : List α} (f : α → Nat) (h : xs ≠ []) : ∃ x ∈ xs, ∀ y ∈ xs, f y ≤ f x := by
  cases found : (xs.map f).max? with
  | none => simp_all
  | some top =>
    have ⟨mem, most⟩ := List.max?_eq_some_iff.1 found
    obtain ⟨x, hx, rfl⟩ := List.mem_map.1 mem
    exact ⟨x, hx, by simpa using most⟩

theorem Statement.rand_correct.proof : Statement.rand_correct := by
  intro batch
  rw [← List.flatten_eq_nil_iff, choice, List.min?_eq_none_iff]
  refine ⟨fun h => Classical.byContradiction fun wrong => ?_, fun h => by simp [h]⟩
  obtain ⟨e, mem, most⟩ := exists_most (covered batch) wrong
  exact List.filter_eq_nil_iff.1 h e mem (List.all_eq_true.2 fun x hx => by simpa using most x hx)

theorem mean_uniform (xs : List α) (f : α → Rat) :
    (uniform xs).mean f = 1 / xs.length * sum xs f := by
  simp [Law.mean, uniform, sum_map, sum_mul]

theorem proper_uniform {xs : List α} (h : xs ≠ []) : (uniform xs).IsProper := by
  have := cast_ne_zero (List.length_pos_iff.2 h)
  refine proper_iff.2 ⟨?_, by rw [mean_uniform, sum_const]; grind⟩
  simp only [uniform, List.forall_mem_map]
  exact fun _ _ => div_nonneg 1 _

theorem proper_independent {law : Law α} (h : law.IsProper) (n) : (independent law n).IsProper := by
  induction n with
  | zero => exact proper_certain _
  | succ n ih => exact ih.bind fun _ => h.map _

theorem batch_inside (n) : (independent (uniform live) n).Always (· ⊆ live) := by
  have one : (uniform live).Always (· ∈ live) := by
    simp only [Law.Always, uniform, List.forall_mem_map]; grind
  induction n with
  | zero => exact always_certain (by simp)
  | succ n ih => exact ih.bind fun _ h => one.map fun _ h' => List.cons_subset.2 ⟨h', h⟩

/-- 2^(how many more of the batch e covers than `best` does). -/
def lead (best e : Nat) (batch : List Examples) : Rat :=
  2 ^ covered batch e * (1 / 2) ^ covered batch best

theorem lead_nonneg (best e batch) : 0 ≤ lead best e batch :=
  Rat.mul_nonneg (Rat.pow_nonneg (by decide)) (Rat.pow_nonneg (by grind))

theorem lead_ge_one {best e} (h : covered batch best ≤ covered batch e) :
    1 ≤ lead best e batch := by
  have := Rat.mul_le_mul_of_nonneg_left (pow_antitone (x := 1 / 2) (by grind) (by grind) h)
    (Rat.pow_nonneg (a := 2) (n := covered batch e) (by decide))
  rwa [← mul_pow, show (2 * (1 / 2) : Rat) = 1 by grind, one_pow] at this

theorem mean_lead (law : Law Examples) (best e n) :
    (independent law n).mean (lead best e) = (law.mean fun B => lead best e [B]) ^ n := by
  have split (B batch) : lead best e (B :: batch) = lead best e batch * lead best e [B] := by
    simp only [lead, covered, List.countP_cons, List.countP_nil, Lean.Grind.Semiring.pow_add]
    grind only
  induction n with
  | zero => simp [independent, lead, covered]
  | succ n ih =>
    rw [Rat.pow_succ, ← ih, Rat.mul_comm, ← mean_mul, independent, mean_bind]
    congr 1; funext batch
    rw [mean_map, Rat.mul_comm, ← mean_mul]
    exact congrArg _ (funext fun B => split B batch)

theorem sum_lead (best e) : (sum live fun B => lead best e [B]) ≤
    live.length + covered live e - (covered live best : Rat) / 2 := by
  induction live with
  | nil => simp [covered]; grind
  | cons B live ih =>
    rw [sum_cons]
    generalize (sum live fun B => lead best e [B]) = rest at *
    by_cases e ∈ B <;> by_cases best ∈ B <;> simp_all [lead, covered] <;> grind

def ρ (τ : Nat) : Rat := 1 - 1 / (8 * τ : Nat)

theorem ρ_bounds {τ} (pos : 0 < τ) : 1 / 2 ≤ ρ τ ∧ ρ τ ≤ 1 := by
  have := div_nonneg 1 (8 * τ)
  have := div_le_one (a := 2) (n := 8 * τ) (by omega) (by omega)
  simp only [ρ] at *; simp at *; grind

theorem share_le {a τ c : Nat} (pos : 0 < τ) (h : a ≤ τ * c) : a - (c : Rat) / 8 ≤ ρ τ * a := by
  have := div_le_div h (8 * τ)
  have := cast_ne_zero pos
  simp only [ρ, Rat.natCast_mul] at *
  have : (τ * c : Rat) / ((8 : Nat) * τ) = c / 8 := by simp; grind
  grind

/-- An example that covers at most a quarter as many as the best one seldom keeps up with it. -/
theorem bad_seldom {τ best e} (pos : 0 < τ) (some : live ≠ [])
    (wide : live.length ≤ τ * (2 * covered live best))
    (bad : 4 * covered live e ≤ covered live best) (n) :
    (independent (uniform live) n).mean (lead best e) ≤ ρ τ ^ n := by
  have ne := cast_ne_zero (List.length_pos_iff.2 some)
  rw [mean_lead, mean_uniform]
  refine pow_le_pow (Rat.mul_nonneg (div_nonneg 1 _) (sum_nonneg fun _ _ => lead_nonneg ..)) ?_ n
  have total : (sum live fun B => lead best e [B]) ≤ ρ τ * live.length := by
    have := sum_lead (live := live) best e
    have := share_le pos wide
    have := Rat.natCast_le_natCast.2 bad
    simp only [Rat.natCast_mul] at *; simp at *; grind
  refine Rat.le_trans (Rat.mul_le_mul_of_nonneg_left total (div_nonneg 1 _)) ?_
  rw [show ((1 : Nat) : Rat) / live.length * (ρ τ * live.length) = ρ τ by clear total; simp; grind]
  exact Rat.le_refl

theorem exists_best {T} (teaches : Teaches live T) (some : T ≠ []) :
    ∃ best, rivals live ≤ T.length * covered live best := by
  obtain ⟨best, _, most⟩ := exists_most (covered live) some
  refine ⟨best, Nat.le_trans ?_ (nsum_const (xs := T) _ ▸ nsum_le most)⟩
  clear most
  induction live with
  | nil => simp [rivals]
  | cons B live ih =>
    have := ih fun B h => teaches B (by simp [h])
    have split : sum T (covered (B :: live)) =
        sum T (covered live) + sum T fun e => if e ∈ B then 1 else 0 := by
      rw [← nsum_add]; exact sum_congr (by simp [covered, List.countP_cons])
    by_cases target : B = []
    · simp_all [rivals]; omega
    obtain ⟨e, wrong, mem⟩ : ∃ e ∈ B, e ∈ T := by
      have := teaches B (by simp) target
      have := @common_eq_zero B T
      grind
    have := le_nsum (fun e => if e ∈ B then 1 else 0) mem
    simp_all [rivals]; omega

theorem covered_le (live e) : covered live e ≤ rivals live := by
  rw [rivals, ← List.countP_eq_length_filter]
  exact List.countP_mono_left (by grind)

/-- The rivals that a batch leaves. Acceptance counts as none. -/
def left (live batch : List Examples) : Rat :=
  match choice batch with
  | none => 0
  | some e => rivals live - covered live e

theorem mean_left {T : Examples} {m n : Nat} (teaches : Teaches live T) (pos : 0 < T.length)
    (once : live.length = rivals live + 1) (rival : 0 < rivals live)
    (below : ∀ B ∈ live, ∀ e ∈ B, e < m) (large : 2 * m * ρ T.length ^ n ≤ 1) :
    (independent (uniform live) n).mean (left live) ≤ ρ T.length * rivals live := by
  obtain ⟨best, wide⟩ := exists_best teaches (List.length_pos_iff.1 pos)
  have some : live ≠ [] := List.length_pos_iff.1 (by omega)
  have proper := proper_independent (proper_uniform some) n
  let risk e batch := if 4 * covered live e ≤ covered live best then lead best e batch else 0
  have risk₀ (batch e) : 0 ≤ risk e batch := by have := lead_nonneg best e batch; grind
  have c₀ : 0 ≤ (covered live best : Rat) / 4 := div_nonneg _ 4
  -- Unless a bad example keeps up with the best, a quarter as many as the best covers are gone.
  have each : (independent (uniform live) n).Always fun batch => left live batch ≤
      (rivals live - (covered live best : Rat) / 4) +
        (covered live best : Rat) / 4 * sum (List.range m) (risk · batch) := by
    refine (batch_inside n).imp fun batch inside => ?_
    have := Rat.mul_nonneg c₀ (sum_nonneg (xs := List.range m) fun e _ => risk₀ batch e)
    unfold left; split
    · have := Rat.natCast_le_natCast.2 (covered_le live best)
      grind only
    next e chosen =>
    have ⟨mem, most⟩ := choice_some chosen
    obtain ⟨B, hB, wrong⟩ := List.mem_flatten.1 mem
    by_cases bad : 4 * covered live e ≤ covered live best
    · have one := le_sum (fun e _ => risk₀ batch e) (List.mem_range.2 (below B (inside hB) e wrong))
      rw [show risk e batch = _ from if_pos bad] at one
      have := Rat.mul_le_mul_of_nonneg_left (Rat.le_trans (lead_ge_one (most best)) one) c₀
      have := Rat.natCast_nonneg (a := covered live e)
      grind only
    · have good := Rat.natCast_le_natCast.2 (Nat.le_of_not_le bad)
      simp at good; grind only
  refine Rat.le_trans (proper.mean_le each) (Rat.le_trans ?_ (share_le pos wide))
  rw [mean_add, proper.mean_const, mean_mul, mean_sum]
  have seldom : (sum (List.range m) fun e => (independent (uniform live) n).mean (risk e)) ≤
      sum (List.range m) fun _ => ρ T.length ^ n := sum_le fun e _ => by
    by_cases bad : 4 * covered live e ≤ covered live best <;> simp only [risk, bad, ↓reduceIte]
    · exact bad_seldom pos some (by rw [Nat.mul_left_comm]; omega) bad n
    · rw [proper.mean_const]; exact Rat.pow_nonneg (by have := ρ_bounds pos; grind only)
  rw [sum_const, List.length_range] at seldom
  have := Rat.mul_le_mul_of_nonneg_left (Rat.le_trans seldom (c := 1 / 2) (by grind only)) c₀
  grind only

end Teachcert.Random
