import Teachcert.Teachers.Phases
import Teachcert.Teachers.Smooth

/-! Theorem 6. -/

namespace Teachcert.Teachers

variable {H : List Examples} {m a b N₀ : Nat} {target : Labels} {learner : Learner} {B : Examples}
  {s : CloseAgno} {history : History}

theorem proper_closeAgno : (closeAgno a b N₀).IsProper := fun _ _ => (proper_base _ _).map _

@[simp] theorem closeAgno_doublings :
    (closeAgno a b N₀).doublings s B = doublingsUntil (2 * s.ω B) (sum B s.w) := rfl

/-- Within a phase, the run is one of A_close. -/
structure InPhase (a b N₀ : Nat) (learner : Learner) (s : CloseAgno) (history : History) :
    Prop where
  started : phaseReaching N₀ ≤ s.phase
  positive : Positive s.w
  fresh : s.opening = none → s.w = fun _ => 1
  opened : s.opening ≠ some 0
  follows : ∀ B, learner history = some B → Follows a b (s.ω B) s.w B

theorem inPhase_opening {i : Nat} (started : phaseReaching N₀ ≤ i) :
    InPhase a b N₀ learner { phase := i } history :=
  ⟨started, positive_one, fun _ => rfl, by simp, fun _ _ => .inl (Nat.le_refl _)⟩

theorem InPhase.ω_pos (h : InPhase a b N₀ learner s history) (ne : B ≠ []) : 0 < s.ω B := by
  have := h.opened; have := List.length_pos_iff.2 ne
  cases known : s.opening <;> simp [CloseAgno.ω, known] at * <;> omega

/-- An induction over the rounds of `closeAgno`, with one case to restart and one to send. -/
theorem closeAgno_invariant (isClass : IsClass H) (consistent : Consistent H learner)
    (smooth : Smooth m a b target learner) (I : CloseAgno → History → Nat → Prop)
    (start : I { phase := phaseReaching N₀ } [] 0)
    (step : ∀ s history spent B, I s history spent → InPhase a b N₀ learner s history → B ∈ H →
      learner history = some B →
      let j := doublingsUntil (2 * s.ω B) (sum B s.w)
      I { phase := s.phase + 1 } ([] :: history) (spent + j) ∧
      ∀ X : Examples, X.length ≤ phaseDraws a b s.phase * j →
        I ⟨s.phase, s.ω B, raised (s.ω B) s.w B⟩ (X :: history) (spent + j)) (t : Nat) :
    (play (closeAgno a b N₀) learner t).Always fun run =>
      (∀ B, run.status = .accepted B → B = []) ∧ run.status ≠ .failed ∧
      (rivals H + (run.state.phase - phaseReaching N₀) < t → run.status ≠ .running) ∧
      InPhase a b N₀ learner run.state run.history ∧ I run.state run.history run.doublings := by
  refine phased_invariant (teacher := closeAgno a b N₀) consistent (·.phase - phaseReaching N₀)
    (fun s history spent => InPhase a b N₀ learner s history ∧ I s history spent)
    ⟨inPhase_opening (Nat.le_refl _), start⟩ (by simp) ?_ t
  intro s history spent B ⟨h, holds⟩ mem answer
  rw [smooth.dropWhile] at answer
  have ⟨restart, send⟩ := step s history spent B holds h mem answer
  have := h.started
  simp only [closeAgno]
  refine always_map (base_always (isClass B mem) id
    (fun _ => ⟨by simp, by simp; omega, inPhase_opening (by omega), restart⟩)
    fun X ne few sub => ⟨sub, by simp [ne], ?_, send X few⟩)
  obtain ⟨e, he⟩ := List.exists_mem_of_ne_nil X ne
  exact ⟨h.started, h.positive.raised, by simp,
    by simpa using Nat.ne_of_gt (h.ω_pos (List.ne_nil_of_mem (sub e he))),
    fun _ => smooth.follows h.positive answer ne few⟩

theorem closeAgno_inPhase (isClass : IsClass H) (consistent : Consistent H learner)
    (smooth : Smooth m a b target learner) (t : Nat) :
    (play (closeAgno a b N₀) learner t).Always fun run =>
      InPhase a b N₀ learner run.state run.history :=
  (closeAgno_invariant isClass consistent smooth (fun _ _ _ => True) trivial (by simp) t).imp
    fun _ h => h.2.2.2.1

theorem Statement.closeAgno_growth.proof : Statement.closeAgno_growth := by
  intro H m a b target learner N₀ t isClass consistent smooth
  exact (closeAgno_inPhase isClass consistent smooth t).imp fun _ h B answer =>
    (h.follows B answer).growth (isClass B (consistent _ _ answer).1)

