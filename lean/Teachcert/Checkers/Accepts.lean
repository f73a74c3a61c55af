import Teachcert.Checkers

/-! The checker of optimum certificates, by the rules of `docs/certificates.md`.
Nothing here needs to be read to trust it: `accepts` is proved sound. -/

namespace Teachcert.Optimum

structure Row where
  examples : List Nat
  demand : Nat

inductive Node
  | split (group : List Nat)
  | leaf (scale : Nat) (weights : List (Int × Nat))

structure Lemma where
  among : Option (List Nat)
  atLeast : Int
  tree : List Node

/-- The groups that a set meets, and those that it avoids, on the way to a node. -/
structure Path where
  meets : List (List Nat) := []
  avoids : List (List Nat) := []

/-- A weighted sum of rows: scale · |S ∩ among| ≥ bound + the slacks of S. -/
structure Inequality where
  slack : Array Int
  bound : Int

def addTo (slack : Array Int) (examples : List Nat) (w : Int) : Array Int :=
  examples.foldl (fun slack e => slack.modify e (· + w)) slack

def Inequality.add (i : Inequality) (examples : List Nat) (demand : Int) (w : Nat) : Inequality :=
  ⟨addTo i.slack examples (-w), i.bound + w * demand⟩

/-- A group that is met is a row of demand 1. Its weight is its least slack, if that is positive. -/
def Inequality.meet (i : Inequality) (group : List Nat) : Inequality :=
  i.add group 1 ((group.map (i.slack.getD · 0)).min?.getD 0).toNat

def Inequality.avoid (i : Inequality) (group : List Nat) : Inequality :=
  ⟨group.foldl (fun slack e => slack.modify e fun _ => 0) i.slack, i.bound⟩

def Inequality.least (i : Inequality) : Int :=
  i.slack.foldl (fun sum s => sum + min s 0) i.bound

/-- The rows of a system, and the lemmas proved so far. -/
structure Known where
  rows : Array Row
  lemmas : Array (List Nat × Int) := #[]

def Known.row? (known : Known) : Int → Option (List Nat × Int)
  | .ofNat i => known.rows[i]?.map fun row => (row.examples, row.demand)
  | .negSucc i => known.lemmas[i]?

def addRows (known : Known) : List (Int × Nat) → Inequality → Option Inequality
  | [], i => some i
  | (number, w) :: rest, i =>
    match known.row? number with
    | some (examples, demand) => addRows known rest (i.add examples demand w)
    | none => none

def leafHolds (m : Nat) (known : Known) (among : List Nat) (atLeast : Int) (path : Path)
    (scale : Nat) (weights : List (Int × Nat)) : Bool :=
  (addRows known weights ⟨addTo (Array.replicate m 0) among scale, 0⟩).any fun i =>
    scale * (atLeast - 1) < (path.avoids.foldl Inequality.avoid (path.meets.foldl .meet i)).least

/-- Whether the nodes, in preorder, close exactly the paths that are still open. -/
def closes (leaf : Path → Nat → List (Int × Nat) → Bool) : List Node → List Path → Bool
  | [], paths => paths.isEmpty
  | _ :: _, [] => false
  | .split group :: nodes, p :: paths =>
    closes leaf nodes
      ({ p with meets := group :: p.meets } :: { p with avoids := group :: p.avoids } :: paths)
  | .leaf scale weights :: nodes, p :: paths => leaf p scale weights && closes leaf nodes paths

/-- A table of the examples below m that are in a list. -/
def marks (m : Nat) (examples : List Nat) : Array Bool :=
  examples.foldl (fun table e => table.setIfInBounds e true) (Array.replicate m false)

def distinct (m : Nat) (examples : List Nat) : List Nat :=
  let table := marks m examples
  (List.range m).filter (table.getD · false)

/-- Whether each lemma follows, and the last reaches `size`. `reached` is the one before's bound. -/
def proves (m size : Nat) (all : List Nat) (known : Known) (reached : Int) : List Lemma → Bool
  | [] => size ≤ reached
  | l :: rest =>
    let among := distinct m (l.among.getD all)
    closes (leafHolds m known among l.atLeast) l.tree [{}] &&
      proves m size all { known with lemmas := known.lemmas.push (among, l.atLeast) } l.atLeast rest

def systems (cls : Class) (problem : Problem) : List (List Row) :=
  let k := fewest cls
  match problem with
  | .ts => [cls.map fun B => ⟨B, if k < B.length then k + 1 else 0⟩]
  | .cs => [cls.map fun B => ⟨B, min B.length (k + 1)⟩]
  | .opt => (cls.filter (·.length = k)).eraseDups.map fun best =>
    cls.map fun B => ⟨B.filter (· ∉ best), if k < B.length then 1 else 0⟩

/-- A number above every example of the class. -/
def width (cls : Class) : Nat := cls.flatten.max?.getD 0 + 1

/-- The examples that are in some row. -/
def inSomeRow (m : Nat) (systems : List (List Row)) : List Nat :=
  distinct m (systems.flatMap (·.flatMap (·.examples)))

/-- `Solves`, decided from its definition. -/
def solves (cls : Class) (problem : Problem) (S : List Nat) : Bool :=
  let (k, table) := (fewest cls, marks (width cls) S)
  let seen (B : List Nat) := B.countP (table.getD · false)
  match problem with
  | .ts => cls.all fun B => k < B.length → k + 1 ≤ seen B
  | .cs => cls.all fun B => min B.length (k + 1) ≤ seen B
  | .opt =>
    let least := (cls.map seen).min?.getD 0
    cls.all fun B => seen B ≤ least → B.length = k

def increasing : List Nat → Bool
  | a :: b :: rest => a < b && increasing (b :: rest)
  | _ => true

def accepts (cls : Class) (problem : Problem) (S : List Nat) (proofs : List (List Lemma)) : Bool :=
  let (m, systems) := (width cls, systems cls problem)
  let all := inSomeRow m systems
  !cls.isEmpty && cls.all increasing && solves cls problem S && systems.length == proofs.length &&
    (systems.zip proofs).all fun (rows, lemmas) =>
      proves m S.length all ⟨rows.toArray, #[]⟩ 0 lemmas

def Statement.checker : Prop := Sound accepts

end Teachcert.Optimum
