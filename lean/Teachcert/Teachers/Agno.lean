import Teachcert.Teachers.Base

/-! Theorem 2. -/

namespace Teachcert.Teachers

theorem proper_agno {ω N₀ : Nat} (hω : 0 < ω) : (agno ω N₀).IsProper :=
  fun _ _ => (proper_base hω _ _).map _

theorem Statement.agno_counts.proof : Statement.agno_counts := by
  intro H T learner ω N₀ t isClass teaches consistent hω
  generalize budget : T.length * L ω = F
  have start := budget ▸ room_start ω T
  -- In phase i₀ + d, `now` doublings of this phase are spent.
  have invariant := play_invariant (teacher := agno ω N₀) (learner := learner)
    (fun run => Positive run.state.2 ∧ (∀ B, run.status = .accepted B → B = []) ∧
      run.status ≠ .failed ∧ ∃ d now, run.state.1 = phaseReaching N₀ + d ∧
      now + room ω T run.state.2 ≤ F ∧ run.doublings ≤ d * F + now ∧
      run.examples + 4 * 2 ^ phaseReaching N₀ * F ≤ 4 * 2 ^ run.state.1 * (F + now) ∧
      run.history.length + (alive H run.history.flatten).length ≤ rivals H + d)
    ⟨positive_one, by simp, by simp, 0, 0, by
      simpa [agno, Run.examples] using ⟨start, alive_length H []⟩⟩
    (fun run h _ => ⟨h.1, by simp, by simp, h.2.2.2⟩) ?step t
  · refine (invariant.and (play_length t)).imp
      fun run ⟨⟨_, right, safe, d, now, phase, _, _, sent, _⟩, length⟩ =>
        ⟨right, safe, fun late running => ?_, ?_, ?_⟩
    · have := length running; omega
    · rw [phase, Nat.add_sub_cancel_left, Nat.add_mul]; omega
    · have := Nat.mul_le_mul_left (4 * 2 ^ run.state.1) (show F + now ≤ 2 * F by omega)
      rw [Nat.mul_sub, Nat.sub_mul,
        show 4 * 2 ^ (run.state.1 + 1) * F = 4 * 2 ^ run.state.1 * (2 * F) by
        rw [Nat.pow_succ]; ac_rfl]
      omega
  intro ⟨⟨i, w⟩, history, doublings, status⟩ B
    ⟨pos, _, _, d, now, phase, left, spent, sent, rounds⟩ offer
  have ⟨mem, isAlive⟩ := consistent.offer offer
  obtain rfl : status = .running := offer.1
  have used := room_raised (ω := ω) pos (isClass B mem) (teaches B mem)
  simp only [Run.examples, agno] at *
  refine always_map (base_always (isClass B mem) (fun empty => ?_) (fun _ => ?_)
    fun X ne _ sub => ?_)
  all_goals simp [Run.after, -List.length_flatten, -exists_and_left]
  · rw [show doublingsUntil (2 * ω) (sum B w) = 0 by rw [empty, doublingsUntil]; simp]
    exact ⟨pos, empty, d, now, phase, left, spent, sent, rounds⟩
  · have := Nat.mul_le_mul_left (4 * 2 ^ i) (show F + now ≤ 2 * F by omega)
    refine ⟨positive_one, d + 1, 0, by omega, by omega, by rw [Nat.add_mul]; omega, ?_, by omega⟩
    rw [show 4 * 2 ^ (i + 1) * (F + 0) = 4 * 2 ^ i * (2 * F) by rw [Nat.pow_succ]; ac_rfl]
    omega
  · have := alive_shrinks isAlive ne sub
    refine ⟨pos.raised, d, now + doublingsUntil (2 * ω) (sum B w), phase, by omega, by omega, ?_,
      by omega⟩
    rw [← Nat.add_assoc, Nat.mul_add]; omega

theorem baseDraws_le (N : Nat) : baseDraws N ≤ 4 * 2 ^ phaseReaching N := by
  have : N ≤ 2 ^ 2 ^ phaseReaching N := clg_le.1 (le_two_pow_clg _)
  refine Nat.max_le.2 ⟨Nat.mul_pos (by decide) (Nat.two_pow_pos _), clg_le.2 ?_⟩
  rw [Nat.mul_comm, Nat.pow_mul]
  exact Nat.pow_le_pow_left this 4

/-- Bounds the chance of passing phase j, from phase i. -/
def phaseRisk (H : List Examples) (ω j i : Nat) (w : Weights) (S : Examples) : Rat :=
  if j < i then 1
  else if i = j then potential ω (4 * 2 ^ j) ω w (alive H S)
  else rivals H * q ω (4 * 2 ^ j) ^ ω

theorem Statement.agno_phases.proof : Statement.agno_phases := by
  intro H learner ω N₀ N t isClass few consistent hω large
  have enough := baseDraws_le N
  have first : phaseReaching N₀ ≤ phaseReaching N := clg_mono (clg_mono (by omega))
  generalize phaseReaching N = j at *
  refine Rat.le_trans ?_ (union_small_self (Rat.pow_nonneg (q_nonneg hω _)) (q_small_base hω enough)
    (show rivals H ≤ N by have := rivals_le H; omega))
  have fresh (S) := potential_start (r := 4 * 2 ^ j) hω ω (alive_length H S)
  have positive := play_invariant (teacher := agno ω N₀) (learner := learner)
    (fun run => Positive run.state.2) positive_one (fun _ h _ => h) fun _ B pos offer => by
      simp only [agno]
      exact always_map (base_always (isClass B (consistent.offer offer).1) (fun _ => pos)
        (fun _ => positive_one) fun _ _ _ _ => pos.raised)
  have opening {i} (S) (early : i ≤ j) :
      phaseRisk H ω j i (fun _ => 1) S ≤ rivals H * q ω (4 * 2 ^ j) ^ ω := by
    rw [phaseRisk, if_neg (by omega)]; split
    · exact fresh S
    · exact Rat.le_refl
  refine Rat.le_trans (play_potential (proper_agno hω) positive
    (fun run => phaseRisk H ω j run.state.1 run.state.2 run.history.flatten)
    _ (fun run => ?_) (fun _ _ => Rat.le_refl) ?_ t) (opening _ first)
  · unfold phaseRisk
    repeat' split
    · exact Rat.le_refl
    · exact potential_nonneg hω
    · exact Rat.le_trans (potential_nonneg hω) (fresh [])
  intro ⟨⟨i, w⟩, history, doublings, status⟩ B pos offer
  have ⟨mem, isAlive⟩ := consistent.offer offer
  simp only [agno, mean_map]
  by_cases now : i = j
  · subst now
    rw [phaseRisk, if_neg (Nat.lt_irrefl i), if_pos rfl]
    refine base_mean hω isClass.alive
      (fun ne => ⟨isAlive ne, gain_of_few pos ne (few B mem)⟩) ?_ ?_ fun X => ?_
    all_goals simp [Run.after, phaseRisk, alive_append]
  have proper := proper_base (r := 4 * 2 ^ i) hω w B
  rw [← proper.mean_const (phaseRisk H ω j i w _)]
  refine proper.mean_le (always_true.imp fun reply _ => ?_)
  cases reply <;> simp only [Run.after]
  case fail =>
    by_cases late : j < i
    · simp [phaseRisk, late, Nat.lt_succ_of_lt late]
    · exact Rat.le_trans (opening _ (by omega)) (by simp [phaseRisk, late, now])
  all_goals simp [phaseRisk, now]

end Teachcert.Teachers
