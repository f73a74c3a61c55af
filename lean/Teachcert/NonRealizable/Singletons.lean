import Teachcert.NonRealizable
import Teachcert.Teachers.Events
import Teachcert.Teachers.Learners
import Teachcert.Teachers.Numbers

/-! The counterexample to Theorem 4. The m singletons followed by {0, 1} look just like the
singletons followed by the target, until every example is sent. -/

namespace Teachcert.NonRealizable
open Teachers

variable {σ : Type} {teacher : Teacher σ} {m : Nat}

def singletons (m : Nat) (last : Examples) : List Examples := (List.range m).map ([·]) ++ [last]

theorem distinct_lt {run : Run σ} : distinct m run < m ↔ ∃ e < m, e ∉ run.history.flatten := by
  simpa [distinct, common] using
    List.length_filter_lt_length_iff_exists (l := List.range m) (p := (· ∈ run.history.flatten))

/-- While an example is unsent, the learner offers the first unsent singleton. -/
theorem offers_singleton {history : History} (unsent : ∃ e < m, e ∉ history.flatten) :
    ∃ e, ∀ last, firstBest (singletons m last) history = some [e] := by
  generalize same : history.flatten = S at unsent
  obtain ⟨e, found⟩ := Option.isSome_iff_exists.1 <|
    (List.find?_isSome (xs := List.range m) (p := (· ∉ S))).2 (by simpa using unsent)
  have zero : common [e] S = 0 := by simpa [common] using List.find?_some found
  have mem (last) : [e] ∈ singletons m last :=
    List.mem_append_left _ (List.mem_map_of_mem (f := ([·])) (List.mem_of_find?_eq_some found))
  refine ⟨e, fun last => ?_⟩
  have best (B) : (singletons m last).all (common B S ≤ common · S) = decide (common B S = 0) := by
    have := mem last
    rw [Bool.eq_iff_iff]; simp only [List.all_eq_true, decide_eq_true_eq]; grind
  simp only [firstBest, same, best]
  have : ((fun B => decide (common B S = 0)) ∘ ([·])) = fun e => decide (e ∉ S) := by
    funext e; simp [common]
  rw [singletons, List.find?_append, List.find?_map, this, found]; rfl

