import Teachcert.Teachers.Residual

/-! The `residual` teacher seldom fails: each value of κ is one run of Lemma 3. -/

namespace Teachcert.Teachers

variable {H : List Examples} {learner : Learner} {told : Option Nat} {m r k : Nat}

/-- The unsent errors of the hypotheses that can be offered while κ stands still. -/
def stage (H : List Examples) (S : Examples) (κ : Nat) : List Examples :=
  (H.filter (common · S ≤ κ)).map (·.filter (· ∉ S))

theorem stage_length (H : List Examples) (S : Examples) (κ : Nat) :
    (stage H S κ).length ≤ H.length := by
  simpa [stage] using List.length_filter_le ..

/-- A hypothesis stays in the stage only if X misses it, and then it keeps its unsent errors. -/
theorem stage_append {S X : Examples} {κ : Nat} (least : ∀ B ∈ H, κ ≤ common B S)
    (new : ∀ e ∈ X, e ∉ S) :
    stage H (X ++ S) κ = survivors (stage H S κ) X := by
  have stays (B) (mem : B ∈ H) : common B (X ++ S) ≤ κ ↔ (∀ e ∈ B, e ∉ X) ∧ common B S ≤ κ := by
    have := least B mem
    constructor
    · exact fun h => ⟨fun e hB hX => by have := common_lt hB hX (new e hX); omega,
        Nat.le_trans (common_mono ..) h⟩
    · intro ⟨missed, h⟩
      rwa [common, List.filter_congr (q := (· ∈ S)) fun e he => by simp [missed e he]]
  simp only [stage, survivors, List.filter_map, List.filter_filter]
  refine Eq.trans (List.map_congr_left fun B mem => ?_)
    (congrArg _ (List.filter_congr fun B mem => ?_))
  · have ⟨mem, h⟩ := List.mem_filter.1 mem
    exact List.filter_congr fun e he => by simp [((stays B mem).1 (by simpa using h)).1 e he]
  · rw [Bool.eq_iff_iff]
    simp only [decide_eq_true_eq, stays B mem]
    clear stays least
    simp [common_eq_zero]
    grind

