import Teachcert.NonRealizable.Singletons
import Teachcert.NonRealizable.Trap

/-! Lemma 7 and the bound on failure, applied to the class that refutes Theorem 4. -/

namespace Teachcert.NonRealizable
open Teachers

/-- With λ = m = 4, Figure 5 has accepted a hypothesis with one error by round 11. -/
theorem four_singletons :
    (play (nonrealizable 4 4 none) (firstBest (singletons 4 [0, 1])) 11).Always fun run =>
      (∀ B, run.status = .accepted B → B.length = 1) ∧ run.status ≠ .running ∧
        run.status ≠ .failed :=
  ((Statement.nonrealizable_correct.proof _ 1 _ _ _ _ _ (by decide) (.inl rfl)
    (firstBest_legal _)).and
    (Statement.nonrealizable_never_fails.proof _ _ _ _ _ (by decide) (by decide))).imp
      fun _ ⟨⟨_, best, ends⟩, going⟩ => ⟨best, ends (by decide), going⟩

/-- It has sent every example by then, although TS₁ = 2. -/
theorem four_sent : (play (nonrealizable 4 4 none) (firstBest (singletons 4 [0, 1])) 5).probability
    (fun run => run.status.errors = some 1 ∧ distinct 4 run = 4) = 1 := by decide +kernel

end Teachcert.NonRealizable
