import Teachcert.Teachers.Base

/-! The `residual` teacher: it accepts rightly and soon, and its counts. -/

namespace Teachcert.Teachers

variable {H : List Examples} {learner : Learner} {B : Examples} {s : Residual} {told : Option Nat}
  {m r k : Nat}

theorem proper_residual : (residual m r told).IsProper := fun _ _ => (proper_base _ _).map _

theorem unsent_nodup (h : B.Nodup) : (s.unsent told B).Nodup := by
  unfold Residual.unsent; split
  · simp
  · exact h.filter _

theorem unsent_of_ne (ne : s.unsent told B ≠ []) :
    s.unsent told B = B.filter (· ∉ s.S) ∧ common B s.S < B.length ∧
      ∀ k, told = some k → k < B.length := by
  unfold Residual.unsent at *; split at ne
  · simp at ne
  · refine ⟨if_neg ‹_›, List.length_filter_lt_length_iff_exists.2 (by simpa using ne), ?_⟩
    rintro k rfl; simp_all

theorem mem_unsent {e : Nat} (h : e ∈ s.unsent told B) : e ∈ B ∧ e ∉ s.S := by
  rw [(unsent_of_ne (List.ne_nil_of_mem h)).1] at h; simpa using h

theorem Positive.weights (h : Positive s.w) : Positive (s.weights B) := by
  unfold Residual.weights; split
  · exact h
  · exact positive_one

/-- The teacher knows what was sent, and every hypothesis has κ errors there or more. -/
def Tracks (H : List Examples) (run : Run Residual) : Prop :=
  Positive run.state.w ∧ run.state.S = run.history.flatten ∧
    ∀ B ∈ H, run.state.κ ≤ common B run.state.S

theorem Tracks.offer {run : Run Residual} (h : Tracks H run) (worst : WorstCase H learner)
    (offer : Offers learner run B) :
    B ∈ H ∧ ∀ B' ∈ H, common B run.state.S ≤ common B' run.state.S := by
  simpa only [flatten_dropWhile, ← h.2.1] using worst _ _ offer.2

/-- An induction over the rounds of `residual`, which may use that it tracks the run. -/
theorem residual_invariant (isClass : IsClass H) (worst : WorstCase H learner)
    (I : Run Residual → Prop)
    (start : I { state := {} }) (stop : ∀ run, I run → I { run with status := .learnerStopped })
    (step : ∀ run B, I run → Tracks H run → run.status = .running → B ∈ H →
      (∀ B' ∈ H, common B run.state.S ≤ common B' run.state.S) →
      let U := run.state.unsent told B
      let j := doublingsUntil (2 * m) (sum U (run.state.weights B))
      (U = [] → I (run.after B j .accept)) ∧ (U ≠ [] → I (run.after B j .fail) ∧
        ∀ X, X ≠ [] → X.length ≤ r * j → (∀ e ∈ X, e ∈ U) → I (run.after B j
          (.send X ⟨X ++ run.state.S, common B run.state.S, raised m (run.state.weights B) U⟩))))
    (t : Nat) : (play (residual m r told) learner t).Always fun run => Tracks H run ∧ I run := by
  refine play_invariant _ ⟨⟨positive_one, rfl, fun _ _ => Nat.zero_le _⟩, start⟩
    (fun run h _ => ⟨h.1, stop run h.2⟩) (fun run B ⟨tracks, h⟩ offer => ?_) t
  have ⟨mem, best⟩ := tracks.offer worst offer
  have ⟨accept, other⟩ := step run B h tracks offer.1 mem best
  simp only [residual]
  refine always_map
    (base_always (unsent_nodup (isClass B mem)) (fun empty => ⟨tracks, accept empty⟩)
    (fun ne => ⟨tracks, (other ne).1⟩) fun X ne few sub => ?_)
  obtain ⟨e, he⟩ := List.exists_mem_of_ne_nil X ne
  exact ⟨⟨tracks.1.weights.raised, by simp [Run.after, tracks.2.1],
    fun B' mem => Nat.le_trans (best B' mem) (common_mono ..)⟩,
    (other (List.ne_nil_of_mem (sub e he))).2 X ne few sub⟩

theorem FewestErrors.kappa_le (h : FewestErrors H k) {S : Examples} {κ : Nat}
    (best : ∀ B' ∈ H, κ ≤ common B' S) : κ ≤ k :=
  have ⟨B, mem, errors⟩ := h.1
  errors ▸ Nat.le_trans (best B mem) (common_le B S)

