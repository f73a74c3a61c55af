import Teachcert.Teachers.Potential

/-! Theorem 1, and what it shares with Appendix A. -/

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

theorem Consistent.never_won (h : Consistent H learner) (absent : [] ∉ H) {teacher : Teacher σ}
    (t : Nat) : (play teacher learner t).Always (¬ ·.Won) :=
  play_invariant _ (by simp [Run.Won]) (by simp [Run.Won]) (fun _ B _ offer =>
    always_true.imp fun reply _ => by
      have : B ≠ [] := fun empty => absent (empty ▸ (h.offer offer).1)
      cases reply <;> simp [Run.after, Run.Won, offer.1, this]) t

/-- All the errors together teach a class, so a bound that names no T needs none. -/
theorem teaches_flatten (H : List Examples) : Teaches H H.flatten := fun B mem ne => by
  obtain ⟨e, he⟩ := List.exists_mem_of_ne_nil B ne
  exact Nat.pos_of_ne_zero fun zero => common_eq_zero.1 zero e he (List.mem_flatten_of_mem mem he)

theorem gain_of_few {ω : Nat} {w : Weights} (pos : Positive w) (ne : B ≠ []) (few : B.length ≤ ω) :
    B.length + ω ≤ sum B (raised ω w B) := by
  have := raised_reaches (ω := ω) pos ne; omega

section
variable {ω : Nat} {p : Rat} {pick : Weights → Examples → Law Examples}
  (sampler : Sampler ω p pick) (isClass : IsClass H) (consistent : Consistent H learner)

theorem weighted_positive (t : Nat) :
    (play (weighted ω pick) learner t).Always fun run => Positive run.state :=
  play_invariant _ positive_one (fun _ h _ => h) (fun _ _ pos _ =>
    weighted_always always_true (fun _ => pos) (fun _ => pos) fun _ _ _ => pos.raised) t

include sampler isClass consistent

theorem weighted_counts {T : Examples} (teaches : Teaches H T) (t : Nat) :
    (play (weighted ω pick) learner t).Always fun run =>
      (∀ B, run.status = .accepted B → B = []) ∧ (rivals H < t → run.status ≠ .running) ∧
      run.doublings ≤ T.length * L ω := by
  have invariant := play_invariant (teacher := weighted ω pick) (learner := learner)
    (fun run => Positive run.state ∧ (∀ B, run.status = .accepted B → B = []) ∧
      run.doublings ≤ T.length * L ω ∧
      (run.status = .running → run.doublings + room ω T run.state ≤ T.length * L ω ∧
        run.history.length + (alive H run.history.flatten).length ≤ rivals H))
    (by simpa using ⟨positive_one, room_start ω T, alive_length H []⟩)
    (fun run h _ => ⟨h.1, by simp, h.2.2.1, by simp⟩) ?step t
  · refine (invariant.and (play_length t)).imp fun run ⟨⟨_, right, few, going⟩, length⟩ =>
      ⟨right, fun late running => ?_, few⟩
    have := going running; have := length running; omega
  intro run B ⟨pos, _, _, going⟩ offer
  have ⟨mem, isAlive⟩ := consistent.offer offer
  have ⟨_, _⟩ := going offer.1
  have := room_raised (ω := ω) pos (isClass B mem) (teaches B mem)
  refine weighted_always (sampler.support (isClass B mem)) (fun _ => ?_) (fun _ => ?_)
    fun X ne sub => ?_
  all_goals simp [Run.after, offer.1]
  · exact ⟨pos, ‹_›, by omega⟩
  · exact ⟨pos, by omega⟩
  · have := alive_shrinks isAlive ne sub
    exact ⟨pos.raised, by omega⟩

