import Teachcert.Conditions

/-! Sums, means over runs, and why a rank makes a gap vanish. -/

namespace Teachcert.Conditions
open Lean.Grind.OrderedRing
  (mul_nonneg mul_pos mul_le_mul_of_nonneg_left mul_le_mul_of_nonneg_right)

variable {α β R P : Type} [Numbers R] {xs : List α} {f g : α → R}

@[simp] theorem sum_nil : sum [] f = 0 := rfl
@[simp] theorem sum_cons (x) : sum (x :: xs) f = sum xs f + f x := rfl
@[simp] theorem greatest_nil : greatest [] f = 0 := rfl
@[simp] theorem greatest_cons (x) : greatest (x :: xs) f = greater (greatest xs f) (f x) := rfl

theorem zero_le_one : (0 : R) ≤ 1 := Std.le_of_lt Lean.Grind.OrderedRing.zero_lt_one

theorem oneIf_bounds (event) : (0 : R) ≤ oneIf event ∧ (oneIf event : R) ≤ 1 := by
  have := zero_le_one (R := R); unfold oneIf; grind

theorem sum_map (h : β → α) (ys : List β) : sum (ys.map h) f = sum ys fun y => f (h y) := by
  induction ys <;> simp [*]

theorem sum_le (h : ∀ x ∈ xs, f x ≤ g x) : sum xs f ≤ sum xs g := by
  induction xs <;> simp at * <;> grind

theorem le_sum (h : ∀ x ∈ xs, 0 ≤ f x) : 0 ≤ sum xs f ∧ ∀ x ∈ xs, f x ≤ sum xs f := by
  induction xs <;> simp at * <;> grind

theorem le_greatest (xs) (f : α → R) : 0 ≤ greatest xs f ∧ ∀ x ∈ xs, f x ≤ greatest xs f := by
  induction xs <;> simp [greater] at * <;> grind

theorem greatest_attained (some : xs ≠ []) (h : ∀ x ∈ xs, 0 ≤ f x) :
    ∃ x ∈ xs, greatest xs f ≤ f x := by
  induction xs with
  | nil => exact absurd rfl some
  | cons x xs ih => by_cases xs = [] <;> simp_all [greater] <;> grind

/-- The mean over one answer's branches. -/
def average (answer : Answer R P) (f : Branch R P → R) : R := sum answer fun b => b.chance * f b

section
variable {answer : Answer R P} {f g : Branch R P → R}

theorem average_linear (c : R) :
    (average answer fun b => f b + c * g b) = average answer f + c * average answer g := by
  unfold average; induction answer <;> simp [*] <;> grind

theorem average_const (proper : answer.IsProper) (c : R) : (average answer fun _ => c) = c := by
  have : (average answer fun _ => c) = sum answer (·.chance) * c := by
    clear proper; unfold average; induction answer <;> simp [*] <;> grind
  rw [this, proper.1]; grind

theorem average_shift (proper : answer.IsProper) (c : R) :
    (average answer fun b => c + f b) = c + average answer f := by
  have := average_linear (answer := answer) (f := fun _ => c) (g := f) 1
  simpa only [Lean.Grind.Semiring.one_mul, average_const proper] using this

theorem average_sub :
    (average answer fun b => f b - g b) = average answer f - average answer g := by
  unfold average; induction answer <;> simp [*] <;> grind

theorem average_le (proper : answer.IsProper) (h : ∀ b ∈ answer, f b ≤ g b) :
    average answer f ≤ average answer g :=
  sum_le fun b mem => mul_le_mul_of_nonneg_left (h b mem) (Std.le_of_lt (proper.2 b mem).1)

/-- A branch of chance at least δ that falls short of x by a gap pulls the mean down by δ·gap. -/
theorem average_gap (proper : answer.IsProper) {x δ gap : R} {b} (le : ∀ b ∈ answer, f b ≤ x)
    (mem : b ∈ answer) (likely : δ ≤ b.chance) (positive : 0 ≤ gap) (short : f b ≤ x - gap) :
    average answer f ≤ x - gap * δ := by
  have chance (b) (h : b ∈ answer) := Std.le_of_lt (proper.2 b h).1
  have term : b.chance * (x - f b) ≤ average answer fun b => x - f b :=
    (le_sum (f := fun b : Branch R P => b.chance * (x - f b)) fun b h =>
      mul_nonneg (chance b h) (by have := le b h; grind only)).2 b mem
  rw [average_sub, average_const proper] at term
  have := mul_le_mul_of_nonneg_left likely positive
  have := mul_le_mul_of_nonneg_left (show gap ≤ x - f b by grind only) (chance b mem)
  clear le chance proper; grind only

end

