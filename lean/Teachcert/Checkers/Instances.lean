import Teachcert.Checkers.LowerBound
import Teachcert.Checkers.Soundness

/-! Each theorem, applied to an instance: its hypotheses can be met.
`tests/lean/test_instances.py` requires these numbers to be the ones that teachcert computes. -/

namespace Teachcert.Optimum

def HasOptimum (cls : Class) (problem : Problem) (size : Nat) : Prop :=
  ∃ S, Smallest (Solves cls problem) S ∧ S.length = size

theorem triangle : HasOptimum [[0, 1], [1, 2], [0, 2], []] .ts 2 :=
  let tree := [.split [0], .leaf 1 [(1, 1)], .leaf 1 [(0, 1), (2, 1)]]
  ⟨[0, 1], (Statement.checker.proof _ _ _ [[⟨none, 2, tree⟩]] (by decide +kernel)).2, rfl⟩

/-- The three optima differ when the errors are {0} and {1, 2}. -/
theorem three_optima : let cls := [[0], [1, 2]]
    HasOptimum cls .ts 2 ∧ HasOptimum cls .cs 3 ∧ HasOptimum cls .opt 1 :=
  let proofs (size weights) : List (List Lemma) := [[⟨none, size, [.leaf 1 weights]⟩]]
  ⟨⟨[1, 2], (Statement.checker.proof _ _ _ (proofs 2 [(1, 1)]) (by decide +kernel)).2, rfl⟩,
    ⟨[0, 1, 2],
      (Statement.checker.proof _ _ _ (proofs 3 [(0, 1), (1, 1)]) (by decide +kernel)).2, rfl⟩,
    ⟨[1], (Statement.checker.proof _ _ _ (proofs 1 [(1, 1)]) (by decide +kernel)).2, rfl⟩⟩

end Teachcert.Optimum

namespace Teachcert.Tree
open Optimum

/-- Three items, with a set for each. -/
def three : Tree := { sets := 3, items := [[0], [1], [2]], depth := 3 }

theorem three_valid : three.Valid := by unfold Valid; decide

theorem three_cover : Smallest three.Covers [0, 1, 2] :=
  ⟨by simp [Covers, three], fun C cover =>
    length_le_of_subset (by decide) (by simpa [Covers, three] using cover)⟩

theorem three_ts : ∀ leaf < three.leaves, HasOptimum (three.leafClass leaf) .ts 4 :=
  Statement.teaching_size.proof three _ three_valid three_cover

theorem three_needs (teacher rounds) (teaches : three.Teaches teacher rounds) :
    (∃ leaf < three.leaves, 8 ≤ three.cost teacher rounds leaf) ∧
      56 ≤ 2 * ((List.range three.leaves).map (three.cost teacher rounds)).sum :=
  ⟨Statement.worst_leaf.proof three _ _ _ three_valid three_cover teaches,
    Statement.mean_leaf.proof three _ _ _ three_valid three_cover teaches⟩

/-- Sends set 0 at the leftmost leaf under the node, and the other sets at the rightmost. -/
def outermost : Teacher
  | (e :: rest) :: _ => [if e % 3 = 0 then e else rest.getLastD e]
  | _ => []

/-- A teacher that teaches, and meets both bounds. -/
theorem three_suffices : three.Teaches outermost (fun _ => 8) ∧
    (∀ leaf < three.leaves, three.cost outermost (fun _ => 8) leaf ≤ 8) ∧
    2 * ((List.range three.leaves).map (three.cost outermost fun _ => 8)).sum = 56 := by
  unfold Teaches; decide +kernel

end Teachcert.Tree
