import Teachcert.Teachers.Base

/-! Lemma 4 and Theorem 5. -/

namespace Teachcert.Teachers

theorem differ_triangle (m : Nat) (target last h : Labels) :
    (differ m target h).length + (differ m target last).length ≤
      (differ m last h).length + 2 * common (differ m target h) (differ m target last) := by
  simp only [common, differ, List.filter_filter]
  simp only [length_filter, ← nsum_mul, ← nsum_add]
  exact nsum_le fun e he => by grind

theorem Statement.smooth_overlap.proof : Statement.smooth_overlap := by
  intro m a b target learner X history B B' ⟨answer, errors, near⟩ old new
  rw [errors, Option.map_eq_some_iff] at old new
  obtain ⟨last, old, rfl⟩ := old
  obtain ⟨h, new, rfl⟩ := new
  have near := near X history last h old new
  have := Nat.mul_le_mul_left b (differ_triangle m target last h)
  clear errors old new
  grind

/-- A round that sent something has doubled all the errors of its answer, which were few. -/
def Doubled (ω : Nat) (learner : Learner) (w : Weights) : History → Prop
  | [] => True
  | X :: history => X ≠ [] ∧ ∃ B, learner history = some B ∧ B.length ≤ 2 * ω ∧ ∀ e ∈ B, 2 ≤ w e

theorem Doubled.offer {ω learner B} {run : Run Weights}
    (h : Doubled ω learner run.state run.history)
    (offer : Offers learner run B) : learner run.history = some B := by
  have := offer.2
  match history : run.history with
  | [] => simpa [history] using this
  | X :: _ => rw [history] at h; simpa [history, h.1] using this

theorem base_doubled {H learner} (isClass : IsClass H) (consistent : Consistent H learner)
    (ω r t : Nat) :
    (play (base ω r) learner t).Always fun run =>
      Positive run.state ∧ Doubled ω learner run.state run.history := by
  refine play_invariant _ ⟨positive_one, trivial⟩ (fun _ h _ => h) (fun run B h offer => ?_) t
  refine base_always (isClass B (consistent.offer offer).1) (fun _ => h) (fun _ => h)
    fun X ne few _ => ⟨h.1.raised, ne, B, h.2.offer offer, ?_⟩
  match hj : doublingsUntil (2 * ω) (sum B run.state) with
  | 0 => simp [hj, ne] at few
  | j + 1 =>
    have := doublings_needed hj
    have := Nat.le_mul_of_pos_left (sum B run.state) (Nat.two_pow_pos j)
    have := h.1.length_le B
    refine ⟨by omega, fun e he => ?_⟩
    have := Nat.mul_pos (Nat.two_pow_pos j) (h.1 e)
    simp only [Run.after, raised, he, hj, if_true, Nat.pow_succ, Nat.mul_right_comm _ 2]
    omega

theorem Statement.smooth_growth.proof : Statement.smooth_growth := by
  intro H m a b target learner first r t isClass consistent smooth opening
  refine (base_doubled isClass consistent _ r t).imp fun run ⟨_, doubled⟩ B answer => ?_
  match history : run.history with
  | [] =>
    rw [history, opening] at answer; cases answer
    exact Nat.mul_le_mul_right _ (by omega)
  | X :: earlier =>
    rw [history] at doubled answer
    obtain ⟨_, last, old, small, -⟩ := doubled
    have overlap := Statement.smooth_overlap.proof _ _ _ _ _ _ _ _ _ smooth old answer
    have shared : common B last ≤ last.length := List.Nodup.length_le_of_subset
      ((isClass B (consistent _ _ answer).1).filter _) fun e he =>
        of_decide_eq_true (List.mem_filter.1 he).2
    have := Nat.mul_le_mul_left a small
    have := Nat.mul_le_mul_left (2 * b) (Nat.le_trans shared small)
    grind

theorem Statement.close_failure.proof : Statement.close_failure := by
  intro H m a b target learner first r t isClass consistent smooth half opening ne ω
  have hω : 0 < ω := List.length_pos_iff.2 ne
  obtain ⟨p, rfl⟩ : ∃ p, b = 2 * a + p := ⟨b - 2 * a, by omega⟩
  simp only [closeDraws, Nat.add_sub_cancel_left]
  have hb : 0 < 2 * (2 * a + p) := by omega
  have bound := failure_of_gain (r := r) (g := ceilDiv (p * ω) (2 * (2 * a + p))) hω
    isClass consistent
    (fun t => (base_doubled isClass consistent ω r t).imp fun run ⟨pos, doubled⟩ B offer ne =>
      ?gain) t
  · refine ⟨bound, fun N large enough => Rat.le_trans bound <| union_small_self
      (Rat.pow_nonneg (q_nonneg hω r)) ?_ (Nat.le_trans (rivals_le H) large)⟩
    refine q_small hω (c := 4 * (2 * a + p)) (p := p) (by omega) ?_ ?_
    · have := (ceilDiv_le (x := p * ω) hb).1 (Nat.le_refl _)
      clear bound; grind
    · rw [← Nat.mul_assoc]
      exact clg_le.1 ((ceilDiv_le (by omega)).1 (Nat.max_le.1 enough).2)
  by_cases few : B.length ≤ ω
  · have := gain_of_few pos ne few
    have := (ceilDiv_le (x := p * ω) (z := ω) hb).2
      (by rw [Nat.mul_comm]; exact Nat.mul_le_mul_left _ (by omega))
    omega
  have answer := doubled.offer offer
  match history : run.history with
  | [] => rw [history, opening] at answer; cases answer; exact absurd (Nat.le_refl _) few
  | X :: earlier =>
    rw [history] at doubled answer
    obtain ⟨_, last, old, small, twice⟩ := doubled
    have overlap := Statement.smooth_overlap.proof _ _ _ _ _ _ _ _ _ smooth old answer
    have shared : B.length + common B last ≤ sum B (raised ω run.state B) := by
      rw [common_eq_sum, ← Nat.mul_one B.length, ← nsum_const, ← nsum_add]
      refine nsum_le fun e _ => Nat.le_trans ?_ (le_raised e)
      split
      · exact twice e ‹_›
      · exact pos e
    refine Nat.le_trans (Nat.add_le_add_left ((ceilDiv_le hb).2 ?_) _) shared
    have := Nat.mul_le_mul_left a small
    have := Nat.mul_le_mul_left (2 * a + p) (Nat.le_of_not_le few)
    clear shared twice
    grind

end Teachcert.Teachers
