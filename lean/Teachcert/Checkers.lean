/-!
# Optima, the lower bound, and certificates of games: the definitions and the statements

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

/-! ## The conditions on a game's certificate -/

inductive Game.Next (Position : Type) | accept | fail | go (p : Position)

/-- One way that the teacher's coins can fall. The gain is what a claim counts: the examples sent,
say, or 1 for an event. `coins` lets a learner tell apart branches that are otherwise equal. -/
structure Game.Branch (Position : Type) where
  chance : Rat
  gain : Rat
  next : Next Position
  coins : Nat := 0

/-- In each position the learner picks a legal answer, and then chance picks one of its branches. -/
structure Game (Position : Type) where
  answers : Position → List (List (Game.Branch Position))
  someAnswer : ∀ p, answers p ≠ []
  positive : ∀ p, ∀ answer ∈ answers p, ∀ b ∈ answer, 0 < b.chance
  whole : ∀ p, ∀ answer ∈ answers p, (answer.map (·.chance)).sum = 1

namespace Game
variable {P : Type}

/-- A learner picks any legal answer, knowing all the branches taken so far. -/
abbrev Learner (G : Game P) := List (Branch P) → (p : P) → { answer // answer ∈ G.answers p }

def mean (answer : List (Branch P)) (f : Branch P → Rat) : Rat :=
  (answer.map fun b => b.chance * f b).sum

/-- f at the position that a branch leads to, or 0 if it ends the run. -/
def Branch.after (b : Branch P) (f : P → Rat) : Rat := match b.next with | .go q => f q | _ => 0
def Branch.ends (b : Branch P) : Rat := match b.next with | .go _ => 0 | _ => 1
def Branch.fails (b : Branch P) : Rat := match b.next with | .fail => 1 | _ => 0

/-- The mean of the sum of f over the first so many steps, from some history and position. -/
def expected (G : Game P) (learner : G.Learner) (f : Branch P → Rat) :
    Nat → List (Branch P) → P → Rat
  | 0, _, _ => 0
  | steps + 1, past, p =>
    mean (learner past p) fun b => f b + b.after (G.expected learner f steps (b :: past))

/-- The branches of a run from a position, or of the first steps of one. -/
inductive Run (G : Game P) : Next P → List (Branch P) → Prop
  | stop (next) : G.Run next []
  | step {p answer b rest} :
    answer ∈ G.answers p → b ∈ answer → G.Run b.next rest → G.Run (.go p) (b :: rest)

def Closed (G : Game P) (listed : List P) : Prop :=
  ∀ p ∈ listed, ∀ answer ∈ G.answers p, ∀ b ∈ answer, ∀ q, b.next = .go q → q ∈ listed

/-- **A value bounds a mean or a probability**, for every learner and any number of steps. -/
def Statement.value : Prop :=
  ∀ {P} (G : Game P) (listed : List P) (value : P → Rat), G.Closed listed →
    (∀ p ∈ listed, 0 ≤ value p ∧
      ∀ answer ∈ G.answers p, mean answer (fun b => b.gain + b.after value) ≤ value p) →
    ∀ start ∈ listed, ∀ learner steps, G.expected learner (·.gain) steps [] start ≤ value start

/-- **A potential bounds a total** on every run. -/
def Statement.potential : Prop :=
  ∀ {P} (G : Game P) (listed : List P) (potential : P → Rat), G.Closed listed →
    (∀ p ∈ listed, 0 ≤ potential p ∧
      ∀ answer ∈ G.answers p, ∀ b ∈ answer, b.gain + b.after potential ≤ potential p) →
    ∀ start ∈ listed, ∀ run, G.Run (.go start) run → (run.map (·.gain)).sum ≤ potential start

/-- **A rank shows that the run ends with probability 1**, at one rate for all learners. -/
def Statement.terminates : Prop :=
  ∀ {P} (G : Game P) (listed : List P) (rank : P → Nat), G.Closed listed →
    (∀ p ∈ listed, ∀ answer ∈ G.answers p, ∃ b ∈ answer, ∀ q, b.next = .go q → rank q < rank p) →
    ∀ start ∈ listed, ∀ ε : Rat, 0 < ε →
      ∃ steps, ∀ learner, 1 - ε ≤ G.expected learner (·.ends) steps [] start

/-- **A rank shows that no learner makes FAIL certain.** The listed positions need not be closed. -/
def Statement.succeeds : Prop :=
  ∀ {P} (G : Game P) (listed : List P) (rank : P → Nat),
    (∀ p ∈ listed, ∀ answer ∈ G.answers p, ∃ b ∈ answer,
      b.next = .accept ∨ ∃ q ∈ listed, b.next = .go q ∧ rank q < rank p) →
    ∀ start ∈ listed, ∃ ε : Rat, 0 < ε ∧
      ∀ learner steps, G.expected learner (·.fails) steps [] start ≤ 1 - ε

end Game
end Teachcert
