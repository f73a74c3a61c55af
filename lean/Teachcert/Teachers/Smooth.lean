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
  intro m a b target learner X history B B' ⟨answer, errors, _, near⟩ old new
  rw [errors, Option.map_eq_some_iff] at old new
  obtain ⟨last, old, rfl⟩ := old
  obtain ⟨h, new, rfl⟩ := new
  have near := near X history last h old new
  have := Nat.mul_le_mul_left b (differ_triangle m target last h)
  clear errors old new
  grind

variable {H : List Examples} {m a b ω r : Nat} {target : Labels} {learner : Learner} {w : Weights}
  {B : Examples}

theorem Smooth.stays (smooth : Smooth m a b target learner) (history : History) :
    learner ([] :: history) = learner history := by
  have ⟨_, errors, stays, _⟩ := smooth
  rw [errors, errors, stays]

theorem Smooth.dropWhile (smooth : Smooth m a b target learner) (history : History) :
    learner (history.dropWhile List.isEmpty) = learner history := by
  induction history with
  | nil => rfl
  | cons X history ih => cases X <;> simp [ih, smooth.stays]

/-- B has few errors, or overlaps an answer whose errors were few and have all been doubled. -/
def Follows (a b ω : Nat) (w : Weights) (B : Examples) : Prop :=
  B.length ≤ ω ∨ ∃ last : Examples, last.length ≤ 2 * ω ∧ (∀ e ∈ last, 2 ≤ w e) ∧
    b * B.length ≤ 2 * b * common B last + a * last.length

/-- A round that sent something has doubled its answer, so the next answer follows it. -/
theorem Smooth.follows (smooth : Smooth m a b target learner) (pos : Positive w)
    {history : History} {X B' : Examples} (old : learner history = some B) (ne : X ≠ [])
    (few : X.length ≤ r * doublingsUntil (2 * ω) (sum B w))
    (new : learner (X :: history) = some B') : Follows a b ω (raised ω w B) B' := by
  have overlap := Statement.smooth_overlap.proof _ _ _ _ _ _ _ _ _ smooth old new
  match hj : doublingsUntil (2 * ω) (sum B w) with
  | 0 => simp [hj, ne] at few
  | j + 1 =>
    have := doublings_needed hj
    have := Nat.le_mul_of_pos_left (sum B w) (Nat.two_pow_pos j)
    have := pos.length_le B
    refine .inr ⟨B, by omega, fun e he => ?_, overlap⟩
    have := Nat.mul_pos (Nat.two_pow_pos j) (pos e)
    simp only [raised, he, hj, if_true, Nat.pow_succ, Nat.mul_right_comm _ 2]
    omega

theorem Follows.growth (h : Follows a b ω w B) (nodup : B.Nodup) :
    b * B.length ≤ (4 * b + 2 * a) * ω := by
  obtain few | ⟨last, small, -, overlap⟩ := h
  · exact Nat.mul_le_mul (by omega) few
  have shared : common B last ≤ last.length :=
    List.Nodup.length_le_of_subset (nodup.filter _) fun e he =>
      of_decide_eq_true (List.mem_filter.1 he).2
  have := Nat.mul_le_mul_left a small
  have := Nat.mul_le_mul_left (2 * b) (Nat.le_trans shared small)
  grind

/-- Inequality (3) of the paper: the units of weight that each answer is sure to gain. -/
def closeGain (a b ω : Nat) : Nat := ceilDiv ((b - 2 * a) * ω) (2 * b)

theorem Follows.gain (h : Follows a b ω w B) (half : 2 * a < b) (pos : Positive w) (ne : B ≠ []) :
    B.length + closeGain a b ω ≤ sum B (raised ω w B) := by
  obtain ⟨p, rfl⟩ : ∃ p, b = 2 * a + p := ⟨b - 2 * a, by omega⟩
  simp only [closeGain, Nat.add_sub_cancel_left]
  have hb : 0 < 2 * (2 * a + p) := by omega
  by_cases few : B.length ≤ ω
  · have := gain_of_few pos ne few
    have := (ceilDiv_le (x := p * ω) (z := ω) hb).2
      (by rw [Nat.mul_comm]; exact Nat.mul_le_mul_left _ (by omega))
    omega
  obtain ⟨last, small, twice, overlap⟩ := h.resolve_left few
  have shared : B.length + common B last ≤ sum B (raised ω w B) := by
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

theorem close_small (hω : 0 < ω) (half : 2 * a < b) {N : Nat} (large : H.length ≤ N)
    (enough : closeDraws a b N ≤ r) : rivals H * q ω r ^ closeGain a b ω ≤ 1 / N := by
  obtain ⟨p, rfl⟩ : ∃ p, b = 2 * a + p := ⟨b - 2 * a, by omega⟩
  simp only [closeGain, closeDraws, Nat.add_sub_cancel_left] at enough ⊢
  refine union_small_self (Rat.pow_nonneg (q_nonneg hω r)) ?_ (Nat.le_trans (rivals_le H) large)
  refine q_small hω (c := 4 * (2 * a + p)) (p := p) (by omega) ?_ ?_
  · have := (ceilDiv_le (x := p * ω) (y := 2 * (2 * a + p)) (by omega)).1 (Nat.le_refl _)
    clear enough; grind
  · rw [← Nat.mul_assoc]
    exact clg_le.1 ((ceilDiv_le (by omega)).1 (Nat.max_le.1 enough).2)

theorem close_follows {first : Examples} (isClass : IsClass H) (consistent : Consistent H learner)
    (smooth : Smooth m a b target learner) (opening : learner [] = some first) (r t : Nat) :
    (play (base first.length r) learner t).Always fun run => Positive run.state ∧
      ∀ B, learner run.history = some B → Follows a b first.length run.state B :=
  play_invariant _ ⟨positive_one, by simp [opening, Follows]⟩ (fun _ h _ => h)
    (fun _ B h offer => base_always (isClass B (consistent.offer offer).1) (fun _ => h) (fun _ => h)
      fun _ ne few _ =>
        ⟨h.1.raised, fun _ => smooth.follows h.1 (smooth.dropWhile _ ▸ offer.2) ne few⟩) t

theorem Statement.smooth_growth.proof : Statement.smooth_growth := by
  intro H m a b target learner first r t isClass consistent smooth opening
  exact (close_follows isClass consistent smooth opening r t).imp fun _ h B answer =>
    (h.2 B answer).growth (isClass B (consistent _ _ answer).1)

theorem Statement.close_failure.proof : Statement.close_failure := by
  intro H m a b target learner first r t isClass consistent smooth half opening ne ω
  have hω : 0 < ω := List.length_pos_iff.2 ne
  have bound := failure_of_gain (base_sampler hω r) isClass consistent
    (fun t => (close_follows isClass consistent smooth opening r t).imp fun _ h B offer =>
      (h.2 B (smooth.dropWhile _ ▸ offer.2)).gain half h.1) t
  exact ⟨bound, fun N large enough => Rat.le_trans bound (close_small hω half large enough)⟩

theorem Statement.close_accepts.proof : Statement.close_accepts := by
  intro H m a b target learner first r t isClass consistent answers smooth half opening ne late
  have ⟨bound, small⟩ := Statement.close_failure.proof H m a b target learner first r t isClass
    consistent smooth half opening ne
  have accepts {x} := weighted_accepts (x := x) (base_sampler (List.length_pos_iff.2 ne) r) isClass
    consistent answers late
  exact ⟨accepts bound, fun N large enough => accepts (small N large enough)⟩

end Teachcert.Teachers
