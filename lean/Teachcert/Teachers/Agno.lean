import Teachcert.Teachers.Phases

/-! Theorem 2. Its two steps, `agno_always` and `agno_mean`, serve Theorem 3 too. -/

namespace Teachcert.Teachers

variable {ω N₀ j : Nat} {H : List Examples} {T B S : Examples} {s : Nat × Weights}

theorem proper_agno : (agno ω N₀).IsProper := fun _ _ => (proper_base _ _).map _

@[simp] theorem agno_doublings :
    (agno ω N₀).doublings s B = doublingsUntil (2 * ω) (sum B s.2) := rfl

/-- What was spent, with all that the present phase can still spend, is within the bounds. -/
structure Ledger (ω N₀ : Nat) (T : Examples) (s : Nat × Weights) (spent sent : Nat) : Prop where
  positive : Positive s.2
  started : phaseReaching N₀ ≤ s.1
  doublings : spent + room ω T s.2 ≤ (s.1 - phaseReaching N₀ + 1) * (T.length * L ω)
  examples : sent + 4 * 2 ^ s.1 * room ω T s.2 + 4 * 2 ^ phaseReaching N₀ * (T.length * L ω) ≤
    2 * (4 * 2 ^ s.1 * (T.length * L ω))

theorem ledger_start : Ledger ω N₀ T (agno ω N₀).start 0 0 := by
  have := Nat.mul_le_mul_left (4 * 2 ^ phaseReaching N₀) (room_start ω T)
  exact ⟨positive_one, Nat.le_refl _, by simpa [agno] using room_start ω T,
    by simp only [agno]; omega⟩

theorem Ledger.bounds {spent sent : Nat} (h : Ledger ω N₀ T s spent sent) :
    spent ≤ (s.1 - phaseReaching N₀ + 1) * (T.length * L ω) ∧
    sent ≤ 4 * (2 ^ (s.1 + 1) - 2 ^ phaseReaching N₀) * (T.length * L ω) := by
  have := h.doublings; have := h.examples
  rw [Nat.mul_sub, Nat.sub_mul, show 4 * 2 ^ (s.1 + 1) * (T.length * L ω) =
    2 * (4 * 2 ^ s.1 * (T.length * L ω)) by rw [Nat.pow_succ]; ac_rfl]
  omega

theorem agno_always {P : Reply (Nat × Weights) → Prop} {spent sent : Nat}
    (h : Ledger ω N₀ T s spent sent) (nodup : B.Nodup) (meets : B ≠ [] → 1 ≤ common B T)
    (accept : B = [] → P .accept)
    (send : ∀ X next, (∀ e ∈ X, e ∈ B) → next.1 = s.1 + (if X = [] then 1 else 0) →
      Ledger ω N₀ T next (spent + doublingsUntil (2 * ω) (sum B s.2)) (X.length + sent) →
      P (.send X next)) : ((agno ω N₀).respond s B).Always P := by
  obtain ⟨i, w⟩ := s
  have ⟨pos, started, doublings, examples⟩ := h
  have used := room_raised (ω := ω) pos nodup meets
  dsimp only [agno] at *
  refine always_map (base_always nodup accept (fun _ => send _ _ (by simp) rfl ?_)
    fun X ne few sub => send _ _ sub (by simp [ne]) ?_)
  · have fresh := room_start ω T
    have := Nat.mul_le_mul_left (4 * 2 ^ (i + 1)) fresh
    have : 4 * 2 ^ (i + 1) * (T.length * L ω) = 2 * (4 * 2 ^ i * (T.length * L ω)) := by
      rw [Nat.pow_succ]; ac_rfl
    refine ⟨positive_one, Nat.le_succ_of_le started, ?_, by dsimp only [List.length]; omega⟩
    dsimp only
    rw [Nat.sub_add_comm started, Nat.add_mul (i - phaseReaching N₀ + 1)]; omega
  · have := Nat.mul_le_mul_left (4 * 2 ^ i) used
    rw [Nat.mul_one, Nat.mul_add] at this
    exact ⟨pos.raised, started, by dsimp only; omega, by dsimp only; omega⟩

theorem Statement.agno_counts.proof : Statement.agno_counts := by
  intro H T learner ω N₀ t isClass teaches consistent _
  refine (phased_invariant consistent (·.1 - phaseReaching N₀)
    (fun s history spent => Ledger ω N₀ T s spent history.flatten.length) ledger_start (by simp)
    (fun s history spent B ledger mem _ => ?_) t).imp
    fun _ ⟨right, safe, ends, ledger⟩ => ⟨right, safe, ends, ledger.bounds⟩
  refine agno_always ledger (isClass B mem) (teaches B mem) id fun X next sub phase new =>
    ⟨sub, by have := ledger.started; dsimp only; omega, ?_⟩
  simpa [-List.length_flatten] using new

theorem baseDraws_le (N : Nat) : baseDraws N ≤ 4 * 2 ^ phaseReaching N := by
  refine Nat.max_le.2 ⟨Nat.mul_pos (by decide) (Nat.two_pow_pos _), clg_le.2 ?_⟩
  rw [Nat.mul_comm, Nat.pow_mul]
  exact Nat.pow_le_pow_left (le_phaseReaching N) 4

theorem agno_positive (pos : Positive s.2) :
    ((agno ω N₀).respond s B).Always fun reply => ∀ X next, reply = .send X next →
      Positive next.2 := by
  simp only [agno]
  exact always_map (weighted_always always_true (by simp) (by simp [positive_one])
    (by simp [pos.raised]))