/-- Lemma 3, for any learner whose every answer has gained g units by the end of its round. -/
theorem failure_of_gain {g : Nat} (gain : ∀ t, (play (weighted ω pick) learner t).Always fun run =>
      ∀ B, Offers learner run B → B ≠ [] → B.length + g ≤ sum B (raised ω run.state B)) (t : Nat) :
    (play (weighted ω pick) learner t).probability (·.status = .failed) ≤ rivals H * p ^ g := by
  refine Rat.le_trans (play_potential (proper_weighted sampler.proper) gain
    (fun run => if run.status = .failed then 1 else
      potential p g run.state (alive H run.history.flatten))
    _ (fun run => ?_) (fun run running => by simp [running]) (fun run B gain offer => ?_) t) ?_
  · split
    · exact Rat.le_refl
    · exact potential_nonneg sampler.nonneg
  · simp only [offer.1, reduceCtorEq, if_false]
    refine weighted_mean sampler isClass.alive
      (fun ne => ⟨(consistent.offer offer).2 ne, gain B offer ne⟩) ?_ ?_ fun X => ?_
    all_goals simp [Run.after, offer.1, alive_append]
  · simpa using potential_start sampler.nonneg g (alive_length H [])

theorem weighted_failure (few : ErrorsAtMost H ω) (t : Nat) :
    (play (weighted ω pick) learner t).probability (·.status = .failed) ≤ rivals H * p ^ ω :=
  failure_of_gain sampler isClass consistent (fun t => (weighted_positive t).imp
    fun _ pos B offer ne => gain_of_few pos ne (few B (consistent.offer offer).1)) t

/-- Once the rivals have run out, a run that has not failed has won. -/
theorem weighted_accepts (answers : NeverStops learner) {t : Nat} (late : rivals H < t) {x : Rat}
    (failure : (play (weighted ω pick) learner t).probability (·.status = .failed) ≤ x) :
    1 - x ≤ (play (weighted ω pick) learner t).probability (·.Won) :=
  (proper_play (proper_weighted sampler.proper) t).probability_ge
    (((weighted_counts sampler isClass consistent (teaches_flatten H) t).and
      (play_answers answers t)).imp fun _ ⟨⟨right, ends, _⟩, answered⟩ safe =>
        won_of_ended right (ends late) safe answered) failure

end

theorem Statement.base_counts.proof : Statement.base_counts := by
  intro H T learner ω r t isClass teaches consistent hω
  have sent := play_invariant (teacher := base ω r) (learner := learner)
    (fun run => run.examples ≤ r * run.doublings) (Nat.zero_le _) (fun _ h _ => h) ?step t
  · exact ((weighted_counts (base_sampler hω r) isClass consistent teaches t).and sent).imp
      fun _ ⟨⟨right, ends, few⟩, sent⟩ =>
        ⟨right, ends, few, Nat.le_trans sent (Nat.mul_le_mul_left r few)⟩
  intro run B sent offer
  refine base_always (isClass B (consistent.offer offer).1) (fun _ => ?_) (fun _ => ?_)
    fun X _ _ _ => ?_
  all_goals simp [Run.after, Run.examples, Nat.mul_add, -List.length_flatten] at sent ⊢; omega

theorem Statement.base_failure.proof : Statement.base_failure := by
  intro H learner ω r t isClass few consistent hω
  have bound := weighted_failure (base_sampler hω r) isClass consistent few t
  exact ⟨bound, fun N large enough => Rat.le_trans bound <| union_small_self
    (Rat.pow_nonneg (q_nonneg hω r)) (q_small_base hω enough) (Nat.le_trans (rivals_le H) large)⟩

theorem Statement.base_accepts.proof : Statement.base_accepts := by
  intro H learner ω r t isClass few consistent answers hω late
  have ⟨bound, small⟩ := Statement.base_failure.proof H learner ω r t isClass few consistent hω
  have accepts {x} := weighted_accepts (x := x) (base_sampler hω r) isClass consistent answers late
  exact ⟨accepts bound, fun N large enough => accepts (small N large enough)⟩

theorem Statement.base_exhausts.proof : Statement.base_exhausts := by
  intro H learner ω r N t isClass few consistent absent hω large enough late
  have counts := weighted_counts (base_sampler hω r) isClass consistent (teaches_flatten H) t
  exact (proper_play proper_base t).probability_ge
    ((counts.and (consistent.never_won absent t)).imp fun _ ⟨⟨right, ends, _⟩, lost⟩ safe =>
      Decidable.by_contra fun answered => lost (won_of_ended right (ends late) safe answered))
    ((Statement.base_failure.proof H learner ω r t isClass few consistent hω).2 N large enough)

end Teachcert.Teachers
