import Lean.Elab.Command
import Lean.Compiler.ImplementedByAttr
import Teachcert

/-! # The audit

A final statement is a definition `Statement.name : Prop`. The build fails unless

* each has a theorem `Statement.name.proof` of exactly that type;
* nothing in the project rests on an axiom but Lean's three, which rules out `sorry` and
  `native_decide`;
* no definition is compiled from other code than the theorems speak of.
-/

open Lean Elab Command

def standardAxioms : List Name := [``propext, ``Classical.choice, ``Quot.sound]

/-- What this file and the modules under `Teachcert` declare. -/
def declarations (env : Environment) : Array ConstantInfo :=
  let modules :=
    (env.header.moduleNames.zip env.header.moduleData).filter (·.1.getRoot == `Teachcert)
  modules.flatMap (·.2.constants) ++ env.constants.map₂.toArray.map (·.2)

elab "#audit" : command => do
  let env ← getEnv
  for declaration in declarations env do
    let name := declaration.name
    for used in ← collectAxioms name do
      unless standardAxioms.contains used do logError m!"{name} rests on the axiom {used}"
    if isExtern env name || (Compiler.getImplementedBy? env name).isSome then
      logError m!"{name} is compiled from other code"
    if name.components.contains `Statement && declaration.type.isProp then
      let proved : Bool := match env.find? (name ++ `proof) with
        | some (.thmInfo proof) => proof.type == .const name []
        | _ => false
      if proved then logInfo m!"proved: {name}" else logError m!"{name} has no proof"

#audit
