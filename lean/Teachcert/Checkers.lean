/-!
# Optima and the lower bound: the definitions and the statements

This file holds no proof. The build fails unless each `Statement` is proved.
An example is a number, a set is a list, and a hypothesis is the set of its errors.
-/

/-! ## TS, TS_k, CS and OPT -/

namespace Teachcert.Optimum

abbrev Class := List (List Nat)

/-- |S ∩ B|. -/
def hits (S B : List Nat) : Nat := B.countP (· ∈ S)

/-- k, the fewest errors of any hypothesis. -/
def fewest (cls : Class) : Nat := (cls.map List.length).min?.getD 0

inductive Problem | ts | cs | opt

/-- `ts` is TS when k = 0, and TS_k otherwise. -/
def Solves (cls : Class) : Problem → List Nat → Prop
  | .ts, S => ∀ B ∈ cls, fewest cls < B.length → fewest cls + 1 ≤ hits S B
  | .cs, S => ∀ B ∈ cls, min B.length (fewest cls + 1) ≤ hits S B
  | .opt, S => ∀ B ∈ cls, (∀ B' ∈ cls, hits S B ≤ hits S B') → B.length = fewest cls

/-- S has the property, and no smaller set does. -/
def Smallest (property : List Nat → Prop) (S : List Nat) : Prop :=
  property S ∧ ∀ S', property S' → S.length ≤ S'.length

/-- The class of an `.hgr` file, when one of its `sets` is taken as the target. -/
def against (sets : Class) (target : List Nat) (withoutTarget : Bool) : Class :=
  let errors := sets.map fun h => (h.filter (· ∉ target) ++ target.filter (· ∉ h)).mergeSort
  if withoutTarget then errors.filter (· ≠ []) else errors

/-- **The checker is sound.** If it accepts, then no hypothesis lists an error twice, S solves the
problem, and no smaller set does. `Statement.checker` is `Sound accepts`, for the function
`accepts` that the program `verify` calls. -/
def Sound {Proofs : Type} (accepts : Class → Problem → List Nat → Proofs → Bool) : Prop :=
  ∀ cls problem S proofs, accepts cls problem S proofs = true →
    (∀ B ∈ cls, B.Nodup) ∧ Smallest (Solves cls problem) S

end Teachcert.Optimum

/-! ## Appendix D -/

namespace Teachcert
open Optimum

/-- A set cover instance and a depth. Each item is the list of the sets that hold it. -/
structure Tree where
  sets : Nat
  items : List (List Nat)
  depth : Nat

namespace Tree

def Valid (T : Tree) : Prop :=
  1 ≤ T.depth ∧ T.items ≠ [] ∧ ∀ item ∈ T.items, ∀ s ∈ item, s < T.sets

def Covers (T : Tree) (C : List Nat) : Prop := ∀ item ∈ T.items, ∃ s ∈ item, s ∈ C

/-- The last item is repeated until there are 2^depth. -/
def padded (T : Tree) : List (List Nat) :=
  T.items ++ List.replicate (2 ^ T.depth - T.items.length) (T.items.getLastD [])

/-- Leaves are numbered from 0. The example (leaf, set) has the number leaf · sets + set. -/
def leaves (T : Tree) : Nat := 2 ^ (T.depth - 1)

/-- The last example, Ẽ. -/
def extra (T : Tree) : Nat := T.leaves * T.sets

/-- The hypotheses of the i-th node at some height above the leaves: one for each item. -/
def node (T : Tree) (height i : Nat) : Class :=
  T.padded.map fun item =>
    (List.range' (i * 2 ^ height) (2 ^ height)).flatMap fun leaf => item.map (leaf * T.sets + ·)

/-- The hypothesis that is wrong on Ẽ, the nodes from the root down to the leaf, and the target. -/
def leafClass (T : Tree) (leaf : Nat) : Class :=
  [[T.extra]] ++ (List.range T.depth).reverse.flatMap (fun h => T.node h (leaf / 2 ^ h)) ++ [[]]

/-- The ordered learner offers the first hypothesis that is consistent with S. -/
def offer (cls : Class) (S : List Nat) : List Nat := (cls.find? (hits S · = 0)).getD []

/-- A deterministic teacher: what it sends, given all the offers so far, the latest first. -/
abbrev Teacher := List (List Nat) → List Nat

/-- The offers made and the examples sent in so many rounds. -/
def play (teacher : Teacher) (cls : Class) : Nat → List (List Nat) × List Nat
  | 0 => ([], [])
  | rounds + 1 =>
    let (offers, S) := play teacher cls rounds
    let offers := offer cls S :: offers
    (offers, S ++ teacher offers)

/-- On each leaf, the learner offers the target after that leaf's number of rounds. -/
def Teaches (T : Tree) (teacher : Teacher) (rounds : Nat → Nat) : Prop :=
  ∀ leaf < T.leaves, offer (T.leafClass leaf) (play teacher (T.leafClass leaf) (rounds leaf)).2 = []

/-- How many distinct examples were sent by then. -/
def cost (T : Tree) (teacher : Teacher) (rounds : Nat → Nat) (leaf : Nat) : Nat :=
  hits (play teacher (T.leafClass leaf) (rounds leaf)).2 (List.range (T.extra + 1))

/-- **TS = c + 1** on each leaf's class, where a smallest cover has c sets. -/
def Statement.teaching_size : Prop :=
  ∀ (T : Tree) C, T.Valid → Smallest T.Covers C → ∀ leaf < T.leaves,
    ∃ S, Smallest (Solves (T.leafClass leaf) .ts) S ∧ S.length = C.length + 1

/-- **The worst leaf** costs every teacher at least 1 + c + (d − 1)·⌈c/2⌉ examples. -/
def Statement.worst_leaf : Prop :=
  ∀ (T : Tree) C teacher rounds, T.Valid → Smallest T.Covers C → T.Teaches teacher rounds →
    ∃ leaf < T.leaves,
      1 + C.length + (T.depth - 1) * ((C.length + 1) / 2) ≤ T.cost teacher rounds leaf

/-- **The mean over the leaves** is at least 1 + c·(d + 1)/2. Both sides are times 2 · leaves. -/
def Statement.mean_leaf : Prop :=
  ∀ (T : Tree) C teacher rounds, T.Valid → Smallest T.Covers C → T.Teaches teacher rounds →
    T.leaves * (2 + C.length * (T.depth + 1))
      ≤ 2 * ((List.range T.leaves).map (T.cost teacher rounds)).sum

end Tree

end Teachcert
