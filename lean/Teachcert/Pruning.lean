import Teachcert.Teachers

/-! # Proposition 1 and the pruner: definitions and statements

This file holds no proof.
-/

namespace Teachcert.Pruning
open Teachers

/-- B ∩ X = {e}, for an example e of X. -/
abbrev OnlyAt (B X : Examples) (e : Nat) : Prop := ∀ x ∈ X, x ∈ B ↔ x = e

/-- **Proposition 1.** An example can be dropped unless it alone rules out some hypothesis. In that
case it is in every teaching subset. -/
def Statement.redundant : Prop :=
  ∀ H X e, Teaches H X → X.Nodup → e ∈ X →
    (Teaches H (X.erase e) ↔ ¬ ∃ B ∈ H, OnlyAt B X e) ∧
    ∀ B ∈ H, OnlyAt B X e → ∀ K ⊆ X, Teaches H K → e ∈ K

/-! ## The pruner of Section 4 -/

/-- Examples with labels, true or not. -/
abbrev Query := List (Nat × Nat)

def errors (h : Labels) (query : Query) : Nat := query.countP fun (e, y) => h e ≠ y

/-- The earlier queries, the latest first, may decide how a learner breaks ties. -/
abbrev Learner := List Query → Query → Labels

def Memoryless (H : List Labels) (learner : Learner) : Prop :=
  ∀ asked query, learner asked query ∈ H ∧
    ∀ h ∈ H, errors (learner asked query) query ≤ errors h query

def falseLabels (Y truth : Nat) : List Nat := (List.range (Y - 1)).map fun i => (truth + 1 + i) % Y

/-- Asks the queries in turn until an answer fits. Says whether one did, and what was asked. -/
def anyFits (learner : Learner) : List Query → List Query → Bool × List Query
  | [], asked => (false, asked)
  | query :: rest, asked =>
    if errors (learner asked query) query = 0 then (true, query :: asked)
    else anyFits learner rest (query :: asked)

/-- The examples kept, and all the queries made. There are Y labels. -/
def prune (Y : Nat) (target : Labels) (learner : Learner) :
    (undecided kept : Examples) → (asked : List Query) → Examples × List Query
  | [], kept, asked => (kept, asked)
  | e :: undecided, kept, asked =>
    let others := (kept ++ undecided).map fun x => (x, target x)
    let found := anyFits learner ((falseLabels Y (target e)).map fun y => (e, y) :: others) asked
    prune Y target learner undecided (if found.1 then kept ++ [e] else kept) found.2

/-- **The pruner's three claims,** for any set X of examples, teaching or not. -/
def Statement.prune_correct : Prop :=
  ∀ m Y target H learner (X : Examples), Memoryless H learner → X.Nodup →
    (∀ e ∈ X, e < m ∧ ∀ h ∈ target :: H, h e < Y) →
    let K := (prune Y target learner X [] []).1
    let sets := H.map (differ m target)
    (prune Y target learner X [] []).2.length ≤ X.length * (Y - 1) ∧ K.Sublist X ∧
    (∀ B ∈ sets, common B K = 0 ↔ common B X = 0) ∧
    ∀ e ∈ K, ∃ B ∈ sets, OnlyAt B K e

end Teachcert.Pruning
