import Teachcert.Checkers

/-! The four conditions on a game's certificate imply their claims. -/

namespace Teachcert.Game
variable {P : Type} {G : Game P}

theorem mean_mono {answer : List (Branch P)} {f g : Branch P → Rat}
    (positive : ∀ b ∈ answer, 0 < b.chance) (le : ∀ b ∈ answer, f b ≤ g b) :
    mean answer f ≤ mean answer g := by
  induction answer with
  | nil => simp [mean]
  | cons b rest ih =>
    have := Rat.mul_le_mul_of_nonneg_left (le b (by simp)) (Rat.le_of_lt (positive b (by simp)))
    have := ih (by grind) (by grind)
    simp only [mean, List.map_cons, List.sum_cons] at *
    grind

theorem mean_sub (answer : List (Branch P)) (x : Rat) (f : Branch P → Rat) :
    mean answer (fun b => x - f b) = x * (answer.map (·.chance)).sum - mean answer f := by
  induction answer <;> simp only [mean, List.map, List.sum_cons, List.sum_nil] at * <;> grind

theorem mean_ge_term {answer : List (Branch P)} {f : Branch P → Rat}
    (terms : ∀ b ∈ answer, 0 ≤ b.chance * f b) :
    0 ≤ mean answer f ∧ ∀ b ∈ answer, b.chance * f b ≤ mean answer f := by
  induction answer with
  | nil => simp [mean]
  | cons b rest ih =>
    have := terms b (by simp)
    have := ih (by grind)
    simp only [mean, List.map_cons, List.sum_cons, List.forall_mem_cons] at *
    grind

/-- A mean of terms that are at most x falls short of x by each term's share of its own gap. -/
theorem mean_le {p answer} (legal : answer ∈ G.answers p) {f : Branch P → Rat} {x : Rat}
    (le : ∀ b ∈ answer, f b ≤ x) :
    mean answer f ≤ x ∧ ∀ b ∈ answer, mean answer f ≤ x - b.chance * (x - f b) := by
  have := mean_ge_term (answer := answer) (f := fun b => x - f b) fun b mem =>
    Rat.mul_nonneg (Rat.le_of_lt (G.positive p answer legal b mem)) (by have := le b mem; grind)
  rw [mean_sub, G.whole p answer legal] at this
  exact ⟨by grind, fun b mem => by have := this.2 b mem; grind⟩

theorem Statement.value.proof : Statement.value := by
  intro P G listed value closed ok start mem learner steps
  generalize ([] : List (Branch P)) = past
  induction steps generalizing past start with
  | zero => exact (ok start mem).1
  | succ steps ih =>
    have legal := (learner past start).2
    refine Rat.le_trans (mean_mono (G.positive _ _ legal) fun b hb => ?_) ((ok start mem).2 _ legal)
    refine Rat.add_le_add_left.2 ?_
    unfold Branch.after; split
    next q goes => exact ih q (closed start mem _ legal b hb q goes) _
    next => exact Rat.le_refl

theorem Statement.potential.proof : Statement.potential := by
  intro P G listed potential closed ok start mem run
  induction run generalizing start with
  | nil => exact fun _ => (ok start mem).1
  | cons b rest ih =>
    rintro (_ | ⟨legal, hb, later⟩)
    have step := (ok start mem).2 _ legal b hb
    have : (rest.map (·.gain)).sum ≤ b.after potential := by
      unfold Branch.after; split
      next q goes => exact ih q (closed start mem _ legal b hb q goes) (goes ▸ later)
      next ends => generalize b.next = next at *; cases later <;> simp_all
    simp only [List.map_cons, List.sum_cons]; grind

/-- Finitely many positions have a least chance. -/
theorem least_chance (G : Game P) (listed : List P) : ∃ δ : Rat, 0 < δ ∧ δ ≤ 1 ∧
    ∀ p ∈ listed, ∀ answer ∈ G.answers p, ∀ b ∈ answer, δ ≤ b.chance := by
  have (all : List (Branch P)) :
      ∃ δ : Rat, 0 < δ ∧ δ ≤ 1 ∧ ∀ b ∈ all, 0 < b.chance → δ ≤ b.chance := by
    induction all with
    | nil => exact ⟨1, by decide, by decide, by simp⟩
    | cons b rest ih =>
      obtain ⟨δ, _⟩ := ih
      exact ⟨if 0 < b.chance ∧ b.chance < δ then b.chance else δ, by grind⟩
  obtain ⟨δ, positive, small, least⟩ := this (listed.flatMap G.answers).flatten
  exact ⟨δ, positive, small, fun p mem answer legal b hb =>
    least b (List.mem_flatten.2 ⟨answer, List.mem_flatMap.2 ⟨p, mem, legal⟩, hb⟩)
      (G.positive p answer legal b hb)⟩

