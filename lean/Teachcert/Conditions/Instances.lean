import Teachcert.Conditions.Below

/-! Each statement about the conditions, applied to a game with a loop, a rounded coin and a cut. -/

namespace Teachcert.Conditions

instance : Numbers Rat where
  decideLE := inferInstance
  archimedean x step positive := by
    have times (n : Nat) : Nat.repeat (· + step) n 0 = n * step := by
      induction n <;> simp [Nat.repeat, *] <;> grind
    refine ⟨(x / step).ceil.toNat, ?_⟩
    have : x / step ≤ ((x / step).ceil.toNat : Rat) :=
      Rat.le_trans Rat.le_ceil (Rat.intCast_le_intCast.2 (Int.self_le_toNat _))
    have := Rat.mul_le_mul_of_nonneg_right this (Rat.le_of_lt positive)
    rwa [Rat.div_mul_cancel (by grind), ← times] at this

deriving instance DecidableEq for Point, Branch

instance (cert : Proof Rat Nat) (steps) : Decidable (cert.Lists steps) := inferInstance
instance (cert : Proof Rat Nat) (G) : Decidable (cert.Holds G) := inferInstance

/-- A wrong answer in phase i. A coin that is known only roughly sends one example and ends the
run. Otherwise nothing happens, or two examples are sent and the next phase opens. -/
def rival (last i : Nat) : Answer Rat Nat :=
  [{ chance := 1 / 2, low := 9 / 20, high := 11 / 20, amount := 1, wrong := true, next := none },
    { chance := 1 / 4, amount := 0, wrong := true, next := i },
    { chance := 1 / 4, amount := 2, wrong := true,
      next := if i < last then some (i + 1) else none }]

/-- The target ends the run. Phase 2 is cut off. -/
def phases (last : Nat) : Game Rat Nat :=
  { start := 0, answers := fun i => [stop, rival last i], cut := (2 ≤ ·) }

theorem phases_proper (last) : (phases last).IsProper := by
  refine ⟨rfl, fun i => List.forall_mem_cons.2 ⟨stop_proper, ?_⟩⟩
  simp [Answer.IsProper, rival]; decide +kernel

/-- Values for phases 0 and 1. The later phase has the lower rank. -/
def values (fact : Fact Rat) (first second : Rat) (total : Rat := 0) : Proof Rat Nat where
  fact
  listed := [⟨0, 0, 0⟩, ⟨1, 0, total⟩]
  value point := if point.position = 0 then first else second
  rank point := 1 - point.position

variable {learner : Learner Rat Nat} {last : Nat}

/-- The kernel accepts the proof, and reports at most x. -/
theorem reports (cert : Proof Rat Nat) (x : Rat) (legal : (phases last).Legal cert.fact.cap learner)
    (checked : cert.Holds (phases last) ∧ cert.fact.quantity.exceededBy 0 = false ∧
      ∀ first ∈ [stop, rival last 0],
        cert.Lists (cert.opening (phases last) first) ∧ cert.bound (phases last) first ≤ x) :
    cert.Accepted (phases last) (learner []) ∧ cert.bound (phases last) (learner []) ≤ x :=
  have first := checked.2.2 (learner []) <|
    (List.mem_cons.1 (legal [] 0 rfl)).elim (· ▸ .head _) fun h => (List.mem_filter.1 h).1
  ⟨⟨phases_proper last, checked.1, first.1, checked.2.1⟩, first.2⟩

local notation "G" => phases 100

theorem phases_mean (legal : Game.Legal G none learner) (n) :
    Game.mean G learner (Game.payoff G .mean) n [] ≤ 28 / 15 :=
  have h := reports (values { quantity := .mean } (28 / 15) (7 / 5)) _ legal (by decide +kernel)
  Rat.le_trans (Statement.mean_above.proof _ _ _ _ _ rfl (by nofun) (by nofun) legal h.1 n) h.2

/-- In the real game: 16/45 without the runs that are cut off, and 1/9 for those. -/
theorem phases_tail (legal : Game.Legal G none learner) (n) :
    (Game.uncut G).mean learner ((Game.uncut G).payoff (.tail 2 false)) n [] ≤ 16 / 45 + 1 / 9 := by
  have tail := reports (values { quantity := .tail 2 false } (16 / 45) (16 / 15) 2) (16 / 45) legal
    (by decide +kernel)
  have cut := reports (values { quantity := .cut } (1 / 9) (1 / 3)) (1 / 9) legal
    (by decide +kernel)
  have uncut := Rat.le_trans
    (Statement.mean_above.proof _ _ _ _ _ rfl (by nofun) (by nofun) legal tail.1 n) tail.2
  refine Rat.le_trans (Statement.cut_runs.proof _ _ _ _ _ _ (.tail 2 false) 1 n rfl legal cut.1
    fun _ _ => (oneIf_bounds _).2).2 ?_
  exact Lean.Grind.OrderedAdd.add_le_add uncut (Rat.le_trans (Std.le_of_eq (Rat.mul_one _)) cut.2)