/-- A stage with κ = m cannot fail, so there are at most m that count. -/
theorem residual_failure_sharp (isClass : IsClass H) (fewest : FewestErrors H k)
    (few : ErrorsAtMost H m)
    (worst : WorstCase H learner) (hm : 0 < m) (t : Nat) :
    (play (residual m r told) learner t).probability (·.status = .failed) ≤
      ((min k (m - 1) + 1) * H.length : Nat) * q m r ^ m := by
  have each₀ : 0 ≤ H.length * q m r ^ m :=
    Rat.mul_nonneg Rat.natCast_nonneg (Rat.pow_nonneg (q_nonneg hm r))
  have fresh (S κ) := potential_start (q_nonneg hm r) m (stage_length H S κ)
  rw [Rat.natCast_mul, Rat.mul_assoc]
  generalize H.length * q m r ^ m = each at *
  have later₀ (n : Nat) : 0 ≤ n * each := Rat.mul_nonneg Rat.natCast_nonneg each₀
  have tracks := residual_invariant (m := m) (r := r) (told := told) isClass worst (fun _ => True)
    trivial (by simp) (by simp)
  let Φ (s : Residual) := potential (q m r) m s.w (stage H s.S s.κ) +
    (min k (m - 1) - s.κ : Nat) * each
  refine Rat.le_trans (play_potential proper_residual tracks
    (fun run => if run.status = .failed then 1 else Φ run.state)
    _ (fun run => ?_) (fun run running => by simp [running])
      (fun run B ⟨tracks, _⟩ offer => ?_) t) ?_
  · split
    · exact Rat.le_refl
    · exact Rat.add_nonneg (potential_nonneg (q_nonneg hm r)) (later₀ _)
  case refine_3 =>
    simpa [Φ, residual, Rat.add_mul, Rat.add_comm _ each, Rat.add_le_add_right] using fresh [] 0
  have ⟨mem, best⟩ := tracks.offer worst offer
  simp only [residual, mean_map, offer.1, reduceCtorEq, if_false]
  by_cases empty : run.state.unsent told B = []
  · simp [empty, Run.after]
  have ⟨same, more, _⟩ := unsent_of_ne empty
  have renewed : Φ ⟨run.state.S, common B run.state.S, run.state.weights B⟩ ≤ Φ run.state := by
    unfold Residual.weights; split
    · rw [‹common _ _ = _›]; exact Rat.le_refl
    · have fewer : min k (m - 1) - common B run.state.S + 1 ≤ min k (m - 1) - run.state.κ := by
        have := tracks.2.2 B mem; have := fewest.kappa_le best; have := few B mem; omega
      have fewer := Rat.mul_le_mul_of_nonneg_right (Rat.natCast_le_natCast.2 fewer) each₀
      refine Rat.le_trans ?_ (Rat.le_trans ((Rat.add_le_add_left (c := 0)).2 fewer)
        (Rat.add_le_add_right.2 (potential_nonneg (q_nonneg hm r))))
      simpa [Φ, Rat.zero_add, Rat.add_mul, Rat.add_comm _ each, Rat.add_le_add_right] using
        fresh _ _
  refine Rat.le_trans (weighted_mean_of_ne (base_sampler hm r) (g := m) empty ?_ ?_ ?_ _ ?_
    fun X sub => ?_) renewed
  · simp only [IsClass, stage, List.forall_mem_map]
    exact fun B mem => (isClass B (List.mem_filter.1 mem).1).filter _
  · exact List.mem_map.2 ⟨B, by simp [mem], same.symm⟩
  · exact gain_of_few tracks.1.weights empty
      (same ▸ Nat.le_trans (List.length_filter_le ..) (few B mem))
  · simpa [Run.after, Rat.add_zero] using (Rat.add_le_add_left (c := 1)).2 (later₀ _)
  · simp [Run.after, offer.1, Φ, stage_append best fun e he => (mem_unsent (sub e he)).2]

theorem Statement.residual_failure.proof : Statement.residual_failure := by
  intro H k told learner m r t isClass fewest few worst hm
  have bound := residual_failure_sharp (r := r) (told := told) isClass fewest few worst hm t
  have y₀ := Rat.pow_nonneg (n := m) (q_nonneg hm r)
  refine ⟨Rat.le_trans bound (Rat.mul_le_mul_of_nonneg_right ?_ y₀), fun N large enough => ?_⟩
  · simpa using Rat.natCast_le_natCast.2
      (Nat.mul_le_mul_right H.length (Nat.succ_le_succ (Nat.min_le_left k (m - 1))))
  refine Rat.le_trans bound ?_
  rw [show (2 * m : Rat) = (2 * m : Nat) by simp]
  refine union_small y₀ (q_small_base hm enough) (by omega) ?_
  rw [Nat.pow_two, Nat.mul_comm _ H.length]
  exact Nat.mul_le_mul (Nat.mul_le_mul (by omega) (by omega)) (Nat.mul_le_mul_right m (by omega))

theorem Statement.residual_accepts.proof : Statement.residual_accepts := by
  intro H k told learner m r t isClass fewest honest few worst answers hm late
  have ⟨bound, small⟩ :=
    Statement.residual_failure.proof H k told learner m r t isClass fewest few worst hm
  have ended : (play (residual m r told) learner t).Always fun run =>
      run.status ≠ .failed → run.status.errors = some k :=
    ((Statement.residual_correct.proof H k told learner m r t isClass fewest honest worst hm).and
      (play_answers answers t)).imp fun run ⟨⟨right, ends⟩, answered⟩ safe => by
        match status : run.status with
        | .accepted B => exact congrArg some (right B status)
        | .running => exact absurd status (ends late)
        | .failed => exact absurd status safe
        | .learnerStopped => exact absurd status answered
  have accepts {x} := (proper_play proper_residual t).probability_ge ended (x := x)
  exact ⟨accepts bound, fun N large enough => accepts (small N large enough)⟩

end Teachcert.Teachers
