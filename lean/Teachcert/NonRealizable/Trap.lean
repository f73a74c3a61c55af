import Teachcert.NonRealizable.Plan
import Teachcert.Teachers.Events
import Teachcert.Teachers.Learners

/-! The counterexample to Lemma 9: a learner follows the plan, and the first round lets it. -/

namespace Teachcert.NonRealizable
open Teachers

variable {rate : Rat} {X : Examples}

open Classical in
/-- Follows the plan for what the first round sent, wherever that is legal. -/
noncomputable def trapper : Learner := fun history =>
  let wanted := ((opening :: plan (history.getLastD [])).drop history.length).headD []
  if Best history.flatten wanted then some wanted else firstBest trap history

theorem trapper_legal : WorstCase trap trapper := by
  intro history B
  simp only [trapper]; split
  next best => exact fun h => Option.some.inj h ▸ best
  · exact firstBest_legal trap history B

theorem first_weights (e) : State.covered {} 3712 opening e = if e < 927 then 8 else 0 := by
  obtain ⟨j, same, least, met⟩ := cover_spec (m := 3712) (B := opening) 1 3712 fun _ => 0
  simp only [nsum_const, opening_length] at least met
  have : j = 4 := by
    match j with
    | 0 | 1 | 2 | 3 => exact absurd met (by decide)
    | 4 => rfl
    | j + 5 => exact absurd (least 4 (by omega)) (by decide)
  rw [State.covered, common_nil, same, this]; simp only [mem_opening]; rfl

theorem coins_sublist (p B) : (coins p B).Always (·.Sublist B) := by
  induction B with
  | nil => exact always_certain .slnil
  | cons e B ih => exact ih.bind fun X h => by simp [Law.Always, h]

theorem common_sublist {B : Examples} (sub : X.Sublist B) (nodup : B.Nodup) :
    common B X = X.length :=
  Nat.le_antisymm (List.Nodup.length_le_of_subset (nodup.filter _) (by simp [List.subset_def]))
    ((nodup.sublist sub).length_le_of_subset fun e h => by simp [h, sub.subset h])

theorem plan_forces (large : 232 ≤ rate) (sub : X.Sublist opening) (size : X.length = 463) :
    (plan X).length = 1391 ∧ Forces rate (plan X) ⟨X, State.covered {} 3712 opening⟩ := by
  have inside (e) (h : e ∈ X) : e < 927 := mem_opening.1 (sub.subset h)
  have once := opening_nodup.sublist sub
  have κ := (common_sublist sub opening_nodup).trans size
  have count := common_add_unsent opening X
  refine ⟨by simp [plan] at count ⊢; omega,
    first_stage large inside once X once (List.Subset.refl X)
    ⟨?_, ?_, ?_, fun _ _ => Iff.rfl, κ⟩ (by rintro rfl; cases size) fun e _ => ?_⟩
  all_goals simp only [first_weights]
  all_goals clear count κ; grind only

def factorial : Nat → Nat
  | 0 => 1
  | n + 1 => (n + 1) * factorial n