theorem Statement.residual_correct.proof : Statement.residual_correct := by
  intro H k told learner m r t isClass fewest honest worst _
  have invariant := residual_invariant (m := m) (r := r) (told := told) isClass worst
    (fun run => (∀ B, run.status = .accepted B → B.length = k) ∧
      run.history.length + (sum H fun B => k + 1 - common B run.state.S) ≤ (k + 1) * H.length)
    (by simp [nsum_const, Nat.mul_comm]) (fun _ h => ⟨by simp, h.2⟩) ?step t
  · exact (invariant.and (play_length t)).imp fun run ⟨⟨_, right, _⟩, length⟩ =>
      ⟨right, fun _ running => by have := length running; omega⟩
  intro run B ⟨_, rounds⟩ _ running mem best
  have κk := fewest.kappa_le best
  refine ⟨fun empty => ⟨?_, rounds⟩, fun _ => ⟨⟨by simp [Run.after], rounds⟩, fun X ne _ sub => ?_⟩⟩
  · suffices B.length ≤ k by simpa [Run.after] using Nat.le_antisymm this (fewest.2 B mem)
    simp only [Residual.unsent] at empty; split at empty
    · rcases honest with rfl | rfl <;> simp_all
    · rwa [common, List.filter_eq_self.2 (by simpa using empty)] at κk
  obtain ⟨e, he⟩ := List.exists_mem_of_ne_nil X ne
  have ⟨inB, new⟩ := mem_unsent (sub e he)
  have := nsum_lt (f := fun B => k + 1 - common B (X ++ run.state.S))
    (g := fun B => k + 1 - common B run.state.S)
    (fun B _ => Nat.sub_le_sub_left (common_mono ..) _) mem (by have := common_lt inB he new; omega)
  simp [Run.after, running]; omega

/-- 1/c(0) + … + 1/c(d − 1). -/
def reciprocals (c : Nat → Nat) : Nat → Rat
  | 0 => 0
  | d + 1 => reciprocals c d + (c d : Rat)⁻¹

theorem reciprocals_mono (c : Nat → Nat) {a b : Nat} (h : a ≤ b) :
    reciprocals c a ≤ reciprocals c b := by
  induction h with
  | refl => exact Rat.le_refl
  | @step b _ ih => have := inv_nonneg (c b); simp only [reciprocals]; grind

/-- The doublings that are left when k − κ = d, if each then uses up c(d) of the room. -/
def reserve (c : Nat → Nat) (budget room d : Nat) : Rat :=
  room * (c d : Rat)⁻¹ + budget * reciprocals c d

theorem reserve_nonneg (c : Nat → Nat) (budget room d : Nat) : 0 ≤ reserve c budget room d :=
  Rat.add_nonneg (div_nonneg _ _)
    (Rat.mul_nonneg Rat.natCast_nonneg (reciprocals_mono c (Nat.zero_le d)))

theorem reserve_fresh (c : Nat → Nat) {budget room d d' : Nat} (le : room ≤ budget) (lt : d < d') :
    reserve c budget room d ≤ budget * reciprocals c d' := by
  have := Rat.mul_le_mul_of_nonneg_left (reciprocals_mono c lt) (Rat.natCast_nonneg (a := budget))
  have := Rat.mul_le_mul_of_nonneg_right (Rat.natCast_le_natCast.2 le) (inv_nonneg (c d))
  simp only [reserve, reciprocals] at *
  grind