theorem le_Ω {M err₁ d ω : Nat} (hb : 0 < b) :
    ω ≤ Ω M a b err₁ d ↔ ω ≤ M ∧ ω * b ^ d ≤ (4 * b + 2 * a) ^ d * err₁ := by
  rw [Ω, Nat.le_min, Nat.le_div_iff_mul_le (Nat.pow_pos hb)]

theorem Ω_succ {M err₁ d ω errors : Nat} (hb : 0 < b) (old : ω ≤ Ω M a b err₁ d)
    (growth : b * errors ≤ (4 * b + 2 * a) * ω) (few : errors ≤ M) :
    errors ≤ Ω M a b err₁ (d + 1) := by
  rw [le_Ω hb] at old ⊢
  generalize 4 * b + 2 * a = c at *
  refine ⟨few, ?_⟩
  calc errors * b ^ (d + 1) = b * errors * b ^ d := by rw [Nat.pow_succ]; ac_rfl
    _ ≤ c * (ω * b ^ d) := Nat.mul_assoc .. ▸ Nat.mul_le_mul_right _ growth
    _ ≤ c * (c ^ d * err₁) := Nat.mul_le_mul_left _ old.2
    _ = c ^ (d + 1) * err₁ := by rw [Nat.pow_succ]; ac_rfl

theorem nsum_range_succ (f : Nat → Nat) (n : Nat) :
    sum (List.range (n + 1)) f = sum (List.range n) f + f n := by
  simp [sum, List.range_succ]

theorem Statement.closeAgno_counts.proof : Statement.closeAgno_counts := by
  intro H T M m a b target learner first N₀ t isClass teaches few consistent smooth hb opening
  let budget c := T.length * L (Ω M a b first.length c)
  -- After d restarts, `left` doublings remain for the present phase.
  refine (closeAgno_invariant isClass consistent smooth
    (fun s history spent => ∃ d left, s.phase = phaseReaching N₀ + d ∧
      (∀ ω, s.opening = some ω → ω ≤ Ω M a b first.length d ∧ room ω T s.w ≤ left) ∧
      (s.opening = none → left = budget d ∧
        ∀ B, learner history = some B → B.length ≤ Ω M a b first.length d) ∧
      spent + left ≤ sum (List.range (d + 1)) budget ∧
      history.flatten.length + phaseDraws a b s.phase * left ≤
        sum (List.range (d + 1)) fun c => phaseDraws a b (phaseReaching N₀ + c) * budget c)
    ⟨0, budget 0, by simpa [opening, le_Ω hb] using few _ (consistent _ _ opening).1⟩
    ?step t).imp ?_
  case step =>
    intro s history spent B ⟨d, left, phase, opened, fresh, doublings, examples⟩ h mem answer j
    have ⟨small, enough⟩ : s.ω B ≤ Ω M a b first.length d ∧ room (s.ω B) T s.w ≤ left := by
      match known : s.opening with
      | some ω => simpa [CloseAgno.ω, known] using opened ω known
      | none =>
        have small := (fresh known).2 B answer
        rw [CloseAgno.ω, known, h.fresh known, (fresh known).1]
        exact ⟨small, Nat.le_trans (room_start ..)
          (Nat.mul_le_mul_left _ (Nat.add_le_add_left (clg_mono small) 1))⟩
    have used : room (s.ω B) T (raised (s.ω B) s.w B) + j * 1 ≤ _ :=
      room_raised h.positive (isClass B mem) (teaches B mem)
    obtain ⟨rest, rfl⟩ : ∃ rest, left = j + rest := ⟨left - j, by omega⟩
    rw [Nat.mul_add] at examples
    refine ⟨⟨d + 1, budget (d + 1), by simp only [phase, Nat.add_assoc], by simp,
      fun _ => ⟨rfl, ?_⟩, by rw [nsum_range_succ]; omega, ?_⟩,
      fun X _ => ⟨d, rest, phase, ?_, by simp, by omega, ?_⟩⟩
    · simpa [smooth.stays, answer] using
        Ω_succ hb small ((h.follows B answer).growth (isClass B mem)) (few B mem)
    · rw [nsum_range_succ, ← Nat.add_assoc, ← phase]
      simp only [List.flatten_cons, List.nil_append]; omega
    · rintro _ ⟨⟩; exact ⟨small, by dsimp only; omega⟩
    · simp only [List.flatten_cons, List.length_append]; omega
  intro run ⟨right, safe, ends, _, d, left, phase, opened, _, doublings, examples⟩
  refine ⟨right, safe, ends, ?_⟩
  rw [phase, Nat.add_sub_cancel_left]
  exact ⟨fun ω known => (opened ω known).1, Nat.le_of_add_right_le doublings,
    Nat.le_of_add_right_le examples⟩

