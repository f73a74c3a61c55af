import Teachcert.NonRealizable
import Teachcert.Teachers.Residual
import Teachcert.Teachers.Threshold

/-! The covering step of Figure 5, Lemma 7, and why a large λ cannot fail. -/

namespace Teachcert.NonRealizable
open Teachers

variable {m : Nat} {rate : Rat} {told : Option Nat} {s : State} {B : Examples}

def lifts (m : Nat) : Nat → Nat → Nat
  | 0, w => w
  | j + 1, w => lifts m j (lift m w)

theorem lifts_bounds (j) {w} (capped : w ≤ m) : min m (w + j) ≤ lifts m j w ∧ lifts m j w ≤ m := by
  induction j generalizing w with
  | zero => simp only [lifts]; omega
  | succ j ih =>
    have := ih (w := lift m w) (Nat.min_le_left ..); simp only [lifts, lift] at *; omega

theorem cover_spec (demand times w) : ∃ j,
    (∀ e, cover m demand B times w e = if e ∈ B then lifts m j (w e) else w e) ∧
    (∀ i < j, (sum B fun e => lifts m i (w e)) < demand * m) ∧
    (j = times ∨ demand * m ≤ sum B fun e => lifts m j (w e)) := by
  fun_induction cover m demand B times w with
  | case1 => exact ⟨0, by simp [lifts]⟩
  | case2 _ w met => exact ⟨0, by simp [lifts], by simp, .inr met⟩
  | case3 _ w short ih =>
    obtain ⟨j, same, least, met⟩ := ih
    have next (i) : (sum B fun e => lifts m i (if e ∈ B then lift m (w e) else w e)) =
        sum B fun e => lifts m (i + 1) (w e) := sum_congr (by simp +contextual [lifts])
    simp only [next] at least met
    refine ⟨j + 1, fun e => by rw [same]; split <;> simp [lifts, *], fun i h => ?_, by omega⟩
    cases i with
    | zero => exact Nat.lt_of_not_le short
    | succ i => exact least i (by omega)

theorem common_add_unsent (B S : Examples) : common B S + (B.filter (· ∉ S)).length = B.length := by
  induction B <;> simp [common] at * <;> grind

/-- When an error is unsent, the demand is met. -/
theorem covered_spec (capped : ∀ e, s.w e ≤ m) (unsent : B.filter (· ∉ s.S) ≠ []) : ∃ j,
    (∀ e, s.covered m B e = if e ∈ B then lifts m j (s.w e) else s.w e) ∧
    (common B s.S + 1) * m ≤ sum B (s.covered m B) := by
  obtain ⟨j, same, _, met⟩ := cover_spec (m := m) (B := B) (common B s.S + 1) m s.w
  refine ⟨j, same, ?_⟩
  rw [sum_congr (f := s.covered m B) fun e mem => (same e).trans (if_pos mem)]
  rcases met with rfl | met
  · have := common_add_unsent B s.S
    have := List.length_pos_iff.2 unsent
    refine Nat.le_trans (Nat.mul_le_mul_right j (show _ ≤ B.length by omega)) ?_
    exact nsum_const j ▸ nsum_le fun e _ => by have := lifts_bounds j (capped e); omega
  · exact met

theorem covered_bounds (capped : ∀ e, s.w e ≤ m) (B e) :
    s.w e ≤ s.covered m B e ∧ s.covered m B e ≤ m ∧ (e ∉ B → s.covered m B e = s.w e) := by
  obtain ⟨j, same, _⟩ := cover_spec (m := m) (B := B) (common B s.S + 1) m s.w
  have := lifts_bounds j (capped e)
  have := capped e
  rw [State.covered, same]; split <;> simp [*] <;> omega

/-- Unsent errors that had no weight get equal shares of at least one whole unit. -/
theorem fresh_share (capped : ∀ e, s.w e ≤ m) (unsent : B.filter (· ∉ s.S) ≠ [])
    (fresh : ∀ e ∈ B, e ∉ s.S → s.w e = 0) : ∃ j,
    (∀ e ∈ B, e ∉ s.S → s.covered m B e = lifts m j 0) ∧
    m ≤ (B.filter (· ∉ s.S)).length * lifts m j 0 := by
  obtain ⟨j, same, met⟩ := covered_spec capped unsent
  have share (e) (mem : e ∈ B) (new : e ∉ s.S) : s.covered m B e = lifts m j 0 := by
    rw [same, if_pos mem, fresh e mem new]
  have : sum B (s.covered m B) ≤ m * common B s.S + lifts m j 0 * (B.filter (· ∉ s.S)).length := by
    rw [common, length_filter, length_filter, ← nsum_mul, ← nsum_mul, ← nsum_add]
    refine nsum_le fun e mem => ?_
    by_cases sent : e ∈ s.S <;> simp [sent, share e mem, (covered_bounds capped B e).2.1]
  exact ⟨j, share, by rw [Nat.succ_mul, Nat.mul_comm] at met; rw [Nat.mul_comm]; omega⟩

theorem coins_certain {p : Nat → Rat} (B) (sure : ∀ e ∈ B, p e = 1) :
    (coins p B).Always (· = B) := by
  induction B with
  | nil => exact always_certain rfl
  | cons e B ih =>
    have := sure e (by simp)
    exact (ih fun x h => sure x (by simp [h])).bind fun X h => by simp [Law.Always]; grind