theorem stop_proper : (stop : Answer R P).IsProper := by
  have := Lean.Grind.OrderedRing.zero_lt_one (R := R)
  simp [stop, Answer.IsProper]; grind

variable {G : Game R P} {learner : Learner R P} {cap : Option Nat} {run : Run R P}

omit [Numbers R] in
theorem position_of_current {p} (h : G.current run = some p) : G.position run = some p :=
  (Option.filter_eq_some_iff.1 h).1

/-- Each answer that the learner gives is a law. -/
def Game.Fair (G : Game R P) (learner : Learner R P) : Prop :=
  ∀ run, (G.current run).isSome → (learner run).IsProper

theorem Game.Legal.fair (legal : G.Legal cap learner) (proper : G.IsProper) : G.Fair learner := by
  intro run going
  obtain ⟨p, current⟩ := Option.isSome_iff_exists.1 going
  rcases List.mem_cons.1 (legal run p (position_of_current current)) with stops | mem
  · exact stops ▸ stop_proper
  · exact proper.2 p _ (List.mem_filter.1 mem).1

theorem mean_succ (f n) : G.mean learner f (n + 1) run = if (G.current run).isSome
    then average (learner run) fun b => G.mean learner f n (b :: run) else f run := rfl

theorem mean_over (over : ¬ (G.current run).isSome) (f n) : G.mean learner f n run = f run := by
  cases n with
  | zero => rfl
  | succ n => exact if_neg over

theorem mean_linear (f g : Run R P → R) (c n) : G.mean learner (fun run => f run + c * g run) n run
    = G.mean learner f n run + c * G.mean learner g n run := by
  induction n generalizing run with
  | zero => rfl
  | succ n ih => simp only [mean_succ, ih, average_linear]; split <;> rfl

namespace Game.Fair
variable (fair : G.Fair learner) {f Φ : Run R P → R} {I : Run R P → Prop}
include fair

/-- A mean stays below a potential that does not grow on average. -/
theorem mean_le (le : ∀ run, I run → f run ≤ Φ run)
    (step : ∀ run, I run → (G.current run).isSome →
      (∀ b ∈ learner run, I (b :: run)) ∧ (average (learner run) fun b => Φ (b :: run)) ≤ Φ run)
    (n) (h : I run) : G.mean learner f n run ≤ Φ run := by
  induction n generalizing run with
  | zero => exact le run h
  | succ n ih =>
    rw [mean_succ]; split
    next going =>
      have ⟨later, falls⟩ := step run h going
      exact Std.le_trans (average_le (fair run going) fun b mem => ih (later b mem)) falls
    next => exact le run h

theorem mean_le_const {c} (le : ∀ run, G.Possible learner run → f run ≤ c) (n)
    (h : G.Possible learner run) : G.mean learner f n run ≤ c :=
  fair.mean_le (Φ := fun _ => c) le
    (fun run h going => ⟨fun _ => h.step going, Std.le_of_eq (average_const (fair run going) c)⟩)
    n h

theorem mean_const {c} (same : ∀ run, G.Possible learner run → f run = c) (n)
    (h : G.Possible learner run) : G.mean learner f n run = c := by
  induction n generalizing run with
  | zero => exact same run h
  | succ n ih =>
    rw [mean_succ]; split
    next going =>
      refine Eq.trans (Std.le_antisymm ?_ ?_) (average_const (fair run going) c) <;>
        exact average_le (fair run going) fun b mem => by
          rw [ih (h.step going mem)]; exact Std.le_refl _
    next => exact same run h

theorem le_mean (grows : ∀ run b, 0 ≤ b.amount → f run ≤ f (b :: run)) (n run) :
    f run ≤ G.mean learner f n run := by
  induction n generalizing run with
  | zero => exact Std.le_refl _
  | succ n ih =>
    rw [mean_succ]; split
    next going =>
      rw [← average_const (fair run going) (f run)]
      exact average_le (fair run going) fun b mem =>
        Std.le_trans (grows run b ((fair run going).2 b mem).2.2.2) (ih _)
    next => exact Std.le_refl _

theorem amounts (h : G.Possible learner run) : ∀ b ∈ run, 0 ≤ b.amount := by
  induction h with
  | start => simp
  | step _ going mem ih => exact List.forall_mem_cons.2 ⟨((fair _ going).2 _ mem).2.2.2, ih⟩

end Game.Fair

theorem pow_bounds {δ : R} (positive : 0 < δ) (small : δ ≤ 1) (k : Nat) :
    0 < δ ^ k ∧ δ ^ k ≤ 1 := by
  induction k with
  | zero => have := Lean.Grind.OrderedRing.zero_lt_one (R := R); grind
  | succ k ih =>
    have := mul_pos ih.1 positive
    have := mul_le_mul_of_nonneg_right ih.2 (Std.le_of_lt positive)
    rw [Lean.Grind.Semiring.pow_succ]; grind only

