import Teachcert.Teachers.Sums

/-! Means, and the two inductions over rounds: an invariant, and a potential. -/

namespace Teachcert.Teachers

variable {α β σ : Type} {law : Law α} {P Q : α → Prop}

theorem probability_eq_mean [DecidablePred P] :
    law.probability P = law.mean fun a => if P a then 1 else 0 :=
  sum_congr (by grind)

@[simp] theorem mean_certain (a : α) (f : α → Rat) : (certain a).mean f = f a := by
  simp [Law.mean, certain, Rat.add_zero]

@[simp] theorem mean_bind (next : α → Law β) (f : β → Rat) :
    (law.bind next).mean f = law.mean fun a => (next a).mean f := by
  obtain ⟨xs⟩ := law
  simp only [Law.mean, Law.bind]
  induction xs <;> simp [*, sum_append, sum_map, Rat.mul_assoc, sum_mul]

@[simp] theorem mean_map (g : α → β) (f : β → Rat) :
    (law.map g).mean f = law.mean fun a => f (g a) := by simp [Law.map]

@[simp] theorem mean_collect [DecidableEq α] (f : α → Rat) : law.collect.mean f = law.mean f := by
  have add (x : Rat × α) (ys) : (sum (Law.collect.add x ys) fun x => x.1 * f x.2) =
      x.1 * f x.2 + sum ys fun x => x.1 * f x.2 := by
    fun_induction Law.collect.add <;> simp [*] <;> grind
  obtain ⟨xs⟩ := law
  simp only [Law.mean, Law.collect]
  induction xs <;> simp [*]

theorem mean_add (f g : α → Rat) : (law.mean fun a => f a + g a) = law.mean f + law.mean g := by
  simp [Law.mean, Rat.mul_add, sum_add]

theorem mean_mul (c : Rat) (f : α → Rat) : (law.mean fun a => c * f a) = c * law.mean f := by
  simp only [Law.mean, ← sum_mul]; exact sum_congr (by grind)

theorem mean_sum (xs : List β) (f : β → α → Rat) :
    (law.mean fun a => sum xs (f · a)) = sum xs fun x => law.mean (f x) := by
  induction xs with
  | nil => simp [Law.mean, sum_const]
  | cons x xs ih => simp [mean_add, ih]

