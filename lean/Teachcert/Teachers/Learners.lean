import Teachcert.Teachers

/-! A learner of each model, with which the tests apply the theorems to concrete classes. -/

namespace Teachcert.Teachers

def firstConsistent (H : List Examples) : Learner :=
  fun history => H.find? (common · history.flatten = 0)

theorem firstConsistent_legal (H : List Examples) : Consistent H (firstConsistent H) :=
  fun _ _ h => ⟨List.mem_of_find?_eq_some h, by simpa using List.find?_some h⟩

def firstBest (H : List Examples) : Learner :=
  fun history => H.find? fun B => H.all (common B history.flatten ≤ common · history.flatten)

theorem firstBest_legal (H : List Examples) : WorstCase H (firstBest H) :=
  fun _ _ h => ⟨List.mem_of_find?_eq_some h, by simpa using List.find?_some h⟩

/-- The first consistent hypothesis that is at most 1 + a/b times as far as the nearest one. -/
def firstNear (m a b : Nat) (target : Labels) (rivals : List Labels) : History → Option Labels
  | [] => (rivals ++ [target]).head?
  | X :: history => (firstNear m a b target rivals history).bind fun last =>
    let left := (rivals ++ [target]).filter fun h =>
      common (differ m target h) (X :: history).flatten = 0
    left.find? fun h => left.all fun other =>
      b * (differ m last h).length ≤ (b + a) * (differ m last other).length

def firstSmooth (m a b : Nat) (target : Labels) (rivals : List Labels) : Learner :=
  fun history => (firstNear m a b target rivals history).map (differ m target)

theorem firstSmooth_legal (m a b : Nat) (target : Labels) (rivals : List Labels) :
    Smooth m a b target (firstSmooth m a b target rivals) := by
  refine ⟨_, fun _ => rfl, fun X history last h old new => ?_⟩
  rw [firstNear, old, Option.bind_some] at new
  have near := List.find?_some new
  have := List.all_eq_true.1 near target (by simp [common, differ])
  rw [show differ m target last = differ m last target from List.filter_congr (by grind)]
  exact of_decide_eq_true this

theorem firstSmooth_consistent (m a b : Nat) (target : Labels) (rivals : List Labels) :
    Consistent ((rivals ++ [target]).map (differ m target)) (firstSmooth m a b target rivals) := by
  intro history B answer
  obtain ⟨h, new, rfl⟩ := Option.map_eq_some_iff.1 answer
  cases history with
  | nil => exact ⟨List.mem_map_of_mem (List.mem_of_head? new), by simp [common]⟩
  | cons X history =>
    obtain ⟨last, _, found⟩ := Option.bind_eq_some_iff.1 new
    have ⟨mem, consistent⟩ := List.mem_filter.1 (List.mem_of_find?_eq_some found)
    exact ⟨List.mem_map_of_mem mem, of_decide_eq_true consistent⟩

end Teachcert.Teachers