/-- The binomial law, with k heads and j tails. -/
theorem binomial {bias : Nat → Rat} {p : Rat} (B : Examples) (same : ∀ e ∈ B, bias e = p)
    (k : Nat) :
    let chance := (coins bias B).mean fun X => if X.length = k then 1 else 0
    (B.length < k → chance = 0) ∧ ∀ j, B.length = k + j →
      chance * (factorial k * factorial j) = factorial (k + j) * (p ^ k * (1 - p) ^ j) := by
  induction B generalizing k with
  | nil => cases k <;> simp [coins, factorial] <;> omega
  | cons e B ih =>
    replace ih := ih fun x h => same x (by simp [h])
    simp only [mean_coins_cons, same e (by simp), List.length_cons] at ih ⊢
    clear same
    cases k with
    | zero =>
      have none : ((coins bias B).mean fun _ => 0) = 0 := by simp [Law.mean, sum_const]
      refine ⟨by omega, fun j h => ?_⟩
      obtain rfl : j = B.length + 1 := by omega
      have := (ih 0).2 B.length (by omega)
      clear ih
      simp [none, factorial, Rat.pow_succ] at this ⊢; grind only
    | succ k =>
      simp only [Nat.add_right_cancel_iff]
      refine ⟨fun h => by rw [(ih k).1 (by omega), (ih (k + 1)).1 (by omega)]; grind only,
        fun j h => ?_⟩
      have heads := (ih k).2 j (by omega)
      cases j with
      | zero =>
        rw [(ih (k + 1)).1 (by omega)]
        clear ih; simp [factorial, Rat.pow_succ] at heads ⊢; grind only
      | succ j =>
        have tails := (ih (k + 1)).2 j (by omega)
        rw [show k + 1 + j = k + j + 1 by omega] at tails
        rw [show k + 1 + (j + 1) = k + j + 1 + 1 by omega]
        rw [← Nat.add_assoc] at heads
        clear ih h; simp [factorial, Rat.pow_succ] at heads tails ⊢; grind only

theorem exactly_k (large : 232 ≤ rate) (small : rate ≤ 233) :
    1 / 40 < (coins (State.bias {} 3712 rate opening) opening).probability (·.length = 463) := by
  have same : ∀ e ∈ opening, State.bias {} 3712 rate opening e = rate / 464 := fun e mem => by
    simp [State.bias, first_weights, mem_opening.1 mem]; grind
  have law := (binomial opening same 463).2 464 opening_length
  have least : (233 * 231 / 464 ^ 2 : Rat) ^ 463 * (231 / 464) ≤
      (rate / 464) ^ 463 * (1 - rate / 464) ^ 464 := by
    clear law same
    rw [Rat.pow_succ (1 - rate / 464), ← Rat.mul_assoc, ← mul_pow]
    have := Rat.mul_nonneg (a := rate - 231) (b := 233 - rate) (by grind) (by grind)
    exact mul_le_mul (Rat.pow_nonneg (by grind)) (by grind)
      (pow_le_pow (by grind) (by grind) _) (by grind)
  have enough : 1 / 40 * (factorial 463 * factorial 464 : Rat) <
      factorial (463 + 464) * ((233 * 231 / 464 ^ 2 : Rat) ^ 463 * (231 / 464)) := by decide +kernel
  rw [probability_eq_mean]
  refine Rat.not_le.1 fun rare => Rat.not_le.2 enough ?_
  refine Rat.le_trans (Rat.mul_le_mul_of_nonneg_left least Rat.natCast_nonneg) ?_
  rw [← law]
  exact Rat.mul_le_mul_of_nonneg_right rare (Rat.mul_nonneg Rat.natCast_nonneg Rat.natCast_nonneg)

/-- After t + 1 rounds, the run has failed or the rest of the plan forces it to. -/
def Doomed (rate : Rat) (t : Nat) (run : Run State) : Prop :=
  run.status = .failed ∨ run.status = .running ∧ run.state.S = run.history.flatten ∧
    ∃ latest earlier, run.history = latest :: earlier ∧ latest ≠ [] ∧ earlier.length = t ∧
      let offers := plan (earlier.getLastD latest)
      offers.length = 1391 ∧ Forces rate (offers.drop t) run.state

open Classical in
theorem doomed_step {t run} (h : Doomed rate t run) :
    (round (nonrealizable 3712 rate none) trapper run).Always (Doomed rate (t + 1)) := by
  rcases h with failed | ⟨running, tracks, latest, earlier, history, sent, rfl, size, forces⟩
  · rw [round, if_pos (by simp [failed])]; exact always_certain (.inl failed)
  cases offers : (plan (earlier.getLastD latest)).drop earlier.length with
  | nil => rw [offers] at forces; exact forces.elim
  | cons B rest =>
    rw [offers] at forces
    have offer : trapper (run.history.dropWhile List.isEmpty) = some B := by
      rw [history, List.dropWhile_cons_of_neg (by simpa using sent)]
      simp only [trapper, List.getLastD_cons, List.length_cons, List.drop_succ_cons, offers]
      exact if_pos (by rw [← history, ← tracks]; exact forces.1)
    rw [round, if_neg (by simp [running]), offer]
    refine forces.2.map ?_
    rintro reply (rfl | ⟨X, w, some, rfl, later⟩)
    · exact .inl rfl
    refine .inr ⟨running, by simp [Run.after, tracks], X, run.history, rfl, some,
      by simp [history], ?_⟩
    rw [history, List.getLastD_cons]
    exact ⟨size, by rw [← List.tail_drop, offers]; exact later⟩

