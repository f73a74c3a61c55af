import Teachcert.Teachers

/-! A learner of each model, with which the tests apply the theorems to concrete classes. -/

namespace Teachcert.Teachers

def firstConsistent (H : List Examples) : Learner :=
  fun history => H.find? (common · history.flatten = 0)

theorem firstConsistent_legal (H : List Examples) : Consistent H (firstConsistent H) :=
  fun _ _ h => ⟨List.mem_of_find?_eq_some h, by simpa using List.find?_some h⟩

theorem firstConsistent_neverStops {H : List Examples} (target : [] ∈ H) :
    NeverStops (firstConsistent H) :=
  fun _ stops => by simpa [common] using List.find?_eq_none.1 stops [] target

theorem exists_least {α : Type} {xs : List α} (ne : xs ≠ []) (f : α → Nat) :
    ∃ x ∈ xs, ∀ y ∈ xs, f x ≤ f y :=
  ⟨xs.minOn f ne, List.minOn_mem, fun _ mem => List.apply_minOn_le_of_mem mem⟩

def firstBest (H : List Examples) : Learner :=
  fun history => H.find? fun B => H.all (common B history.flatten ≤ common · history.flatten)

theorem firstBest_legal (H : List Examples) : WorstCase H (firstBest H) :=
  fun _ _ h => ⟨List.mem_of_find?_eq_some h, by simpa using List.find?_some h⟩

theorem firstBest_neverStops {H : List Examples} (ne : H ≠ []) : NeverStops (firstBest H) := by
  intro history stops
  have ⟨B, mem, least⟩ := exists_least ne (common · history.flatten)
  exact List.find?_eq_none.1 stops B mem (by simpa using least)

/-- The first consistent hypothesis that is at most 1 + a/b times as far as the nearest one. -/
def firstNear (m a b : Nat) (target : Labels) (rivals : List Labels) : History → Option Labels
  | [] => (rivals ++ [target]).head?
  | X :: history => (firstNear m a b target rivals history).bind fun last =>
    if X = [] then last else
    let left := (rivals ++ [target]).filter fun h =>
      common (differ m target h) (X :: history).flatten = 0
    left.find? fun h => left.all fun other =>
      b * (differ m last h).length ≤ (b + a) * (differ m last other).length

def firstSmooth (m a b : Nat) (target : Labels) (rivals : List Labels) : Learner :=
  fun history => (firstNear m a b target rivals history).map (differ m target)

theorem firstSmooth_legal (m a b : Nat) (target : Labels) (rivals : List Labels) :
    Smooth m a b target (firstSmooth m a b target rivals) := by
  refine ⟨_, fun _ => rfl, by simp [firstNear], fun X history last h old new => ?_⟩
  rw [firstNear, old, Option.bind_some] at new
  split at new
  · cases new; simp [differ, List.filter_eq_nil_iff.2]
  have near := List.find?_some new
  have := List.all_eq_true.1 near target (by simp [common, differ])
  rw [show differ m target last = differ m last target from List.filter_congr (by grind)]
  exact of_decide_eq_true this

theorem firstSmooth_consistent (m a b : Nat) (target : Labels) (rivals : List Labels) :
    Consistent ((rivals ++ [target]).map (differ m target)) (firstSmooth m a b target rivals) := by
  intro history B answer
  obtain ⟨h, new, rfl⟩ := Option.map_eq_some_iff.1 answer
  clear answer
  induction history generalizing h with
  | nil => exact ⟨List.mem_map_of_mem (List.mem_of_head? new), by simp [common]⟩
  | cons X history ih =>
    obtain ⟨last, old, found⟩ := Option.bind_eq_some_iff.1 new
    split at found
    · cases found; subst X; exact ih _ old
    have ⟨mem, consistent⟩ := List.mem_filter.1 (List.mem_of_find?_eq_some found)
    exact ⟨List.mem_map_of_mem mem, of_decide_eq_true consistent⟩

theorem firstSmooth_neverStops (m a b : Nat) (target : Labels) (rivals : List Labels) :
    NeverStops (firstSmooth m a b target rivals) := by
  intro history
  rw [firstSmooth, Ne, Option.map_eq_none_iff]
  induction history with
  | nil => simp [firstNear]
  | cons X history ih =>
    obtain ⟨last, old⟩ := Option.ne_none_iff_exists'.1 ih
    rw [firstNear, old, Option.bind_some]; split
    · simp
    extract_lets left
    have ⟨h, mem, least⟩ := exists_least (xs := left)
      (List.ne_nil_of_mem (a := target) (by simp [left, common, differ]))
      fun h => (differ m last h).length
    exact fun stops => List.find?_eq_none.1 stops h mem <| List.all_eq_true.2 fun other mem =>
      decide_eq_true (Nat.mul_le_mul (Nat.le_add_right b a) (least other mem))

end Teachcert.Teachers
