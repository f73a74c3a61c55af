import Teachcert.Random.Batch

/-! The phase with batches of size U seldom leaves a rival. -/

namespace Teachcert.Random
open Teachers

variable {H : List Examples} {T : Examples} {m : Nat}

theorem target_stays (target : [] ∈ H) (sent) : consistent H sent ≠ [] :=
  List.ne_nil_of_mem (List.mem_filter.2 ⟨target, by simp [common]⟩)

theorem proper_round (target : [] ∈ H) (run) : (round H run).IsProper := by
  unfold round; split
  · exact proper_certain _
  · exact (proper_independent (proper_uniform (target_stays target _)) _).map _

theorem Statement.rand_is_proper.proof : Statement.rand_is_proper := by
  intro H t target
  induction t with
  | zero => exact proper_certain _
  | succ t ih => exact ih.bind (proper_round target)

/-- The number of examples sent tells the phase. -/
structure Clock (t : Nat) (run : Run) : Prop where
  power : ∃ j, run.state.size = 2 ^ j
  within : run.state.done < 2 * run.state.size
  count : 2 * run.state.size + run.state.done = run.sent.length + 4
  sizes : ∀ size ∈ run.sizes, size ≤ run.state.size
  time : run.sent.length ≤ t ∧ if run.won then run.sent.length < t else run.sent.length = t

theorem clock (H t) : (play H t).Always (Clock t) := by
  induction t with
  | zero => exact always_certain ⟨⟨1, rfl⟩, by decide, rfl, by simp, by simp⟩
  | succ t ih =>
    refine ih.bind fun run ⟨⟨j, power⟩, within, count, sizes, time⟩ => ?_
    unfold round; split
    · exact always_certain ⟨⟨j, power⟩, within, count, sizes, by grind⟩
    refine always_true.map fun batch _ => ?_
    simp only [Run.after, Rand.next]
    repeat' split
    · exact ⟨⟨j, power⟩, within, count, by grind, by grind⟩
    · exact ⟨⟨j, power⟩, by grind, by grind, by grind, by grind⟩
    · exact ⟨⟨j + 1, by grind⟩, by grind, by grind, by grind, by grind⟩