theorem first_round : round (nonrealizable 3712 rate none) trapper { state := {} } =
    ((coins (State.bias {} 3712 rate opening) opening).map fun X =>
      if X = [] then .fail else .send X (State.mk X (State.covered {} 3712 opening))).map
        (Run.after { state := {} } opening 0) := by
  have offer : trapper [] = some opening := if_pos ⟨List.mem_cons_self, by simp⟩
  have some : opening ≠ [] := List.length_pos_iff.1 (by simp)
  have unsent : opening.filter (· ∉ ([] : Examples)) = opening := List.filter_eq_self.2 (by simp)
  simp only [round, List.dropWhile_nil, offer, nonrealizable, unsent]
  simp [some]

open Classical in
theorem trap_fails (large : 232 ≤ rate) (small : rate ≤ 233) :
    1 / 40 < (play (nonrealizable 3712 rate none) trapper 1392).probability
      (·.status = .failed) := by
  have proper := proper_nonrealizable (m := 3712) (rate := rate) (told := none) (by grind)
  have doomed (t) : (coins (State.bias {} 3712 rate opening) opening).probability (·.length = 463) ≤
      (play (nonrealizable 3712 rate none) trapper (t + 1)).probability (Doomed rate t) := by
    induction t with
    | succ t ih =>
      exact Rat.le_trans ih
        ((proper_play proper _).probability_bind proper.round fun _ => doomed_step)
    | zero =>
      simp only [probability_eq_mean, play, mean_bind, mean_certain]
      rw [show (nonrealizable 3712 rate none).start = {} from rfl, first_round, mean_map, mean_map]
      refine (proper_coins (bias_bounds (by grind)) _).mean_le
        ((coins_sublist _ _).imp fun X sub => ?_)
      by_cases size : X.length = 463
      · have some : X ≠ [] := List.length_pos_iff.1 (by omega)
        rw [if_pos size, if_neg some, if_pos]
        · exact Rat.le_refl
        · exact .inr ⟨rfl, by simp [Run.after], X, [], rfl, some, rfl, plan_forces large sub size⟩
      · rw [if_neg size]; generalize Run.after _ _ _ _ = run; split <;> decide
  refine Std.lt_of_lt_of_le (exactly_k large small) (Rat.le_trans (doomed 1391) ?_)
  refine (proper_play proper _).probability_mono (always_true.imp fun run _ h => ?_)
  rcases h with failed | ⟨_, _, _, _, _, _, _, size, forces⟩
  · exact failed
  · rw [List.drop_of_length_le (Nat.le_of_eq size)] at forces; exact forces.elim

theorem Statement.lemma_9_false.proof : Statement.lemma_9_false := by
  refine ⟨by decide, by decide, trap, trapper, forall_trap.2 ⟨opening_nodup, ?_⟩,
    forall_trap.2 ?_, ?_,
    trapper_legal, fun _ => trap_fails⟩
  · simp [Q_nodup]; omega
  · simp only [List.mem_cons, mem_Q, mem_opening]; grind only
  · have (B : Examples) (f : Nat → List Examples) (h : ∀ e, (f e).length = 3) :
        (B.flatMap f).length = 3 * B.length := by simp [h, List.map_const', Nat.mul_comm]
    rw [trap, List.length_cons, this _ _ fun _ => rfl, opening_length]

end Teachcert.NonRealizable