theorem pow_le_one {δ : Rat} (positive : 0 < δ) (small : δ ≤ 1) (r : Nat) : δ ^ r ≤ 1 := by
  induction r with
  | zero => simp
  | succ r ih =>
    have := Rat.mul_le_mul_of_nonneg_right ih (Rat.le_of_lt positive)
    rw [Rat.pow_succ]; grind

/-- A branch of chance at least δ that falls short of x by a gap pulls the mean down by δ · gap. -/
theorem mean_gap {p answer b} (legal : answer ∈ G.answers p) {f : Branch P → Rat} {x δ gap : Rat}
    (le : ∀ b ∈ answer, f b ≤ x) (mem : b ∈ answer) (likely : δ ≤ b.chance) (positive : 0 ≤ gap)
    (short : f b ≤ x - gap) : mean answer f ≤ x - gap * δ := by
  have := (mean_le legal le).2 b mem
  have := Rat.mul_le_mul_of_nonneg_left likely positive
  have := Rat.mul_le_mul_of_nonneg_left (show gap ≤ x - f b by grind)
    (Rat.le_of_lt (G.positive p answer legal b mem))
  grind

theorem fails_step {b : Branch P} {f : P → Rat} (le : ∀ q, f q ≤ 1) : b.fails + b.after f ≤ 1 := by
  unfold Branch.fails Branch.after; cases b.next <;> grind

theorem fails_le_one (learner steps past p) : G.expected learner (·.fails) steps past p ≤ 1 := by
  induction steps generalizing past p with
  | zero => simp only [expected]; decide
  | succ steps ih => exact (mean_le (learner past p).2 fun b _ => fails_step (ih _)).1

theorem Statement.succeeds.proof : Statement.succeeds := by
  intro P G listed rank ok start mem
  obtain ⟨δ, positive, small, least⟩ := least_chance G listed
  refine ⟨δ ^ (rank start + 1), Rat.pow_pos positive, fun learner steps => ?_⟩
  have low := Nat.lt_add_one (rank start)
  generalize ([] : List (Branch P)) = past, rank start + 1 = r at low ⊢
  induction r generalizing past start steps with
  | zero => omega
  | succ r ih =>
    cases steps with
    | zero => have := pow_le_one positive small (r + 1); simp only [expected]; grind
    | succ steps =>
      have legal := (learner past start).2
      obtain ⟨b, hb, good⟩ := ok start mem _ legal
      rw [Rat.pow_succ]
      refine mean_gap legal (fun b _ => fails_step (fails_le_one _ _ _)) hb
        (least start mem _ legal b hb) (Rat.le_of_lt (Rat.pow_pos positive)) ?_
      rcases good with accepts | ⟨q, hq, goes, lower⟩
      · have := pow_le_one positive small r
        simp only [Branch.fails, Branch.after, accepts]; grind
      · simpa only [Branch.fails, Branch.after, goes, Rat.zero_add] using ih q hq steps _ (by omega)

/-- The chance that the run has not ended. -/
def running (G : Game P) (learner : G.Learner) (steps : Nat) (past : List (Branch P))
    (p : P) : Rat :=
  1 - G.expected learner (·.ends) steps past p

theorem running_succ (learner steps past p) : G.running learner (steps + 1) past p
    = mean (learner past p) fun b => b.after (G.running learner steps (b :: past)) := by
  have := mean_sub (learner past p) 1 fun b =>
    b.ends + b.after (G.expected learner (·.ends) steps (b :: past))
  rw [G.whole p _ (learner past p).2, Rat.mul_one] at this
  rw [running, expected, ← this]
  congr 1; funext b
  simp only [Branch.ends, Branch.after, running]; cases b.next <;> grind

