import Teachcert.Pruning.Proofs

/-! Proposition 1 and the pruner's theorem, applied to concrete classes. -/

namespace Teachcert.Pruning
open Teachers

/-- The first hypothesis with the fewest errors on the query. -/
def firstFewest (first : Labels) : List Labels → Query → Labels
  | [], _ => first
  | h :: rest, query =>
    let later := firstFewest h rest query
    if errors first query ≤ errors later query then first else later

theorem firstFewest_legal (first rest) :
    Memoryless (first :: rest) fun _ => firstFewest first rest := by
  intro _ query
  induction rest generalizing first with
  | nil => simp [firstFewest]
  | cons h rest ih => have := ih h; grind [firstFewest]

theorem spare : Teaches [[0, 1], [1, 2], []] ([0, 1, 2].erase 0) :=
  (Statement.redundant.proof _ _ 0 (by decide) (by decide) (by decide)).1.2 (by decide)

theorem not_spare : ∀ K ⊆ [0, 2], Teaches [[0, 1], [1, 2], []] K → 0 ∈ K :=
  (Statement.redundant.proof _ _ 0 (by decide) (by decide) (by decide)).2 [0, 1] (by decide)
    (by decide)

def row (labels : List Nat) : Labels := (labels.getD · 0)

/-- With three labels, it keeps one example of three, and that one is needed. -/
theorem three_labels :
    let (target, rivals) := (row [0, 0, 0], [row [1, 0, 2], row [0, 2, 2]])
    let K := (prune 3 target (fun _ => firstFewest target rivals) [0, 1, 2] [] []).1
    K = [2] ∧ ∀ e ∈ K, ∃ B ∈ (target :: rivals).map (differ 3 target), OnlyAt B K e :=
  ⟨by decide, (Statement.prune_correct.proof 3 3 _ _ _ _ (firstFewest_legal _ _) (by decide)
    (by decide)).2.2.2⟩

end Teachcert.Pruning