theorem two_pow_le_of_lt {i j : Nat} (h : 2 ^ j < 2 * 2 ^ i) : 2 ^ j ≤ 2 ^ i := by
  rw [← Nat.pow_succ', Nat.pow_lt_pow_iff_right (by decide)] at h
  exact Nat.pow_le_pow_right (by decide) (by omega)

/-- The rivals that are left. -/
def alive (H : List Examples) (run : Run) : Rat :=
  if run.won then 0 else rivals (consistent H run.sent)

theorem rivals_after (sent e) :
    rivals (consistent H (e :: sent)) + covered (consistent H sent) e
      = rivals (consistent H sent) := by
  simp only [rivals, consistent, covered, List.countP_eq_length_filter, List.filter_filter]
  simp only [length_filter, ← nsum_add]
  exact sum_congr fun B _ => by simp only [common_eq_zero]; grind

theorem alive_after {run : Run} (going : ¬ run.won) (batch) :
    alive H (run.after batch) = left (consistent H run.sent) batch := by
  unfold Run.after left
  cases choice batch with
  | none => simp [alive]
  | some e => simp [alive, going, ← rivals_after run.sent e]; grind

theorem length_consistent (once : H.count [] = 1) (sent) :
    (consistent H sent).length = rivals (consistent H sent) + 1 := by
  have : (consistent H sent).count [] = 1 := by
    rw [consistent, List.count_filter (by simp [common]), once]
  rw [← this, rivals, ← List.countP_eq_length_filter, List.count,
    List.length_eq_countP_add_countP (· ≠ [])]
  congr 2; grind

/-- With no rival left, the next batch is accepted. -/
theorem wins_next {run : Run} (none : alive H run < 1) : (round H run).Always (·.won) := by
  unfold round; split
  · exact always_certain ‹_›
  refine (batch_inside _).map fun batch inside => ?_
  have : rivals (consistent H run.sent) = 0 := by
    have := @Rat.natCast_lt_natCast (rivals (consistent H run.sent)) 1
    simp_all [alive]
  have : choice batch = .none := (Statement.rand_correct.proof _).2 fun B mem => by
    simp only [rivals, List.length_eq_zero_iff, List.filter_eq_nil_iff] at this
    simpa using this B (inside mem)
  simp [Run.after, this]

theorem alive_nonneg (H run) : 0 ≤ alive H run := by
  unfold alive; split
  · exact Rat.le_refl
  · exact Rat.natCast_nonneg

theorem alive_falls {run : Run} (once : H.count [] = 1) (teaches : Teaches H T) (pos : 0 < T.length)
    (below : ∀ B ∈ H, ∀ e ∈ B, e < m)
    (large : ¬ run.won → 2 * m * ρ T.length ^ run.state.size ≤ 1) :
    (round H run).mean (alive H) ≤ ρ T.length * alive H run := by
  have proper := proper_round (H := H) (List.count_pos_iff.1 (by omega)) run
  by_cases none : alive H run < 1
  · refine Rat.le_trans (proper.mean_le (g := fun _ => 0) ((wins_next none).imp ?_)) ?_
    · simp +contextual [alive]
    · rw [proper.mean_const]
      exact Rat.mul_nonneg (by have := ρ_bounds pos; grind only) (alive_nonneg H run)
  have going : ¬ run.won := fun won => none (by rw [alive, if_pos won]; decide)
  rw [alive, if_neg going] at none ⊢
  simp only [round, if_neg going, mean_map, alive_after going]
  exact mean_left (fun B mem => teaches B (List.mem_filter.1 mem).1) pos (length_consistent once _)
    (Rat.natCast_pos.1 (by grind only)) (fun B mem => below B (List.mem_filter.1 mem).1)
    (large going)

theorem ρ_small {τ N U : Nat} (pos : 0 < τ) (large : 4 * τ * clg N ≤ U) :
    ρ τ ^ (2 * U) * N ≤ 1 := by
  have ⟨h₀, h₁⟩ := ρ_bounds pos
  have ρ₀ : 0 ≤ ρ τ := by grind only
  have ne := cast_ne_zero (n := 8 * τ) (by omega)
  have half := bernoulli_upper (div_nonneg 1 (8 * τ)) (div_le_one (by omega) (by omega)) (8 * τ)
  rw [show (1 + (8 * τ : Nat) * ((1 : Nat) / (8 * τ : Nat)) : Rat) = 2 by
    clear half; generalize ((8 * τ : Nat) : Rat) = x at ne; simp; grind] at half
  refine Rat.le_trans ?_ (pow_le_one (x := ρ τ ^ (8 * τ) * 2)
    (Rat.mul_nonneg (Rat.pow_nonneg ρ₀) (by decide)) half (clg N))
  rw [mul_pow, ← pow_mul]
  exact mul_le_mul (Rat.pow_nonneg ρ₀) Rat.natCast_nonneg
    (pow_antitone ρ₀ h₁ (by rw [Nat.mul_assoc] at large ⊢; omega))
    (by simpa using Rat.natCast_le_natCast.2 (le_two_pow_clg N))

theorem ρ_enough {τ n U : Nat} (pos : 0 < τ) (hn : 2 ≤ n) (hm : 2 ≤ m)
    (large : 4 * τ * clg (n * m ^ 3) ≤ U) :
    2 * m * ρ τ ^ U ≤ 1 ∧ n * ρ τ ^ (2 * U - 1) ≤ 2 / (m : Rat) ^ 3 := by
  have ⟨h₀, _⟩ := ρ_bounds pos
  have ρ₀ (k : Nat) : 0 ≤ ρ τ ^ k := Rat.pow_nonneg (by grind only)
  have small := ρ_small pos large
  have cube : 0 < m ^ 3 := Nat.pow_pos (by omega)
  constructor
  · have : (2 * m) ^ 2 ≤ n * m ^ 3 := by
      have := Nat.mul_le_mul_right (m ^ 2) (Nat.mul_le_mul hn hm); clear small large; grind only
    refine le_one_of_pow (n := 2) (by decide) (Rat.le_trans ?_ small)
    rw [mul_pow, ← pow_mul, Rat.mul_comm, Nat.mul_comm U]
    exact Rat.mul_le_mul_of_nonneg_left (by simpa using Rat.natCast_le_natCast.2 this) (ρ₀ _)
  · have : 0 < clg (n * m ^ 3) := Nat.pos_of_ne_zero fun zero => by
      have := clg_le.1 (Nat.le_of_eq zero); have := Nat.mul_le_mul hn cube; omega
    have := Nat.mul_pos (show 0 < 4 * τ by omega) this
    rw [show 2 * U = 2 * U - 1 + 1 by omega, Rat.pow_succ] at small
    have := Rat.mul_le_mul_of_nonneg_left h₀
      (Rat.mul_nonneg (ρ₀ (2 * U - 1)) (Rat.natCast_nonneg (a := n * m ^ 3)))
    refine Rat.not_lt.1 fun big => ?_
    rw [Rat.div_lt_iff (Rat.pow_pos (Rat.natCast_pos.2 (by omega)))] at big
    generalize ρ τ ^ (2 * U - 1) = x at *
    simp only [Rat.natCast_mul, Rat.natCast_pow] at small this
    clear large ρ₀; grind only

theorem Statement.rand_examples.proof : Statement.rand_examples := by
  intro H T m i t U once many hm below teaches large late
  have target : [] ∈ H := List.count_pos_iff.1 (by omega)
  have proper t := Statement.rand_is_proper.proof H t target
  have pos : 0 < T.length := List.length_pos_iff.2 fun empty => by
    have := List.count_eq_length (a := []) (l := H) |>.2 fun B mem => by
      have := teaches B mem; simp_all
    omega
  have ⟨seldom, small⟩ := ρ_enough pos many hm large
  have ⟨h₀, h₁⟩ := ρ_bounds pos
  have ρ₀ : 0 ≤ ρ T.length := by grind only
  have two : 2 ≤ U := Nat.le_of_not_lt fun less => by
    have : clg (H.length * m ^ 3) ≤ 0 := Nat.le_of_not_lt fun h => by
      have := Nat.mul_le_mul (show 4 ≤ 4 * T.length by omega) h; omega
    have := clg_le.1 this
    have := Nat.mul_le_mul many (Nat.pow_pos (a := m) (n := 3) (by omega)); omega
  -- The phase of U starts after 2U − 4 rounds.
  have falls (d) : (play H (2 * U - 4 + d)).mean (alive H) ≤ H.length * ρ T.length ^ d := by
    induction d with
    | zero =>
      rw [Rat.pow_zero, Rat.mul_one, ← (proper (2 * U - 4 + 0)).mean_const H.length]
      refine (proper _).mean_le (always_true.imp fun run _ => ?_)
      unfold alive; split
      · exact Rat.natCast_nonneg
      · exact Rat.natCast_le_natCast.2
          (Nat.le_trans (List.length_filter_le ..) (List.length_filter_le ..))
    | succ d ih =>
      rw [← Nat.add_assoc, play, mean_bind, Rat.pow_succ, ← Rat.mul_assoc, Rat.mul_comm]
      refine Rat.le_trans ?_ (Rat.mul_le_mul_of_nonneg_left ih ρ₀)
      rw [← mean_mul]
      refine (proper _).mean_le ((clock H _).imp fun run ⟨⟨j, power⟩, within, count, _, time⟩ => ?_)
      refine alive_falls once teaches pos below fun going => Rat.le_trans ?_ seldom
      rw [if_neg going] at time
      have : U ≤ run.state.size := power ▸ two_pow_le_of_lt (by omega)
      exact Rat.mul_le_mul_of_nonneg_left (pow_antitone ρ₀ h₁ this)
        (Rat.mul_nonneg (by decide) Rat.natCast_nonneg)
  have cleared : 1 - 2 / (m : Rat) ^ 3 ≤ (play H (4 * U - 5)).probability (alive H · < 1) := by
    have mean := falls (2 * U - 1)
    rw [show 2 * U - 4 + (2 * U - 1) = 4 * U - 5 by omega] at mean
    have markov : (play H (4 * U - 5)).probability (¬ alive H · < 1) ≤
        (play H (4 * U - 5)).mean (alive H) := by
      rw [probability_eq_mean]
      exact (proper _).mean_le
        (always_true.imp fun run _ => by have := alive_nonneg H run; grind only)
    have total := (proper (4 * U - 5)).probability_not (P := (alive H · < 1))
    have := Rat.le_trans markov (Rat.le_trans mean small)
    clear seldom small mean markov falls large; grind only
  have won (d) : (play H (4 * U - 5)).probability (alive H · < 1) ≤
      (play H (4 * U - 5 + 1 + d)).probability fun run =>
        run.won ∧ run.sent.length ≤ 4 * U - 5 := by
    induction d with
    | zero =>
      refine Rat.le_trans ((proper _).probability_bind (proper_round target) fun _ => wins_next) ?_
      exact (proper (_ + 1)).probability_mono ((clock H _).imp fun run h won =>
        ⟨won, by have := h.time.2; rw [if_pos won] at this; omega⟩)
    | succ d ih =>
      refine Rat.le_trans ih ((proper _).probability_bind (proper_round target) fun run h => ?_)
      rw [round, if_pos h.1]; exact always_certain h
  obtain ⟨d, rfl⟩ := Nat.exists_eq_add_of_le (show 4 * U - 5 + 1 ≤ t by omega)
  refine Rat.le_trans cleared (Rat.le_trans (won d) ((proper _).probability_mono ?_))
  refine (clock H _).imp fun run ⟨⟨j, power⟩, _, count, sizes, _⟩ ⟨won, few⟩ => ⟨won, by omega, ?_⟩
  exact fun size mem => Nat.le_trans (sizes size mem) (power ▸ two_pow_le_of_lt (by omega))

end Teachcert.Random