theorem phases_end (ε : Rat) (positive : 0 < ε) : ∃ n, ∀ learner, Game.Legal G none learner →
    Game.mean G learner (Game.payoff G .endless) n [] ≤ 0 + ε :=
  let cert := values { quantity := .endless } 0 0
  (Statement.endless_above.proof _ _ G cert none rfl ε positive).imp fun _ ends learner legal =>
    have h := reports cert 0 legal (by decide +kernel)
    Rat.le_trans (ends learner legal h.1) (Rat.add_le_add_right.2 h.2)

theorem phases_most (legal : Game.Legal G none learner) (run)
    (possible : Game.Possible G learner run) :
    Game.payoff G .most run ≤ 4 ∧ Game.payoff G .peak run ≤ 2 :=
  have most := reports (values { quantity := .most } 4 2) _ legal (by decide +kernel)
  have peak := reports (values { quantity := .peak } 2 2) _ legal (by decide +kernel)
  ⟨Rat.le_trans (Statement.most_above.proof _ _ _ _ _ (by nofun) (by nofun)
      legal most.1 run possible) most.2,
    Rat.le_trans (Statement.most_above.proof _ _ _ _ _ (by nofun) (by nofun)
      legal peak.1 run possible) peak.2⟩

/-- With one wrong answer, it sends two examples at most. -/
theorem phases_capped (legal : Game.Legal G (some 1) learner) (run)
    (possible : Game.Possible G learner run) : Game.payoff G .most run ≤ 2 :=
  have h := reports ⟨⟨.most, some 1, false⟩, [⟨0, 1, 0⟩, ⟨1, 1, 0⟩], fun _ => 0, fun _ => 0⟩ _ legal
    (by decide +kernel)
  Rat.le_trans (Statement.most_above.proof _ _ _ _ _ (by nofun) (by nofun)
    legal h.1 run possible) h.2

theorem phases_no_tail (legal : Game.Legal G none learner) (n) :
    Game.mean G learner (Game.payoff G (.tail 4 false)) n [] = 0 :=
  (Statement.plain_tails.proof _ _ _ _ _ _ _ n (phases_proper _) legal).2 4
    (fun run h => (phases_most legal run h).1) (by decide +kernel)

/-- If phase 1 is the last, no run is cut off. -/
theorem phases_whole (legal : (phases 1).Legal none learner) (run) :
    (phases 1).uncut.Possible learner run → (phases 1).Possible learner run :=
  have h := reports (values { quantity := .cut } 0 0) 0 legal (by decide +kernel)
  Statement.never_cut.proof _ _ _ _ _ _ rfl legal h.1 h.2 run

theorem phases_mean_below : ∃ learner, Game.Persists G none learner ∧ ∀ ε : Rat, 0 < ε →
    ∃ n, 76 / 45 ≤ (Game.uncut G).mean learner ((Game.uncut G).payoff .mean) n [] + ε :=
  have ⟨learner, persists, _, near⟩ := Statement.mean_below.proof _ _ G
    (values ⟨.mean, none, true⟩ (76 / 45) (19 / 15)) (rival 100 0) rfl rfl (by decide +kernel)
    ⟨phases_proper _, by decide +kernel, by decide +kernel, rfl⟩
  ⟨learner, persists, fun ε h => (near ε h).imp fun _ => Rat.le_trans (by decide +kernel)⟩

theorem phases_most_below : ∃ learner, Game.Persists G none learner ∧
    ∃ run, (Game.uncut G).Possible learner run ∧ 4 ≤ (Game.uncut G).payoff .most run :=
  have ⟨learner, persists, _, run, possible, many⟩ := Statement.most_below.proof _ _ G
    (values ⟨.most, none, true⟩ 4 2) (rival 100 0) nofun rfl (by decide +kernel)
    ⟨phases_proper _, by decide +kernel, by decide +kernel, rfl⟩
  ⟨learner, persists, run, possible, Rat.le_trans (by decide +kernel) many⟩

end Teachcert.Conditions