/-- A coin is certain once λ times the increase is 1. -/
theorem bias_one {e least : Nat} (pos : 0 < m) (large : (least : Rat) ≤ rate)
    (enough : m ≤ least * (s.covered m B e - s.w e)) : s.bias m rate B e = 1 := by
  unfold State.bias
  generalize s.covered m B e - s.w e = d at *
  have := Rat.mul_le_mul_of_nonneg_right large (div_nonneg d m)
  have := div_le_div enough m
  have := cast_ne_zero pos
  simp only [Rat.natCast_mul] at *; grind

theorem sends_all (unsent : B.filter (· ∉ s.S) ≠ [])
    (sure : ∀ e ∈ B, e ∉ s.S → s.bias m rate B e = 1) :
    ((nonrealizable m rate told).respond s B).Always fun reply =>
      (reply = .accept ∧ told ≠ none) ∨
      reply = .send (B.filter (· ∉ s.S)) ⟨B.filter (· ∉ s.S) ++ s.S, s.covered m B⟩ := by
  simp only [nonrealizable]; split
  next h =>
    exact always_certain (.inl ⟨rfl, by rintro rfl; exact unsent (h.resolve_right (by simp))⟩)
  exact (coins_certain _ (by simpa using sure)).map fun X h => .inr (by rw [h, if_neg unsent])

theorem bias_bounds (h : 0 ≤ rate) (e) : 0 ≤ s.bias m rate B e ∧ s.bias m rate B e ≤ 1 := by
  have := Rat.mul_nonneg h (div_nonneg (s.covered m B e - s.w e) m)
  unfold State.bias; grind

theorem proper_nonrealizable (h : 0 ≤ rate) : (nonrealizable m rate told).IsProper := by
  intro s B
  simp only [nonrealizable]; split
  · exact proper_certain _
  · exact (proper_coins (bias_bounds h) _).map _

theorem Statement.nonrealizable_is_proper.proof : Statement.nonrealizable_is_proper :=
  fun _ _ _ _ t h => proper_play (proper_nonrealizable h) t

theorem Statement.nonrealizable_never_fails.proof : Statement.nonrealizable_never_fails := by
  intro m rate told learner t pos large
  refine (play_invariant (fun run : Run State => run.status ≠ .failed ∧ (∀ e, run.state.w e ≤ m) ∧
    ∀ e ∉ run.state.S, run.state.w e = 0) (by simp [nonrealizable]) (fun _ h _ => ⟨by simp, h.2⟩)
    (fun run B ⟨going, capped, fresh⟩ _ => ?_) t).imp fun _ h => h.1
  by_cases unsent : B.filter (· ∉ run.state.S) = []
  · simp only [nonrealizable]; rw [if_pos (.inl unsent)]
    exact always_certain ⟨by simp [Run.after], capped, fresh⟩
  obtain ⟨j, share, whole⟩ := fresh_share capped unsent fun e _ => fresh e
  refine (sends_all unsent fun e mem new => bias_one pos large ?_).imp ?_
  · rw [share e mem new, fresh e new]
    exact Nat.le_mul_of_pos_right _ (Nat.pos_of_mul_pos_left (Nat.lt_of_lt_of_le pos whole))
  rintro reply (⟨rfl, _⟩ | rfl)
  · exact ⟨by simp [Run.after], capped, fresh⟩
  refine ⟨going, fun e => (covered_bounds capped B e).2.1, fun e new => ?_⟩
  have ⟨out, old⟩ : e ∉ B ∧ e ∉ run.state.S := by simp [Run.after] at new; grind only
  exact ((covered_bounds capped B e).2.2 out).trans (fresh e old)

theorem Statement.nonrealizable_correct.proof : Statement.nonrealizable_correct := by
  intro H k told learner m rate t fewest honest worst
  have invariant := play_invariant (teacher := nonrealizable m rate told) (learner := learner)
    (fun run => (∀ B, run.status = .accepted B → B.length = k) ∧ run.state.S = run.history.flatten ∧
      run.history.length + (sum H fun B => k + 1 - common B run.state.S) ≤ (k + 1) * H.length)
    (by simp [nonrealizable, nsum_const, Nat.mul_comm]) (fun _ h _ => ⟨by simp, h.2⟩) ?step t
  · exact (invariant.and (play_length t)).imp fun run ⟨⟨right, tracks, _⟩, length⟩ =>
      ⟨fun B h => tracks ▸ fewest.kappa_le (worst _ B h).2, right,
        fun _ running => by have := length running; omega⟩
  intro run B ⟨_, tracks, rounds⟩ ⟨running, offer⟩
  have ⟨mem, best⟩ := worst _ _ offer
  rw [flatten_dropWhile, ← tracks] at best
  have κk := fewest.kappa_le best
  simp only [nonrealizable]; split
  next accepts =>
    refine always_certain ⟨?_, tracks, rounds⟩
    suffices B.length ≤ k by simpa [Run.after] using Nat.le_antisymm this (fewest.2 B mem)
    rcases accepts with empty | known
    · have := common_add_unsent B run.state.S; rw [empty] at this; simp at this; omega
    · rcases honest with rfl | rfl <;> simp at known; exact known
  refine (coins_support _).map fun X sub => ?_
  split
  · exact ⟨by simp [Run.after], tracks, rounds⟩
  obtain ⟨e, he⟩ := List.exists_mem_of_ne_nil X ‹_›
  have ⟨inB, new⟩ : e ∈ B ∧ e ∉ run.state.S := by simpa using sub e he
  have := nsum_lt (f := fun B => k + 1 - common B (X ++ run.state.S))
    (g := fun B => k + 1 - common B run.state.S)
    (fun B _ => Nat.sub_le_sub_left (common_mono ..) _) mem (by have := common_lt inB he new; omega)
  simp [Run.after, running, ← tracks]; omega

end Teachcert.NonRealizable
