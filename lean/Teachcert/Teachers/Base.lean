import Teachcert.Teachers.Round

/-! Theorem 1. -/

namespace Teachcert.Teachers

variable {σ : Type} {H : List Examples} {learner : Learner} {B X S : Examples}

/-- The rivals that are consistent with S. -/
def alive (H : List Examples) (S : Examples) : List Examples := survivors (H.filter (· ≠ [])) S

theorem alive_length (H : List Examples) (S : Examples) : (alive H S).length ≤ rivals H :=
  List.length_filter_le ..

theorem rivals_le (H : List Examples) : rivals H ≤ H.length := List.length_filter_le ..

theorem alive_append : alive H (X ++ S) = survivors (alive H S) X := by
  simp only [alive, survivors]
  rw [List.filter_filter (p := fun h => decide (common h X = 0))]
  exact List.filter_congr fun h _ => by
    rw [Bool.eq_iff_iff]; simp [common_eq_zero]; grind

theorem IsClass.alive (h : IsClass H) : IsClass (alive H S) :=
  fun B mem => h B (List.mem_filter.1 (List.mem_filter.1 mem).1).1

theorem Consistent.offer (h : Consistent H learner) {run : Run σ} (offer : Offers learner run B) :
    B ∈ H ∧ (B ≠ [] → B ∈ alive H run.history.flatten) := by
  have := h _ _ offer.2
  rw [flatten_dropWhile] at this
  simp +contextual [alive, survivors, this]

theorem alive_shrinks (mem : B ≠ [] → B ∈ alive H S) (ne : X ≠ []) (sub : ∀ e ∈ X, e ∈ B) :
    (alive H (X ++ S)).length < (alive H S).length := by
  obtain ⟨e, he⟩ := List.exists_mem_of_ne_nil X ne
  rw [alive_append]
  refine List.length_filter_lt_length_iff_exists.2 ⟨B, mem (List.ne_nil_of_mem (sub e he)), ?_⟩
  simpa [common_eq_zero] using ⟨e, sub e he, he⟩

@[simp] theorem base_doublings (ω r : Nat) (w : Weights) :
    (base ω r).doublings w B = doublingsUntil (2 * ω) (sum B w) := rfl

theorem Statement.base_counts.proof : Statement.base_counts := by
  intro H T learner ω r t isClass teaches consistent hω
  have invariant := play_invariant (teacher := base ω r) (learner := learner)
    (fun run => Positive run.state ∧ (∀ B, run.status = .accepted B → B = []) ∧
      run.doublings ≤ T.length * L ω ∧ run.examples ≤ r * run.doublings ∧
      (run.status = .running → run.doublings + room ω T run.state ≤ T.length * L ω ∧
        run.history.length + (alive H run.history.flatten).length ≤ rivals H))
    (by simpa [base, Run.examples] using ⟨positive_one, room_start ω T, alive_length H []⟩)
    (fun run h _ => ⟨h.1, by simp, h.2.2.1, h.2.2.2.1, by simp⟩) ?step t
  · refine (invariant.and (play_length t)).imp fun run ⟨⟨_, right, few, sent, going⟩, length⟩ =>
      ⟨right, fun late running => ?_, few, Nat.le_trans sent (Nat.mul_le_mul_left r few)⟩
    have := going running; have := length running; omega
  intro run B ⟨pos, _, _, sent, going⟩ offer
  have ⟨mem, isAlive⟩ := consistent.offer offer
  have ⟨_, _⟩ := going offer.1
  have := room_raised (ω := ω) pos (isClass B mem) (teaches B mem)
  refine base_always (isClass B mem) (fun _ => ?_) (fun _ => ?_) fun X ne _ sub => ?_
  all_goals simp [Run.after, Run.examples, Nat.mul_add, offer.1, -List.length_flatten] at sent ⊢
  · exact ⟨pos, ‹_›, by omega⟩
  · exact ⟨pos, by omega⟩
  · have := alive_shrinks isAlive ne sub
    exact ⟨pos.raised, by omega⟩

theorem base_positive (isClass : IsClass H) (consistent : Consistent H learner) (ω r t : Nat) :
    (play (base ω r) learner t).Always fun run => Positive run.state :=
  play_invariant _ positive_one (fun _ h _ => h) (fun _ B pos offer =>
    base_always (isClass B (consistent.offer offer).1) (fun _ => pos) (fun _ => pos)
      fun _ _ _ _ => pos.raised) t

/-- Lemma 3, for any learner whose every answer has gained g units by the end of its round. -/
theorem failure_of_gain {ω r g : Nat} (hω : 0 < ω) (isClass : IsClass H)
    (consistent : Consistent H learner)
    (gain : ∀ t, (play (base ω r) learner t).Always fun run =>
      ∀ B, Offers learner run B → B ≠ [] → B.length + g ≤ sum B (raised ω run.state B)) (t : Nat) :
    (play (base ω r) learner t).probability (·.status = .failed) ≤ rivals H * q ω r ^ g := by
  refine Rat.le_trans (play_potential (proper_base hω) gain
    (fun run => if run.status = .failed then 1 else
      potential ω r g run.state (alive H run.history.flatten))
    _ (fun run => ?_) (fun run running => by simp [running]) (fun run B gain offer => ?_) t) ?_
  · split
    · exact Rat.le_refl
    · exact potential_nonneg hω
  · simp only [offer.1, reduceCtorEq, if_false]
    refine base_mean hω isClass.alive
      (fun ne => ⟨(consistent.offer offer).2 ne, gain B offer ne⟩) ?_ ?_ fun X => ?_
    all_goals simp [Run.after, offer.1, alive_append]
  · simpa [base] using potential_start hω g (alive_length H [])

theorem gain_of_few {ω : Nat} {w : Weights} (pos : Positive w) (ne : B ≠ []) (few : B.length ≤ ω) :
    B.length + ω ≤ sum B (raised ω w B) := by
  have := raised_reaches (ω := ω) pos ne; omega

theorem Statement.base_failure.proof : Statement.base_failure := by
  intro H learner ω r t isClass few consistent hω
  have bound := failure_of_gain (r := r) hω isClass consistent (fun t =>
    (base_positive isClass consistent ω r t).imp fun run pos B offer ne =>
      gain_of_few pos ne (few B (consistent.offer offer).1)) t
  exact ⟨bound, fun N large enough => Rat.le_trans bound <| union_small_self
    (Rat.pow_nonneg (q_nonneg hω r)) (q_small_base hω enough) (Nat.le_trans (rivals_le H) large)⟩

end Teachcert.Teachers