/-- Adding up equal outcomes keeps a property that survives addition. -/
theorem forall_collect [DecidableEq α] (R : Rat × α → Prop)
    (closed : ∀ p p' a, R (p, a) → R (p', a) → R (p + p', a)) (h : ∀ x ∈ law.outcomes, R x) :
    ∀ x ∈ law.collect.outcomes, R x := by
  have add (x : Rat × α) (ys) : R x → (∀ y ∈ ys, R y) → ∀ y ∈ Law.collect.add x ys, R y := by
    fun_induction Law.collect.add with
    | case1 => simp +contextual
    | case2 y rest same =>
      simp only [List.forall_mem_cons]
      exact fun hx hy => ⟨closed _ _ _ (same ▸ hx) hy.1, hy.2⟩
    | case3 y rest _ ih =>
      simp only [List.forall_mem_cons]
      exact fun hx hy => ⟨hy.1, ih hx hy.2⟩
  obtain ⟨xs⟩ := law
  induction xs with
  | nil => exact h
  | cons x xs ih => exact add _ _ (h x (by simp)) (ih fun y hy => h y (by simp_all))

theorem forall_bind {next : α → Law β} {R : Rat × β → Prop}
    (h : ∀ x ∈ law.outcomes, ∀ y ∈ (next x.2).outcomes, R (x.1 * y.1, y.2)) :
    ∀ z ∈ (law.bind next).outcomes, R z := by
  simp only [Law.bind, List.mem_flatMap, List.mem_map]
  rintro z ⟨x, hx, y, hy, rfl⟩
  exact h x hx y hy

theorem always_certain {a : α} (h : P a) : (certain a).Always P := by simp [Law.Always, certain, h]

theorem Law.Always.imp (h : law.Always P) (imp : ∀ a, P a → Q a) : law.Always Q :=
  fun x hx p => imp _ (h x hx p)

theorem Law.Always.and (h : law.Always P) (h' : law.Always Q) : law.Always fun a => P a ∧ Q a :=
  fun x hx p => ⟨h x hx p, h' x hx p⟩

theorem Law.Always.bind {next : α → Law β} {R : β → Prop} (h : law.Always P)
    (h' : ∀ a, P a → (next a).Always R) : (law.bind next).Always R :=
  forall_bind fun x hx y hy p => h' _ (h x hx (by grind)) y hy (by grind)

theorem Law.Always.map {g : α → β} {R : β → Prop} (h : law.Always P) (h' : ∀ a, P a → R (g a)) :
    (law.map g).Always R := h.bind fun a p => always_certain (h' a p)

theorem always_map {g : α → β} {R : β → Prop} (h : law.Always fun a => R (g a)) :
    (law.map g).Always R := h.map fun _ => id

theorem Law.Always.collect [DecidableEq α] (h : law.Always P) : law.collect.Always P :=
  forall_collect _ (by grind) h

theorem always_true : law.Always fun _ => True := fun _ _ _ => trivial

theorem proper_iff : law.IsProper ↔ (∀ x ∈ law.outcomes, 0 ≤ x.1) ∧ (law.mean fun _ => 1) = 1 := by
  simp [Law.IsProper, probability_eq_mean]

theorem Law.IsProper.mean_const (h : law.IsProper) (c : Rat) : (law.mean fun _ => c) = c := by
  simpa [(proper_iff.1 h).2] using mean_mul (law := law) c fun _ => 1

theorem Law.IsProper.mean_le (h : law.IsProper) {f g : α → Rat}
    (le : law.Always fun a => f a ≤ g a) :
    law.mean f ≤ law.mean g := by
  refine sum_le fun x hx => ?_
  by_cases zero : x.1 = 0
  · simp [zero]
  · exact Rat.mul_le_mul_of_nonneg_left (le x hx zero) (h.1 x hx)

theorem Law.IsProper.mean_le_const (h : law.IsProper) {f : α → Rat} {c : Rat}
    (le : law.Always fun a => f a ≤ c) : law.mean f ≤ c :=
  h.mean_const c ▸ h.mean_le le

/-- P is likely if it always holds outside an unlikely event Q. -/
theorem Law.IsProper.probability_ge [DecidablePred P] [DecidablePred Q] (h : law.IsProper)
    (outside : law.Always fun a => ¬ Q a → P a) {x : Rat} (rare : law.probability Q ≤ x) :
    1 - x ≤ law.probability P := by
  have := h.mean_le (f := fun _ => 1)
    (g := fun a => (if P a then 1 else 0) + if Q a then 1 else 0) (outside.imp (by grind))
  rw [mean_add, h.mean_const, ← probability_eq_mean, ← probability_eq_mean] at this
  grind

theorem proper_certain (a : α) : (certain a).IsProper :=
  proper_iff.2 ⟨by simp [certain]; decide, by simp⟩

theorem Law.IsProper.bind {next : α → Law β} (h : law.IsProper) (h' : ∀ a, (next a).IsProper) :
    (law.bind next).IsProper :=
  proper_iff.2 ⟨forall_bind fun x hx y hy => Rat.mul_nonneg (h.1 x hx) ((h' _).1 y hy),
    by simp [(h' _).mean_const, h.mean_const]⟩

theorem Law.IsProper.map (h : law.IsProper) (g : α → β) : (law.map g).IsProper :=
  h.bind fun _ => proper_certain _

theorem Law.IsProper.collect [DecidableEq α] (h : law.IsProper) : law.collect.IsProper :=
  proper_iff.2 ⟨forall_collect _ (by grind) h.1, by simp [h.mean_const]⟩

variable {teacher : Teacher σ} {learner : Learner}

def Teacher.IsProper (teacher : Teacher σ) : Prop := ∀ s B, (teacher.respond s B).IsProper

theorem proper_play (h : teacher.IsProper) (t : Nat) : (play teacher learner t).IsProper := by
  induction t with
  | zero => exact proper_certain _
  | succ t ih =>
    refine ih.bind fun run => ?_
    unfold round
    repeat' split
    · exact proper_certain _
    · exact proper_certain _
    · exact (h _ _).map _

/-- The learner's answer B is before the teacher. -/
def Offers (learner : Learner) (run : Run σ) (B : Examples) : Prop :=
  run.status = .running ∧ learner (run.history.dropWhile List.isEmpty) = some B

theorem flatten_dropWhile (history : History) :
    (history.dropWhile List.isEmpty).flatten = history.flatten := by
  induction history with
  | nil => rfl
  | cons X _ ih => cases X <;> simp [ih]

theorem play_invariant (I : Run σ → Prop) (start : I { state := teacher.start })
    (stop : ∀ run, I run → run.status = .running → I { run with status := .learnerStopped })
    (step : ∀ run B, I run → Offers learner run B →
      (teacher.respond run.state B).Always fun reply =>
        I (run.after B (teacher.doublings run.state B) reply)) (t : Nat) :
    (play teacher learner t).Always I := by
  induction t with
  | zero => exact always_certain start
  | succ t ih =>
    refine ih.bind fun run h => ?_
    unfold round
    repeat' split
    · exact always_certain h
    · exact always_certain (stop run h (by grind))
    · exact (step run _ h ⟨by grind, ‹_›⟩).map fun _ => id

/-- A run that is still going has one entry of history for each round. -/
theorem play_length (t : Nat) :
    (play teacher learner t).Always fun run => run.status = .running → run.history.length = t := by
  induction t with
  | zero => exact always_certain (by simp)
  | succ t ih =>
    refine ih.bind fun run h => ?_
    unfold round
    repeat' split
    · exact always_certain (by grind)
    · exact always_certain (by simp)
    · exact always_true.map fun reply _ => by cases reply <;> simp_all [Run.after]

theorem play_answers (answers : NeverStops learner) (t : Nat) :
    (play teacher learner t).Always (·.status ≠ .learnerStopped) := by
  induction t with
  | zero => exact always_certain (by simp)
  | succ t ih =>
    refine ih.bind fun run h => ?_
    unfold round
    repeat' split
    · exact always_certain h
    · exact absurd ‹_› (answers _)
    · exact always_true.map fun reply _ => by cases reply <;> simp_all [Run.after]

/-- Nothing else is left to a run that has ended, if only the target is accepted. -/
theorem won_of_ended {run : Run σ} (right : ∀ B, run.status = .accepted B → B = [])
    (ended : run.status ≠ .running) (safe : run.status ≠ .failed)
    (answered : run.status ≠ .learnerStopped) : run.Won := by
  cases status : run.status <;> simp_all [Run.Won]

/-- The mean of a potential that no round raises on average is at most its first value. -/
theorem play_mean (proper : teacher.IsProper) {I : Run σ → Prop}
    (invariant : ∀ t, (play teacher learner t).Always I) (Φ f : Run σ → Rat)
    (covers : ∀ run, f run ≤ Φ run)
    (stop : ∀ run, run.status = .running → Φ { run with status := .learnerStopped } ≤ Φ run)
    (step : ∀ run B, I run → Offers learner run B → ((teacher.respond run.state B).mean fun reply =>
      Φ (run.after B (teacher.doublings run.state B) reply)) ≤ Φ run) (t : Nat) :
    (play teacher learner t).mean f ≤ Φ { state := teacher.start } := by
  refine Rat.le_trans ((proper_play proper t).mean_le fun x _ _ => covers x.2) ?_
  induction t with
  | zero => simp [play]
  | succ t ih =>
    rw [play, mean_bind]
    refine Rat.le_trans ((proper_play proper t).mean_le ((invariant t).imp fun run h => ?_)) ih
    unfold round
    repeat' split
    · simp
    · simpa using stop run (by grind)
    · simpa using step run _ h ⟨by grind, ‹_›⟩

/-- The same for the probability of an event. -/
theorem play_potential (proper : teacher.IsProper) {I : Run σ → Prop}
    (invariant : ∀ t, (play teacher learner t).Always I) (Φ : Run σ → Rat)
    (event : Run σ → Prop) [DecidablePred event]
    (covers : ∀ run, (if event run then 1 else 0) ≤ Φ run)
    (stop : ∀ run, run.status = .running → Φ { run with status := .learnerStopped } ≤ Φ run)
    (step : ∀ run B, I run → Offers learner run B → ((teacher.respond run.state B).mean fun reply =>
      Φ (run.after B (teacher.doublings run.state B) reply)) ≤ Φ run) (t : Nat) :
    (play teacher learner t).probability event ≤ Φ { state := teacher.start } := by
  rw [probability_eq_mean]
  exact play_mean proper invariant Φ _ covers stop step t

end Teachcert.Teachers
