import Std.Data.HashSet
import Teachcert.Teachers

/-! Runs the definitions of Teachers.lean, and prints JSON for tests/lean/ to compare. -/

namespace Teachcert.Teachers

variable {σ : Type}

def subsets : Examples → List Examples
  | [] => [[]]
  | e :: rest => (subsets rest).flatMap fun B => [B, e :: B]

/-- One line: a row for each reachable state and each offer on m examples, with the law of replies.
`name` must tell apart states that act differently. `offered` says which offers to try. -/
def printReplies (teacher : Teacher σ) (m : Nat) (name : σ → List Nat)
    (offered : σ → (S B : Examples) → Bool) : IO Unit := do
  let mut waiting : List (σ × Examples) := [(teacher.start, [])]
  let mut seen : Std.HashSet (List (List Nat)) := {}
  let mut rows : Array String := #[]
  repeat
    let (state, S) :: rest := waiting | break
    waiting := rest
    for B in (subsets (List.range m)).filter (offered state S) do
      let mut replies : Array String := #[]
      for (p, reply) in (teacher.respond state B).outcomes.filter (·.1 ≠ 0) do
        match reply with
        | .accept => replies := replies.push s!"[\"{p}\", \"accept\", [], null]"
        | .fail => replies := replies.push s!"[\"{p}\", \"fail\", [], null]"
        | .send X next =>
          let S := (List.range m).filter (· ∈ X ++ S)
          let key := [S, name next]
          let kind := if X = [] then "again" else "send"
          replies := replies.push s!"[\"{p}\", \"{kind}\", {X}, \"{key}\"]"
          unless seen.contains key do
            seen := seen.insert key
            waiting := (next, S) :: waiting
      rows := rows.push
        s!"[\"{[S, name state]}\", {B}, {teacher.doublings state B}, {replies.toList}]"
  IO.println rows.toList

def printBase (m ω r : Nat) : IO Unit :=
  printReplies (base ω r) m (List.range m).map fun _ S B => common B S = 0

/-- Up to the given phase, and without the offers that Python's A_agno refuses. -/
def printAgno (m ω N₀ last : Nat) : IO Unit :=
  printReplies (agno ω N₀) m (fun (i, w) => i :: (List.range m).map w)
    fun (i, _) S B => i ≤ last ∧ common B S = 0 ∧ B.length < 2 * ω

def printThreshold (m ω : Nat) (p : Rat) : IO Unit :=
  printReplies (threshold ω p) m (List.range m).map fun _ S B => common B S = 0

/-- Up to so many restarts in all. -/
def printErr (m restarts : Nat) : IO Unit :=
  printReplies (err m) m
    (fun s => (buckets m).flatMap fun i => (s i).1 :: (List.range m).map (s i).2)
    fun s S B => errRestarts m (fun i => (s i).1) ≤ restarts ∧ common B S = 0

/-- Up to the given phase. -/
def printCloseAgno (m a b N₀ last : Nat) : IO Unit :=
  printReplies (closeAgno a b N₀) m
    (fun s => s.phase :: s.opening.getD 0 :: (List.range m).map s.w)
    fun s S B => s.phase ≤ last ∧ common B S = 0

/-- Every offer in which κ does not fall, as it cannot for a worst-case learner. -/
def printResidual (m r : Nat) (told : Option Nat) : IO Unit :=
  printReplies (residual m r told) m (fun s => s.κ :: (List.range m).map s.w)
    fun s S B => s.κ ≤ common B S

/-- One line: the probability of `event`, and the most doublings and examples, after t rounds. -/
def printPlay (teacher : Teacher σ) (learner : Learner) (t : Nat) (event : Run σ → Bool) :
    IO Unit := do
  let law := play teacher learner t
  let most (f : Run σ → Nat) := ((law.outcomes.filter (·.1 ≠ 0)).map (f ·.2)).foldl max 0
  IO.println s!"[\"{law.probability (event ·)}\", {most (·.doublings)}, {most (·.examples)}]"

end Teachcert.Teachers
