import Teachcert.Checkers.Format

/-! # The program `verify`

This file is trusted. It reads the class and what each statement says, and prints a statement only
if `accepts`, which is proved sound, accepts it.
-/

open Lean (Json)
open Teachcert.Optimum

def maxExamples := 2 ^ 24

def number (word : String) : Except String Nat :=
  if word.all Char.isDigit then pure word.toNat! else throw s!"{word.quote} is not a number"

/-- The sets of an `.hgr` file, with examples numbered from 0, and then the target's empty set. -/
def readClass (text : String) : Except String Class := do
  let lines := (text.splitOn "\n").map fun line =>
    ((line.map fun c => if c.isWhitespace then ' ' else c).splitOn " ").filter (· ≠ "")
  let ["p", "hs", m, count] :: lines := lines.filter (·.head?.any (!·.startsWith "c"))
    | throw "expected the header 'p hs EXAMPLES SETS'"
  let (m, count) := (← number m, ← number count)
  require (m ≤ maxExamples) s!"it has more than {maxExamples} examples"
  require (lines.length = count) s!"the header says {count} sets, but {lines.length} lines hold one"
  let sets ← lines.mapM (·.mapM fun word => do
    let e ← number word
    require (1 ≤ e ∧ e ≤ m) s!"{e} is not an example's number, from 1 to {m}"
    return e - 1)
  return sets.map (·.mergeSort.eraseReps) ++ [[]]

def checkStatement (sets : Class) (json : Json) : Except String String := do
  let name ← (← json.getObjVal? "target").getStr?
  let names := (List.range' 1 (sets.length - 1)).map (s!"h{·}") ++ ["target"]
  let some target := (names.zip sets).lookup name | throw "the class has no such target"
  let without ← (← json.getObjVal? "without_target").getBool?
  let cls := against sets target without
  let kind ← (← json.getObjVal? "problem").getStr?
  let some problem := [("ts", Problem.ts), ("cs", .cs), ("opt", .opt)].lookup kind
    | throw "unknown problem"
  let S ← listOf Json.getNat? (← json.getObjVal? "examples")
  require ((← (← json.getObjVal? "size").getNat?) = S.length) "the set is not of the stated size"
  let proofs ← listOf (listOf readLemma) (← json.getObjVal? "proofs")
  checkNaming cls problem S proofs
  unless accepts cls problem S proofs do
    throw (if solves cls problem S then "the proof does not hold" else "the set does not teach")
  return s!"\{\"target\": \"{name}\", \"without_target\": {without}, \"problem\": \"{kind}\", \
    \"size\": {S.length}}"

def checkCertificate (sets : Class) (text : String) : Except String (List String) := do
  let json ← parseJson text
  require ((← (← json.getObjVal? "format").getStr?) = "teachcert-certificate") "not a certificate"
  require ((← (← json.getObjVal? "version").getNat?) = 1) "this verifier reads version 1 only"
  let statements ← listOf (checkStatement sets) (← json.getObjVal? "statements")
  require (!statements.isEmpty) "the certificate states nothing"
  return statements

def readText (path : String) : IO String := do
  return ((← IO.FS.readFile path).dropPrefix '\uFEFF').toString

/-- The exit status is 0 if every certificate holds, 1 if one is rejected, and 2 if a file cannot
be read. -/
def main (arguments : List String) : IO UInt32 := do
  let path :: certificates@(_ :: _) := arguments
    | IO.eprintln "Usage: verify CLASS.hgr CERTIFICATE..."; return 2
  try
    let sets ← IO.ofExcept ((readClass (← readText path)).mapError (s!"{path}: {·}"))
    let mut status := 0
    for file in certificates do
      match checkCertificate sets (← readText file) with
      | .ok statements => statements.forM (IO.println s!"{file}: verified: {·}")
      | .error reason => IO.println s!"{file}: NOT VERIFIED: {reason}"; status := 1
    return status
  catch error =>
    IO.eprintln s!"Error: {error}"
    return 2
