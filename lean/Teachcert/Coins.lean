import Teachcert.Checkers
import Teachcert.Teachers

/-! # Appendix D for teachers with coins: definitions and statements

This file holds no proof. A teacher with coins is a law of deterministic teachers. A finite law
cannot hold one that tosses coins without bound, so the run is cut after any number t of rounds.
-/

namespace Teachcert.Tree
open Optimum Teachers

/-- The examples sent in t rounds if the target is then on offer, and otherwise all examples. -/
def charge (T : Tree) (t leaf : Nat) (teacher : Tree.Teacher) : Nat :=
  if offer (T.leafClass leaf) (Tree.play teacher (T.leafClass leaf) t).2 = []
  then T.cost teacher (fun _ => t) leaf else T.extra + 1

/-- **The mean over the coins and the leaves** is at least 1 + c·(d + 1)/2, and so is the mean over
the coins on some leaf. -/
def Statement.mean_leaf_coins : Prop :=
  ∀ (T : Tree) C (coins : Law Tree.Teacher) t, T.Valid → Smallest T.Covers C → coins.IsProper →
    let bound : Rat := 1 + C.length * (T.depth + 1) / 2
    let mean leaf := coins.mean fun teacher => T.charge t leaf teacher
    T.leaves * bound ≤ sum (List.range T.leaves) mean ∧ ∃ leaf < T.leaves, bound ≤ mean leaf

/-- **The formula for the worst leaf needs a deterministic teacher.** -/
def Statement.worst_leaf_coins_false : Prop :=
  ∃ (T : Tree) (C : List Nat) (coins : Law Tree.Teacher) (t : Nat),
    T.Valid ∧ Smallest T.Covers C ∧ coins.IsProper ∧
    ∀ leaf < T.leaves, (coins.mean fun teacher => T.charge t leaf teacher)
      < (1 + C.length + (T.depth - 1) * ((C.length + 1) / 2) : Nat)

end Teachcert.Tree