/-- On the runs in I, the gap after n steps is at most 0 unless the run is `open`. If it is, the gap
is at most its own mean, and a branch of chance δ or more closes the run or lowers its rank. -/
structure Shrinks (learner : Learner R P) (I isOpen : Run R P → Prop) (rank : Run R P → Nat)
    (δ : R) (gap : Nat → Run R P → R) : Prop where
  closed : ∀ run, I run → ¬ isOpen run → ∀ n, gap n run ≤ 0
  step : ∀ run, I run → isOpen run → (learner run).IsProper ∧ (∀ b ∈ learner run, I (b :: run)) ∧
    (∀ n, gap (n + 1) run ≤ average (learner run) fun b => gap n (b :: run)) ∧
    ∃ b ∈ learner run, δ ≤ b.chance ∧ (isOpen (b :: run) → rank (b :: run) < rank run)

variable {I isOpen : Run R P → Prop} {rank : Run R P → Nat} {δ : R} {gap : Nat → Run R P → R}

theorem Shrinks.falls (h : Shrinks learner I isOpen rank δ gap) (positive : 0 < δ) (small : δ ≤ 1)
    {n x} (hx : 0 ≤ x) (before : ∀ run, I run → gap n run ≤ x) (k) : ∀ run, I run →
    gap (n + k) run ≤ x ∧ ((isOpen run → rank run < k) → gap (n + k) run ≤ x - x * δ ^ k) := by
  have shut (k run) (inside : I run) (no : ¬ isOpen run) :
      gap (n + k) run ≤ x ∧ gap (n + k) run ≤ x - x * δ ^ k := by
    have := h.closed run inside no (n + k)
    have := mul_le_mul_of_nonneg_left (pow_bounds positive small k).2 hx
    clear before; grind only
  induction k with
  | zero =>
    exact fun run inside => ⟨before run inside,
      fun no => (shut 0 run inside fun o => nomatch no o).2⟩
  | succ k ih =>
    intro run inside
    by_cases o : isOpen run
    case neg => exact (shut _ run inside o).imp id fun le _ => le
    obtain ⟨proper, later, mean, b, mem, likely, nearer⟩ := h.step run inside o
    have le (b) (mem : b ∈ learner run) := (ih _ (later b mem)).1
    refine ⟨Std.le_trans (mean _) (average_const proper x ▸ average_le proper le), fun low => ?_⟩
    rw [Lean.Grind.Semiring.pow_succ, ← Lean.Grind.Semiring.mul_assoc]
    exact Std.le_trans (mean _) <| average_gap proper le mem likely
      (mul_nonneg hx (Std.le_of_lt (pow_bounds positive small k).1))
      ((ih _ (later b mem)).2 fun o' => by have := nearer o'; have := low o; omega)

/-- The number of steps depends only on the least chance, the ranks and the first gap. -/
theorem gap_vanishes (positive : 0 < δ) (small : δ ≤ 1) (r : Nat) (M : R) {ε : R} (hε : 0 < ε) :
    ∃ n, ∀ (learner : Learner R P) I isOpen rank gap, Shrinks learner I isOpen rank δ gap →
      (∀ run, I run → gap 0 run ≤ M ∧ (isOpen run → rank run < r)) →
      ∀ run, I run → gap n run ≤ ε := by
  have power := (pow_bounds positive small r).1
  have step := mul_pos hε power
  obtain ⟨j, enough⟩ := Numbers.archimedean M _ step
  refine ⟨j * r, fun learner I isOpen rank gap h first => ?_⟩
  -- Every r steps take off at least ε·δ^r, until ε is reached.
  suffices ∀ x, ε ≤ x → M ≤ x + Nat.repeat (· + ε * δ ^ r) j 0 →
      ∀ run, I run → gap (j * r) run ≤ x from
    this ε (Std.le_refl _) (by clear this first; grind only)
  clear enough
  induction j with
  | zero =>
    intro x _ big run inside
    have := (first run inside).1
    simp only [Nat.repeat, Nat.zero_mul] at big ⊢; clear first; grind only
  | succ j ih =>
    intro x hx big run inside
    simp only [Nat.repeat] at big
    have before := ih (x + ε * δ ^ r) (by clear ih first; grind only)
      (by clear ih first; grind only)
    have := (h.falls positive small (by clear ih first before; grind only) before r run inside).2
      (first run inside).2
    have := mul_le_mul_of_nonneg_right (show ε ≤ x + ε * δ ^ r by clear ih first before; grind only)
      (Std.le_of_lt power)
    rw [Nat.succ_mul]; clear ih first before; grind only

end Teachcert.Conditions
