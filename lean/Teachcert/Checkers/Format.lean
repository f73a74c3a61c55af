import Lean.Data.Json.Parser
import Std.Data.TreeSet.Basic
import Teachcert.Checkers.Accepts

/-! The proofs of a certificate, from JSON. A mistake here could reject a good proof, but never
make a false statement pass: `accepts` is sound whatever proofs it is given. -/

namespace Teachcert.Optimum
open Lean (Json)
open Std (TreeSet)

def require (condition : Bool) (reason : String) : Except String Unit :=
  unless condition do throw reason

/-- Lean's parser would work out 1e999999999, and follow brackets to any depth. -/
def parseJson (text : String) : Except String Json := do
  let mut (depth, quoted, last) := (0, false, ' ')
  for c in text do
    if quoted then quoted := c ≠ '"' ∨ last = '\\'
    else if c = '"' then quoted := true
    else if c = '[' ∨ c = '{' then depth := depth + 1
    else if c = ']' ∨ c = '}' then depth := depth - 1
    else if last.isDigit ∧ c.toLower = 'e' then throw "a number is not written as an integer"
    if 100 < depth then throw "the file is nested too deeply to be a certificate"
    last := if last = '\\' then ' ' else c
  (Json.parse text).mapError (s!"the file is not JSON, or is cut short ({·})")

def listOf {α} (read : Json → Except String α) (json : Json) : Except String (List α) := do
  (← json.getArr?).toList.mapM read

def readWeights (before : List (Int × Nat)) : List Json → Except String (List (Int × Nat))
  | [] => return before
  | row :: weight :: rest => do readWeights ((← row.getInt?, ← weight.getNat?) :: before) rest
  | _ => throw "a row has no weight"

def readNode (json : Json) : Except String Node := do
  match (← json.getArr?).toList with
  | .str "split" :: e :: rest => return .split (← (e :: rest).mapM Json.getNat?)
  | .str "leaf" :: scale :: rest => return .leaf (← scale.getNat?) (← readWeights [] rest)
  | _ => throw "a node is not a split or a leaf"

def readLemma (json : Json) : Except String Lemma := do
  let among ← json.getObjVal? "among"
  return {
    among := ← if among.isNull then pure none else some <$> listOf Json.getNat? among
    atLeast := ← (← json.getObjVal? "at_least").getInt?
    tree := ← listOf readNode (← json.getObjVal? "tree") }

/-- Rules 2 and 3 of the format. Soundness does not need them, but a file that breaks them is no
certificate. -/
def checkNaming (cls : Class) (problem : Problem) (S : List Nat) (proofs : List (List Lemma)) :
    Except String Unit := do
  let known := marks (width cls) (inSomeRow (width cls) (systems cls problem))
  let name (named : TreeSet Nat) (examples : List Nat) : Except String (TreeSet Nat) :=
    examples.foldlM (init := named) fun named e => do
      require (known.getD e false) "an example is in no row"
      require (!named.contains e) "a list or a path repeats an example"
      return named.insert e
  discard (name {} S)
  for l in proofs.flatten do
    discard (name {} (l.among.getD []))
    let mut paths : List (TreeSet Nat) := [{}]
    for node in l.tree do
      match node with
      | .split group =>
        let named ← name (paths.headD {}) group
        paths := named :: named :: paths.tail
      | .leaf .. => paths := paths.tail

end Teachcert.Optimum
