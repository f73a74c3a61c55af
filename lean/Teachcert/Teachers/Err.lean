import Teachcert.Teachers.Agno

/-! Theorem 3. -/

namespace Teachcert.Teachers

variable {m i : Nat} {H : List Examples} {B S : Examples}

theorem proper_err : (err m).IsProper := fun _ _ => (proper_agno _ _).map _

theorem bucket_few (B : Examples) : B.length ≤ 2 ^ 2 ^ bucketOf B.length :=
  Nat.le_of_succ_le (le_phaseReaching _)

theorem mem_buckets {errors : Nat} (few : errors ≤ m) : bucketOf errors ∈ buckets m :=
  List.mem_range.2 (Nat.lt_succ_of_le (phaseReaching_mono (Nat.succ_le_succ few)))

theorem mem_bucket (mem : B ∈ H) (ne : B ≠ []) : B ∈ bucket H (bucketOf B.length) := by
  simp [bucket, mem, ne]

/-- A sum over the buckets when one of them gains c. -/
theorem sum_buckets (mem : i ∈ buckets m) (f : Nat → Nat) (c : Nat) :
    (sum (buckets m) fun k => f k + if k = i then c else 0) = sum (buckets m) f + c := by
  rw [nsum_add, nsum_single (A := buckets m) List.nodup_range, if_pos mem]

theorem Statement.err_counts.proof : Statement.err_counts := by
  intro H T learner m t isClass few teaches consistent
  refine (phased_invariant consistent (fun s => errRestarts m fun i => (s i).1)
    (fun s history total => ∃ spent sent : Nat → Nat,
      total = sum (buckets m) spent ∧ history.flatten.length = sum (buckets m) sent ∧
      ∀ i, Ledger (2 ^ 2 ^ i) (firstGuess m i) (T i) (s i) (spent i) (sent i))
    ⟨fun _ => 0, fun _ => 0, by simp [nsum_const], by simp [nsum_const], fun _ => ledger_start⟩
    (by simp [err, bucketTeacher]) ?step t).imp
    fun run ⟨right, safe, ends, spent, sent, doublings, examples, ledgers⟩ => ⟨right, safe, ends,
      doublings ▸ nsum_le fun i _ => (ledgers i).bounds.1,
      Nat.le_trans (Nat.le_of_eq examples) (nsum_le fun i _ => (ledgers i).bounds.2)⟩
  intro s history total B ⟨spent, sent, doublings, examples, ledgers⟩ mem _
  have listed := mem_buckets (few B mem)
  have meets ne := teaches _ listed B (mem_bucket mem ne) ne
  simp only [err, bucketTeacher, agno_doublings]
  generalize bucketOf B.length = i at *
  refine always_map (agno_always (ledgers i) (isClass B mem) meets id
    fun X next sub phase new => ⟨sub, ?_, _, _,
      (doublings ▸ sum_buckets listed spent _).symm,
      Eq.trans ?_ (sum_buckets listed sent X.length).symm, fun k => ?_⟩)
  · simp only [errRestarts]
    rw [← sum_buckets listed]
    refine nsum_le fun k _ => ?_
    have := (ledgers i).started
    by_cases same : k = i <;> simp only [same, if_true, if_false] <;> omega
  · simp [-List.length_flatten, examples, Nat.add_comm]
  · by_cases same : k = i
    · simpa [same, Nat.add_comm (sent i)] using new
    · simpa [same] using ledgers k

/-- Examples that another bucket sends only help. -/
theorem phaseRisk_shrinks {ω j : Nat} {s : Nat × Weights} (hω : 0 < ω) (X : Examples) :
    phaseRisk H ω j s (X ++ S) ≤ phaseRisk H ω j s S := by
  unfold phaseRisk
  repeat' split
  · exact Rat.le_refl
  · exact alive_append ▸ potential_shrinks (q_nonneg hω _) X
  · exact Rat.le_refl

theorem Statement.err_phases.proof : Statement.err_phases := by
  intro H learner m N t isClass consistent large
  have hω (i : Nat) := Nat.two_pow_pos (2 ^ i)
  have positive := play_invariant (teacher := err m) (learner := learner)
    (fun run => ∀ i, Positive (run.state i).2) (fun _ => positive_one) (fun _ h _ => h)
    fun run B pos _ => by
      simp only [err, bucketTeacher]
      exact (agno_positive (pos _)).map fun
        | .accept, _ | .fail, _ => pos
        | .send .., h => fun i => by
          simp only [Run.after]; split
          · exact h _ _ rfl
          · exact pos i
  refine Rat.le_trans (play_potential proper_err positive
    (fun run => sum (buckets m) fun i =>
      phaseRisk (bucket H i) (2 ^ 2 ^ i) (phaseReaching (N i)) (run.state i) run.history.flatten)
    _ (fun run => ?_) (fun _ _ => Rat.le_refl) (fun run B pos offer => ?_) t)
    (sum_le fun i _ => phaseRisk_start (hω i) (large i))
  · refine Rat.le_trans ?_ (sum_le fun i _ => phaseRisk_covers (hω i))
    split
    · rename_i passed
      obtain ⟨i, mem, late⟩ := passed
      exact Rat.le_trans (by simp [late]) (le_sum (fun _ _ => by split <;> decide) mem)
    · exact sum_nonneg fun _ _ => by split <;> decide
  rw [mean_sum]
  refine sum_le fun i _ => ?_
  simp only [err, bucketTeacher, mean_map]
  by_cases same : i = bucketOf B.length
  · subst same
    refine agno_mean (H := bucket H _) (hω _) (fun B mem => isClass B (List.mem_filter.1 mem).1)
      (pos _) (bucket_few B) (fun ne => ?_) Rat.le_refl (by simp [Run.after])
    have ⟨mem, isAlive⟩ := consistent.offer offer
    exact List.mem_filter.2 ⟨List.mem_filter.2 ⟨mem_bucket mem ne, by simpa using ne⟩,
      (List.mem_filter.1 (isAlive ne)).2⟩
  · exact (proper_agno _ _).mean_le_const <| always_true.imp fun
      | .accept, _ | .fail, _ => Rat.le_refl
      | .send X _, _ => by simpa [Run.after, same] using phaseRisk_shrinks (hω i) X

