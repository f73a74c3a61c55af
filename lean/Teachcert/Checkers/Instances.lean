import Teachcert.Checkers.Conditions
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

namespace Teachcert.Game

/-- The class with the errors {0} and {1}; a position is how many of the two are left. The teacher
accepts the target. Otherwise it sends the error with chance 1/2, sends nothing with chance 1/4, and
fails with chance 1/4. The gain is `sent` for an example and `failed` for FAIL. -/
def dawdler (sent failed : Rat) : Game (Fin 3) where
  answers left := [{ chance := 1, gain := 0, next := .accept }] :: if left = 0 then [] else
    [[{ chance := 1 / 2, gain := sent, next := .go (left - 1) },
      { chance := 1 / 4, gain := 0, next := .go left },
      { chance := 1 / 4, gain := failed, next := .fail }]]
  someAnswer := by simp
  positive left := by split <;> simp <;> decide +kernel
  whole left := by split <;> simp <;> decide +kernel

deriving instance DecidableEq for Next

theorem dawdler_closed (sent failed) : (dawdler sent failed).Closed [0, 1, 2] :=
  fun _ _ _ _ _ _ q _ => (by decide : ∀ q : Fin 3, q ∈ [0, 1, 2]) q

theorem dawdler_fails :
    ∀ learner steps, (dawdler 0 1).expected learner (·.gain) steps [] 2 ≤ 5 / 9 :=
  Statement.value.proof _ _ (fun left : Fin 3 => [0, 1 / 3, 5 / 9].getD left 0)
    (dawdler_closed _ _) (by decide +kernel) 2 (by decide)

theorem dawdler_mean :
    ∀ learner steps, (dawdler 1 0).expected learner (·.gain) steps [] 2 ≤ 10 / 9 :=
  Statement.value.proof _ _ (fun left : Fin 3 => [0, 2 / 3, 10 / 9].getD left 0)
    (dawdler_closed _ _) (by decide +kernel) 2 (by decide)

theorem dawdler_most : ∀ run, (dawdler 1 0).Run (.go 2) run → (run.map (·.gain)).sum ≤ 2 :=
  Statement.potential.proof _ _ (fun left : Fin 3 => [0, 1, 2].getD left 0)
    (dawdler_closed _ _) (by decide +kernel) 2 (by decide)

theorem dawdler_terminates : ∀ ε : Rat, 0 < ε →
    ∃ steps, ∀ learner, 1 - ε ≤ (dawdler 0 0).expected learner (·.ends) steps [] 2 :=
  Statement.terminates.proof _ _ (fun _ => 0) (dawdler_closed _ _) (by decide +kernel) 2 (by decide)

theorem dawdler_succeeds : ∃ ε : Rat, 0 < ε ∧
    ∀ learner steps, (dawdler 0 0).expected learner (·.fails) steps [] 2 ≤ 1 - ε :=
  Statement.succeeds.proof _ [0, 1, 2] (·.val) (by decide +kernel) 2 (by decide)

/-- Every game has a learner. Here this one holds the target back. -/
def last {P} (G : Game P) : G.Learner := fun _ p => ⟨_, List.getLast_mem (G.someAnswer p)⟩

/-- `expected` does count: within six steps that learner comes close to the bound of 5/9. -/
theorem dawdler_nearly : 11 / 20 < (dawdler 0 1).expected (last _) (·.fails) 6 [] 2 := by
  decide +kernel

end Teachcert.Game