/-- If the run goes on past n steps with chance at most x, then r more steps take off x · δ^r from
any position of rank below r. -/
theorem running_falls {listed : List P} {rank : P → Nat} {δ x : Rat} {learner : G.Learner} {n}
    (closed : G.Closed listed)
    (ok : ∀ p ∈ listed, ∀ answer ∈ G.answers p, ∃ b ∈ answer, ∀ q, b.next = .go q → rank q < rank p)
    (positive : 0 < δ) (small : δ ≤ 1)
    (least : ∀ p ∈ listed, ∀ answer ∈ G.answers p, ∀ b ∈ answer, δ ≤ b.chance) (hx : 0 ≤ x)
    (before : ∀ p ∈ listed, ∀ past, G.running learner n past p ≤ x) (r) :
    ∀ p ∈ listed, ∀ past, G.running learner (n + r) past p ≤ x ∧
      (rank p < r → G.running learner (n + r) past p ≤ x - x * δ ^ r) := by
  induction r with
  | zero => exact fun p mem past => ⟨before p mem past, by omega⟩
  | succ r ih =>
    intro p mem past
    have legal := (learner past p).2
    have le : ∀ b ∈ (learner past p).1, b.after (G.running learner (n + r) (b :: past)) ≤ x := by
      intro b hb; unfold Branch.after; split
      next q goes => exact (ih q (closed p mem _ legal b hb q goes) _).1
      next => exact hx
    rw [← Nat.add_assoc, running_succ, Rat.pow_succ, ← Rat.mul_assoc]
    refine ⟨(mean_le legal le).1, fun low => ?_⟩
    obtain ⟨b, hb, lower⟩ := ok p mem _ legal
    refine mean_gap legal le hb (least p mem _ legal b hb)
      (Rat.mul_nonneg hx (Rat.le_of_lt (Rat.pow_pos positive))) ?_
    unfold Branch.after; split
    next q goes =>
      exact (ih q (closed p mem _ legal b hb q goes) _).2 (by have := lower q goes; omega)
    next => have := Rat.mul_le_mul_of_nonneg_left (pow_le_one positive small r) hx; grind

theorem archimedes {gap : Rat} (positive : 0 < gap) : ∃ k : Nat, 1 ≤ k * gap := by
  refine ⟨(1 / gap).ceil.toNat, ?_⟩
  have : 1 / gap ≤ ((1 / gap).ceil.toNat : Rat) :=
    Rat.le_trans Rat.le_ceil (Rat.intCast_le_intCast.2 (Int.self_le_toNat _))
  have := Rat.mul_le_mul_of_nonneg_right this (Rat.le_of_lt positive)
  rwa [Rat.div_mul_cancel (by grind)] at this

theorem Statement.terminates.proof : Statement.terminates := by
  intro P G listed rank closed ok start mem ε hε
  obtain ⟨δ, positive, small, least⟩ := least_chance G listed
  obtain ⟨r, high⟩ : ∃ r, ∀ p ∈ listed, rank p < r :=
    ⟨_, fun p mem =>
      Nat.lt_succ_of_le (List.le_max?_getD_of_mem (k := 0) (List.mem_map_of_mem mem))⟩
  have hδ : 0 < δ ^ r := Rat.pow_pos positive
  -- Every r steps take off at least ε · δ^r, until ε is reached.
  have falls (k : Nat) (learner) : ∀ p ∈ listed, ∀ past,
      G.running learner (k * r) past p ≤ max ε (1 - k * (ε * δ ^ r)) := by
    induction k with
    | zero => intros; simp only [running, Nat.zero_mul, expected]; grind
    | succ k ih =>
      intro p mem past
      have :=
        (running_falls closed ok positive small least (by grind) ih r p mem past).2 (high p mem)
      have := Rat.mul_le_mul_of_nonneg_right (show ε ≤ max ε (1 - k * (ε * δ ^ r)) by grind)
        (Rat.le_of_lt hδ)
      have := Rat.mul_pos hε hδ
      rw [Nat.succ_mul, Rat.natCast_add]; grind
  obtain ⟨k, enough⟩ := archimedes (Rat.mul_pos hε hδ)
  exact ⟨k * r, fun learner => by have := falls k learner start mem []; grind [running]⟩

end Teachcert.Game