theorem reserve_spend {c : Nat → Nat} {budget room room' j d : Nat} (pos : 0 < c d)
    (le : room' + j * c d ≤ room) : j + reserve c budget room' d ≤ reserve c budget room d := by
  have := Rat.mul_le_mul_of_nonneg_right (Rat.natCast_le_natCast.2 le) (inv_nonneg (c d))
  rw [Rat.natCast_add, Rat.natCast_mul, Rat.add_mul, Rat.mul_assoc,
    Rat.mul_inv_cancel _ (cast_ne_zero pos)] at this
  simp only [reserve]
  grind

/-- Both bounds on examples. An answer that is not accepted has c(k − κ) unsent errors in T. -/
theorem residual_counts (isClass : IsClass H) (fewest : FewestErrors H k)
    (worst : WorstCase H learner)
    (T : Examples) (c : Nat → Nat) (pos : ∀ d, 0 < c d)
    (meets : ∀ B ∈ H, ∀ κ ≤ k, κ < B.length → (∀ k, told = some k → k < B.length) →
      κ + c (k - κ) ≤ common B T) (t : Nat) :
    (play (residual m r told) learner t).Always fun run =>
      run.doublings ≤ (T.length * L m : Nat) * reciprocals c (k + 1) ∧
        run.examples ≤ r * run.doublings := by
  have fresh (d d') := reserve_fresh (d := d) (d' := d') c (room_start m T)
  generalize T.length * L m = F at *
  refine (residual_invariant isClass worst
    (fun run => (run.doublings ≤ F * reciprocals c (k + 1) ∧ run.examples ≤ r * run.doublings) ∧
      (run.status = .running →
        run.doublings + reserve c F (room m T run.state.w) (k - run.state.κ) ≤
          F * reciprocals c (k + 1)))
    ?_ (fun _ h => ⟨h.1, by simp⟩) ?_ t).imp fun _ h => h.2.1
  · have := fresh _ _ (Nat.lt_succ_self k)
    simpa [Run.examples, Rat.zero_add] using ⟨Rat.le_trans (reserve_nonneg ..) this, this⟩
  intro run B ⟨⟨_, sent⟩, left⟩ tracks running mem best U j
  have κk := fewest.kappa_le best
  have renewed : reserve c F (room m T (run.state.weights B)) (k - common B run.state.S) ≤
      reserve c F (room m T run.state.w) (k - run.state.κ) := by
    unfold Residual.weights; split
    · rw [‹common _ _ = _›]; exact Rat.le_refl
    · refine Rat.le_trans (fresh _ (k - run.state.κ) (by have := tracks.2.2 B mem; omega)) ?_
      exact Rat.le_trans (by simp [Rat.zero_add]) (Rat.add_le_add_right.2 (div_nonneg _ _))
  have spend := reserve_spend (budget := F) (j := j) (pos (k - common B run.state.S)) <|
    room_raised (T := T) tracks.1.weights (unsent_nodup (isClass B mem)) fun ne => by
      have ⟨same, more, large⟩ := unsent_of_ne ne
      have := meets B mem _ κk more large
      have : common B T ≤ common B run.state.S + common (run.state.unsent told B) T := by
        simp only [same, common, List.filter_filter]
        simp only [length_filter, ← nsum_add]
        exact nsum_le fun e _ => by
          by_cases inT : e ∈ T <;> by_cases inS : e ∈ run.state.S <;> simp [inT, inS]
      omega
  have still : (run.doublings + j : Nat) + reserve c F (room m T (raised m (run.state.weights B) U))
      (k - common B run.state.S) ≤ F * reciprocals c (k + 1) := by
    rw [Rat.natCast_add, Rat.add_assoc]
    exact Rat.le_trans (Rat.add_le_add_left.2 (Rat.le_trans spend renewed)) (left running)
  have within : (run.doublings + j : Nat) ≤ F * reciprocals c (k + 1) :=
    Rat.le_trans (Rat.le_trans (by simp [Rat.add_zero]) (Rat.add_le_add_left.2 (reserve_nonneg ..)))
      still
  have sent' : run.examples ≤ r * (run.doublings + j) := by rw [Nat.mul_add]; omega
  refine ⟨fun _ => ⟨⟨within, sent'⟩, by simp [Run.after]⟩,
    fun _ => ⟨⟨⟨within, sent'⟩, by simp [Run.after]⟩, fun X _ _ _ =>
      ⟨⟨within, ?_⟩, fun _ => still⟩⟩⟩
  simp only [Run.after, Run.examples, List.flatten_cons, List.length_append, Nat.mul_add] at sent ⊢
  omega

theorem Statement.residual_examples.proof : Statement.residual_examples := by
  intro H k T learner m r t isClass fewest certifies worst _
  have total (k) : reciprocals (max 1 ·) (k + 1) = 1 + harmonic k := by
    induction k with
    | zero => decide +kernel
    | succ k ih => rw [reciprocals, ih]; simp [harmonic, Rat.div_def, Rat.add_assoc]
  refine total k ▸ residual_counts isClass fewest worst T _ (by omega) (fun B mem κ _ _ _ => ?_) t
  have := certifies B mem; have := fewest.2 B mem; omega

theorem Statement.residual_examples_told.proof : Statement.residual_examples_told := by
  intro H k T learner m r t isClass fewest teaches worst _
  have total (k) : reciprocals (· + 1) k = harmonic k := by
    induction k <;> simp [reciprocals, harmonic, Rat.div_def, *]
  refine total _ ▸ residual_counts isClass fewest worst T _ (by omega)
    (fun B mem κ _ _ more => ?_) t
  have := teaches B mem (more k rfl); omega

end Teachcert.Teachers