theorem inv_antitone {x y : Nat} (pos : 0 < x) (le : x ≤ y) : 1 / (y : Rat) ≤ 1 / x := by
  have := Rat.mul_le_mul_of_nonneg_right (div_le_one le (by omega)) (inv_nonneg x)
  have := cast_ne_zero pos
  rwa [show (x / y * (x : Rat)⁻¹ : Rat) = 1 / y by grind] at *

/-- 1/1² + … + 1/d² ≤ 2 − 1/d, divided by 10. -/
theorem guesses_small (ℓ : Nat) :
    (sum (List.range (ℓ + 1)) fun i => 1 / ((10 * (ℓ - i + 1) ^ 2 : Nat) : Rat)) ≤
      1 / 5 - 1 / (10 * (ℓ + 1) : Nat) := by
  induction ℓ with
  | zero => decide +kernel
  | succ ℓ ih =>
    rw [List.range_succ_eq_map, sum_cons, sum_map]
    simp only [Nat.succ_eq_add_one, Nat.add_sub_add_right, Nat.sub_zero]
    have term := inv_antitone (x := 10 * ((ℓ + 1) * (ℓ + 1 + 1))) (y := 10 * (ℓ + 1 + 1) ^ 2)
      (by simp) (by clear ih; grind)
    refine Rat.le_trans (Rat.add_le_add_left.2 ih) (Rat.le_trans (Rat.add_le_add_right.2 term) ?_)
    clear ih term
    have := cast_ne_zero (n := ℓ + 1) (by omega)
    have := cast_ne_zero (n := ℓ + 1 + 1) (by omega)
    have telescopes : 1 / ((10 * ((ℓ + 1) * (ℓ + 1 + 1)) : Nat) : Rat) =
        1 / (10 * (ℓ + 1) : Nat) - 1 / (10 * (ℓ + 1 + 1) : Nat) := by
      simp only [Rat.natCast_mul, Rat.natCast_add] at *; grind
    rw [telescopes]
    generalize 1 / ((10 * (ℓ + 1) : Nat) : Rat) = x, 1 / ((10 * (ℓ + 1 + 1) : Nat) : Rat) = y
    grind

theorem ErrBounds.mono {σ : Type} {T : Nat → Examples} {phase j : Nat → Nat} {run : Run σ}
    (h : ErrBounds m T phase run) (le : ∀ i ∈ buckets m, phase i ≤ j i) : ErrBounds m T j run :=
  ⟨Nat.le_trans h.1 <| nsum_le fun i mem => Nat.mul_le_mul_right _ (by have := le i mem; omega),
    Nat.le_trans h.2 <| nsum_le fun i mem => Nat.mul_le_mul_right _ <| Nat.mul_le_mul_left 4 <|
      Nat.sub_le_sub_right (Nat.pow_le_pow_right (by decide) (Nat.succ_le_succ (le i mem))) _⟩

theorem Statement.err_accepts.proof : Statement.err_accepts := by
  intro H T learner m t isClass few teaches consistent answers j late
  have counts := Statement.err_counts.proof H T learner m t isClass few teaches consistent
  have won := phased_won (teacher := err m) answers
    (restarts := fun s => errRestarts m fun i => (s i).1) counts
  rw [show (4 / 5 : Rat) = 1 - 1 / 5 by decide +kernel]
  refine (proper_play proper_err t).probability_ge ?_ <| Rat.le_trans
    (Statement.err_phases.proof H learner m _ t isClass consistent fun _ => Nat.le_refl _) ?_
  · refine (counts.and won).imp fun run ⟨⟨_, _, _, bounds⟩, won⟩ early => ?_
    have le (i) (mem : i ∈ buckets m) : (run.state i).1 ≤ j i :=
      Nat.not_lt.1 fun lt => early ⟨i, mem, lt⟩
    have : errRestarts m (fun i => (run.state i).1) ≤ errRestarts m j :=
      nsum_le fun i mem => Nat.sub_le_sub_right (le i mem) _
    exact ⟨won (by omega), le, bounds.mono le⟩
  refine Rat.le_trans (sum_le fun i _ => inv_antitone (by simp [firstGuess, Nat.pow_pos])
    (Nat.le_max_right ..)) (Rat.le_trans (guesses_small (bucketOf m)) ?_)
  have := div_nonneg 1 (10 * (bucketOf m + 1))
  grind

end Teachcert.Teachers