theorem closeDraws_le (N : Nat) : closeDraws a b N ≤ phaseDraws a b (phaseReaching N) := by
  have := clg_mono (Nat.pow_le_pow_left (le_phaseReaching N) (8 * b))
  refine Nat.max_le.2 ⟨Nat.le_max_left .., Nat.le_trans ?_ (Nat.le_max_right ..)⟩
  exact Nat.div_le_div_right (by omega)

/-- Bounds the chance of passing the phase of N. It is 1/N until that phase has seen its ω. -/
def closeRisk (H : List Examples) (a b N : Nat) (s : CloseAgno) (S : Examples) : Rat :=
  if phaseReaching N < s.phase then 1 else
  match s.opening with
  | none => 1 / N
  | some ω => if s.phase < phaseReaching N then 1 / N else
    potential (q ω (phaseDraws a b s.phase)) (closeGain a b ω) s.w (alive H S)

theorem closeAgno_phases {N : Nat} (isClass : IsClass H) (consistent : Consistent H learner)
    (smooth : Smooth m a b target learner) (half : 2 * a < b) (large : max H.length N₀ ≤ N)
    (t : Nat) :
    (play (closeAgno a b N₀) learner t).probability (phaseReaching N < ·.state.phase) ≤ 1 / N := by
  have first := Nat.not_lt.2 (phaseReaching_mono (x := N₀) (y := N) (by omega))
  refine Rat.le_trans (play_potential proper_closeAgno (closeAgno_inPhase isClass consistent smooth)
    (fun run => closeRisk H a b N run.state run.history.flatten) _ (fun run => ?_)
    (fun _ _ => Rat.le_refl) ?_ t) (by simp [closeRisk, closeAgno, first])
  · unfold closeRisk
    repeat' split
    · exact Rat.le_refl
    · exact div_nonneg 1 N
    · exact div_nonneg 1 N
    · exact potential_nonneg <| by
        rw [q, Nat.mul_comm 2, pow_mul]; exact Lean.Grind.OrderedRing.sq_nonneg
  intro ⟨s, history, _, _⟩ B h offer
  dsimp only at h
  simp only [closeAgno, mean_map]
  by_cases empty : B = []
  · simp [empty, Run.after]
  by_cases now : s.phase = phaseReaching N
  · have hω := h.ω_pos empty
    have gain := (h.follows B (smooth.dropWhile _ ▸ offer.2)).gain half h.positive empty
    refine Rat.le_trans (weighted_mean_of_ne (base_sampler hω _) empty isClass.alive
      ((consistent.offer offer).2 empty) gain 0 (by simp [Run.after, closeRisk, now, Rat.add_zero])
      (by simp [Run.after, closeRisk, now, alive_append, Rat.add_zero])) ?_
    match known : s.opening with
    | some ω => simp [closeRisk, now, known, CloseAgno.ω, Rat.add_zero]
    | none =>
      simpa [closeRisk, now, known, h.fresh known, Rat.add_zero] using
        Rat.le_trans (potential_start (q_nonneg hω _) _ (alive_length H history.flatten))
          (close_small hω half (by omega) (closeDraws_le N))
  refine (proper_base _ _).mean_le_const (always_true.imp fun reply _ => ?_)
  by_cases late : phaseReaching N < s.phase
  · cases reply <;> simp [Run.after, closeRisk, late, Nat.lt_succ_of_lt late]
  · have early : s.phase < phaseReaching N := by omega
    cases reply <;> cases known : s.opening <;>
      simp [Run.after, closeRisk, late, early, known, Nat.not_lt.2 (Nat.succ_le_of_lt early)]

theorem Statement.closeAgno_accepts.proof : Statement.closeAgno_accepts := by
  intro H m a b target learner N₀ N t isClass consistent smooth half large
  have phases := closeAgno_phases isClass consistent smooth half large t
  refine ⟨phases, fun answers late => (proper_play proper_closeAgno t).probability_ge ?_ phases⟩
  have won := phased_won (teacher := closeAgno a b N₀) answers
    (restarts := (·.phase - phaseReaching N₀))
    (closeAgno_invariant (N₀ := N₀) isClass consistent smooth (fun _ _ _ => True) trivial
      (by simp) t)
  exact won.imp fun _ won early => ⟨won (by omega), by omega⟩

end Teachcert.Teachers