theorem alike (last last') (t) (f : Run σ → Rat) (zero : ∀ run, ¬ distinct m run < m → f run = 0) :
    (play teacher (firstBest (singletons m last)) t).mean f =
      (play teacher (firstBest (singletons m last')) t).mean f := by
  induction t generalizing f with
  | zero => rfl
  | succ t ih =>
    have over (learner run) (h : ¬ distinct m run < m) :
        (round teacher learner run).mean f = 0 := by
      unfold round; repeat' split
      · simpa using zero _ h
      · simpa using zero _ (by exact h)
      have (B d) (reply : Reply σ) : f (run.after B d reply) = 0 := zero _ <| by
        cases reply <;> try exact h
        exact fun less => h (Nat.lt_of_le_of_lt (common_mono ..) less)
      rw [mean_map]; simp [this, Law.mean, sum_const]
    rw [play, play, mean_bind, mean_bind, ih _ (over _)]
    congr 1; funext run
    by_cases h : distinct m run < m
    · obtain ⟨e, same⟩ := offers_singleton (m := m) (history := run.history.dropWhile List.isEmpty)
        (by rw [flatten_dropWhile]; exact distinct_lt.1 h)
      simp only [round, same]
    · rw [over _ _ h, over _ _ h]

theorem won_late (t) : (play teacher (firstBest (singletons m [])) t).Always fun run =>
    run.status.errors = some 0 → ¬ distinct m run < m := by
  refine play_invariant _ (by simp [Status.errors]) (by simp [Status.errors])
    (fun run B _ ⟨running, offer⟩ => always_true.imp fun reply _ => ?_) t
  cases reply <;> simp only [Run.after, running, Status.errors, reduceCtorEq, false_implies]
  intro target early
  obtain ⟨e, same⟩ := offers_singleton (m := m) (history := run.history.dropWhile List.isEmpty)
    (by rw [flatten_dropWhile]; exact distinct_lt.1 early)
  rw [same] at offer; cases offer; simp at target

theorem ended_mono (proper : teacher.IsProper) (learner) {P : Run σ → Prop} [DecidablePred P]
    (ended : ∀ run, P run → run.status ≠ .running) {t t'} (later : t ≤ t') :
    (play teacher learner t).probability P ≤ (play teacher learner t').probability P := by
  induction later with
  | refl => exact Rat.le_refl
  | step _ ih =>
    refine Rat.le_trans ih ((proper_play proper _).probability_bind proper.round ?_)
    intro run h; rw [round, if_pos (ended run h)]; exact always_certain h

/-- No teacher can both stop early on the one class and win on the other. -/
theorem early_or_won (proper : teacher.IsProper) (t) :
    (play teacher (firstBest (singletons m [0, 1])) t).probability (distinct m · < m) +
      (play teacher (firstBest (singletons m [])) t).probability
        (·.status.errors = some 0) ≤ 1 := by
  have law := proper_play (learner := firstBest (singletons m [])) proper t
  rw [probability_eq_mean, alike _ [] t _ fun _ h => if_neg h, ← probability_eq_mean,
    ← law.probability_not (P := (distinct m · < m))]
  exact Rat.add_le_add_left.2 (law.probability_mono (won_late t))

theorem outgrows (C : Nat) : 2 * (C + 2) * (C + 9) * (C + 11) ≤ 2 ^ (C + 9) := by
  induction C with
  | zero => decide
  | succ C ih =>
    rw [show C + 1 + 9 = C + 9 + 1 by omega, Nat.pow_succ]
    refine Nat.le_trans ?_ (Nat.mul_le_mul_right 2 ih)
    exact Nat.le.intro (k := 2 * (C * C * C + 19 * (C * C) + 92 * C + 36)) (by clear ih; grind only)

theorem large_enough (C : Nat) : ∃ m ≥ C + 2, C * 2 * clg m * clg (m + (m + 1)) < m := by
  have := outgrows C
  have := Nat.lt_two_pow_self (n := C + 9)
  have first : clg (2 ^ (C + 9)) ≤ C + 9 := clg_le.2 (Nat.le_refl _)
  have second : clg (2 ^ (C + 9) + (2 ^ (C + 9) + 1)) ≤ C + 11 :=
    clg_le.2 (by rw [Nat.pow_add 2 (C + 9) 2]; omega)
  refine ⟨2 ^ (C + 9), by omega, Nat.lt_of_lt_of_le ?_ (outgrows C)⟩
  refine Nat.lt_of_le_of_lt (Nat.mul_le_mul (Nat.mul_le_mul_left _ first) second) ?_
  exact Nat.mul_lt_mul_of_pos_right (Nat.mul_lt_mul_of_pos_right (by omega) (by omega)) (by omega)

theorem forall_singletons {last} {P : Examples → Prop} :
    (∀ B ∈ singletons m last, P B) ↔ (∀ e < m, P [e]) ∧ P last := by
  simp only [singletons, List.forall_mem_append, List.forall_mem_map, List.forall_mem_singleton,
    List.mem_range]

theorem singletons_nodup {last : Examples} (h : last.length ≠ 1) : (singletons m last).Nodup := by
  refine List.nodup_append.2 ⟨List.pairwise_map.2 (List.nodup_range.imp (by simp)), by simp, ?_⟩
  simp; grind

theorem Statement.theorem_4_false.proof : Statement.theorem_4_false := by
  intro C
  obtain ⟨m, big, few⟩ := large_enough C
  refine ⟨m, by omega, fun σ teacher proper => ?_⟩
  have size (last) : (singletons m last).length = m + 1 := by simp [singletons]
  have never (last) : NeverStops (firstBest (singletons m last)) :=
    firstBest_neverStops (by simp [singletons])
  have ended (k) (run : Run σ) (h : run.status.errors = some k) : run.status ≠ .running :=
    fun running => by simp [running, Status.errors] at h
  by_cases wins : ∃ t, 1 / 2 <
      (play teacher (firstBest (singletons m [])) t).probability (·.status.errors = some 0)
  · obtain ⟨t₀, wins⟩ := wins
    refine ⟨singletons m [0, 1], 1, [0, 1], _, forall_singletons.2 (by simp),
      forall_singletons.2 (by simp; omega), singletons_nodup (by simp), size _,
      ⟨⟨[0], by simp [singletons]; omega, rfl⟩, forall_singletons.2 (by simp)⟩,
      forall_singletons.2 (by simp [common]), firstBest_legal _, never _, fun t => ?_⟩
    refine Rat.le_trans (ended_mono proper _ (fun run h => ended 1 run h.1)
      (Nat.le_max_left t t₀)) ?_
    refine Rat.le_trans ((proper_play proper _).probability_mono (Q := (distinct m · < m))
      (always_true.imp fun run _ h => Nat.lt_of_le_of_lt (size _ ▸ h.2) few)) ?_
    have := ended_mono proper (firstBest (singletons m [])) (ended 0) (Nat.le_max_right t t₀)
    have := early_or_won (m := m) proper (max t t₀)
    clear few; grind only
  · refine ⟨singletons m [], 0, List.range m, _, forall_singletons.2 (by simp),
      forall_singletons.2 (by simp), singletons_nodup (by simp), size _,
      ⟨⟨[], by simp [singletons], rfl⟩, by simp⟩,
      forall_singletons.2 (by simp +contextual [common]), firstBest_legal _, never _, fun t => ?_⟩
    exact Rat.le_trans ((proper_play proper _).probability_mono (always_true.imp fun _ _ h => h.1))
      (Rat.not_lt.1 fun h => wins ⟨t, h⟩)

end Teachcert.NonRealizable