/-- Bounds the chance of passing phase j, once S has been sent. -/
def phaseRisk (H : List Examples) (ω j : Nat) (s : Nat × Weights) (S : Examples) : Rat :=
  if j < s.1 then 1
  else if s.1 = j then potential (q ω (4 * 2 ^ j)) ω s.2 (alive H S)
  else rivals H * q ω (4 * 2 ^ j) ^ ω

theorem phaseRisk_covers (hω : 0 < ω) : (if j < s.1 then 1 else 0) ≤ phaseRisk H ω j s S := by
  unfold phaseRisk
  repeat' split
  · exact Rat.le_refl
  · exact potential_nonneg (q_nonneg hω _)
  · exact Rat.mul_nonneg Rat.natCast_nonneg (Rat.pow_nonneg (q_nonneg hω _))

theorem phaseRisk_opening (hω : 0 < ω) {i : Nat} (early : i ≤ j) :
    phaseRisk H ω j (i, fun _ => 1) S ≤ rivals H * q ω (4 * 2 ^ j) ^ ω := by
  rw [phaseRisk, if_neg (Nat.not_lt.2 early)]; split
  · exact potential_start (q_nonneg hω _) ω (alive_length H S)
  · exact Rat.le_refl

theorem phaseRisk_start (hω : 0 < ω) {N : Nat} (large : max H.length N₀ ≤ N) :
    phaseRisk H ω (phaseReaching N) (agno ω N₀).start [] ≤ 1 / N :=
  Rat.le_trans (phaseRisk_opening hω (phaseReaching_mono (by omega))) <|
    union_small_self (Rat.pow_nonneg (q_nonneg hω _)) (q_small_base hω (baseDraws_le N))
      (by have := rivals_le H; omega)

theorem agno_mean (hω : 0 < ω) (isClass : IsClass H) (pos : Positive s.2) (few : B.length ≤ ω)
    (isAlive : B ≠ [] → B ∈ alive H S) {F : Reply (Nat × Weights) → Rat}
    (accept : F .accept ≤ phaseRisk H ω j s S)
    (send : ∀ X next, F (.send X next) ≤ phaseRisk H ω j next (X ++ S)) :
    ((agno ω N₀).respond s B).mean F ≤ phaseRisk H ω j s S := by
  obtain ⟨i, w⟩ := s
  simp only [agno, mean_map]
  by_cases now : i = j
  · subst now
    rw [phaseRisk, if_neg (Nat.lt_irrefl i), if_pos rfl] at accept ⊢
    refine weighted_mean (base_sampler hω _) isClass.alive
      (fun ne => ⟨isAlive ne, gain_of_few pos ne few⟩) accept (Rat.le_trans (send ..) ?_)
      fun X => Rat.le_trans (send ..) ?_
    all_goals simp [phaseRisk, alive_append]
  refine (proper_base w B).mean_le_const (always_true.imp fun
    | .accept, _ => accept
    | .send .., _ => Rat.le_trans (send ..) (by simp [phaseRisk, now])
    | .fail, _ => Rat.le_trans (send ..) ?_)
  by_cases late : j < i
  · simp [phaseRisk, late, Nat.lt_succ_of_lt late]
  · exact Rat.le_trans (phaseRisk_opening hω (by omega)) (by simp [phaseRisk, late, now])

theorem Statement.agno_phases.proof : Statement.agno_phases := by
  intro H learner ω N₀ N t isClass few consistent hω large
  have positive := play_invariant (teacher := agno ω N₀) (learner := learner)
    (fun run => Positive run.state.2) positive_one (fun _ h _ => h) fun _ B pos _ =>
      (agno_positive pos).imp fun
        | .accept, _ | .fail, _ => pos
        | .send .., h => h _ _ rfl
  refine Rat.le_trans (play_potential proper_agno positive
    (fun run => phaseRisk H ω (phaseReaching N) run.state run.history.flatten)
    _ (fun _ => phaseRisk_covers hω) (fun _ _ => Rat.le_refl) (fun run B pos offer => ?_) t)
    (phaseRisk_start hω large)
  have ⟨mem, isAlive⟩ := consistent.offer offer
  exact agno_mean hω isClass pos (few B mem) isAlive Rat.le_refl fun _ _ => Rat.le_refl

theorem Statement.agno_accepts.proof : Statement.agno_accepts := by
  intro H learner ω N₀ N t isClass few consistent answers hω large late
  have won := phased_won (teacher := agno ω N₀) answers (restarts := (·.1 - phaseReaching N₀))
    (Statement.agno_counts.proof H _ learner ω N₀ t isClass (teaches_flatten H) consistent hω)
  exact (proper_play proper_agno t).probability_ge
    (won.imp fun _ won early => ⟨won (by omega), by omega⟩)
    (Statement.agno_phases.proof H learner ω N₀ N t isClass few consistent hω large)

theorem Statement.agno_exhausts.proof : Statement.agno_exhausts := by
  intro H learner ω N₀ N t isClass few consistent absent hω large late
  have counts :=
    Statement.agno_counts.proof H _ learner ω N₀ t isClass (teaches_flatten H) consistent hω
  refine (proper_play proper_agno t).probability_ge
    ((counts.and (consistent.never_won absent t)).imp fun _ ⟨⟨right, safe, ends, _⟩, lost⟩ early =>
      ⟨Decidable.by_contra fun answered => ?_, Nat.not_lt.1 early⟩)
    (Statement.agno_phases.proof H learner ω N₀ N t isClass few consistent hω large)
  exact lost (won_of_ended right (ends (by omega)) safe answered)

end Teachcert.Teachers
