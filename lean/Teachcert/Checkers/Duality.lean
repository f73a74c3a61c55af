import Teachcert.Checkers.Accepts

/-! A tree proves its lemma. Here a set is a predicate `s`, which holds only below m. -/

namespace Teachcert.Optimum

/-- The sum of f over the members of s below m. -/
def sumOver (s : Nat → Bool) (f : Nat → Int) : Nat → Int
  | 0 => 0
  | m + 1 => sumOver s f m + if s m then f m else 0

theorem sumOver_change (s : Nat → Bool) {f g : Nat → Int} (e m : Nat)
    (same : ∀ x, x ≠ e → g x = f x) :
    sumOver s g m = sumOver s f m + if e < m ∧ s e then g e - f e else 0 := by
  induction m with
  | zero => simp [sumOver]
  | succ m ih => have := same m; simp only [sumOver]; grind

def slacks (s : Nat → Bool) (slack : Array Int) : Int := sumOver s (slack[·]?.getD 0) slack.size

theorem slacks_modify (s : Nat → Bool) (slack : Array Int) (e : Nat) (f : Int → Int) :
    slacks s (slack.modify e f) = slacks s slack +
      if e < slack.size ∧ s e then f (slack.getD e 0) - slack.getD e 0 else 0 := by
  simp only [slacks, Array.size_modify, Array.getD_eq_getD_getElem?, Array.getElem?_modify]
  rw [sumOver_change s (f := (slack[·]?.getD 0)) e] <;> grind

theorem slacks_zero (s : Nat → Bool) (m : Nat) : slacks s (Array.replicate m 0) = 0 := by
  have zero (n : Nat) : sumOver s ((Array.replicate m (0 : Int))[·]?.getD 0) n = 0 := by
    induction n <;> grind [sumOver]
  exact zero _

theorem least_le_slacks (s : Nat → Bool) (i : Inequality) :
    i.least ≤ i.bound + slacks s i.slack :=
  Array.foldl_induction (motive := fun n sum => sum ≤ i.bound + sumOver s (i.slack[·]?.getD 0) n)
    (by simp [sumOver]) (by intro n sum ih; simp only [sumOver]; grind)

variable {s : Nat → Bool} {m : Nat}

theorem slacks_addTo (below : ∀ e, s e → e < m) (examples : List Nat) (w : Int) (slack : Array Int)
    (size : slack.size = m) :
    (addTo slack examples w).size = m ∧
      slacks s (addTo slack examples w) = slacks s slack + w * examples.countP s := by
  induction examples generalizing slack with
  | nil => simp [addTo, size]
  | cons e rest ih =>
    have := ih (slack.modify e (· + w)) (by simpa)
    have := slacks_modify s slack e (· + w)
    have := below e
    simp only [addTo, List.foldl_cons, List.countP_cons] at *
    grind

def Inequality.Holds (i : Inequality) (s : Nat → Bool) (m : Nat) (total : Int) : Prop :=
  i.slack.size = m ∧ i.bound + slacks s i.slack ≤ total

theorem Inequality.Holds.add {i : Inequality} {total demand : Int} {examples : List Nat}
    (h : i.Holds s m total) (below : ∀ e, s e → e < m) (met : demand ≤ examples.countP s)
    (w : Nat) : (i.add examples demand w).Holds s m total := by
  have := slacks_addTo below examples (-w) i.slack h.1
  have := Int.mul_le_mul_of_nonneg_left met (Int.natCast_nonneg w)
  simp only [Holds, Inequality.add] at *
  grind

theorem Inequality.Holds.avoid {i : Inequality} {total : Int} {group : List Nat}
    (h : i.Holds s m total) (avoided : ∀ e ∈ group, ¬ s e) : (i.avoid group).Holds s m total := by
  refine List.foldlRecOn (motive := fun slack => Holds ⟨slack, i.bound⟩ s m total) group _ h ?_
  intro slack h e he
  simpa [Holds, slacks_modify, avoided e he] using h

def Known.Holds (known : Known) (s : Nat → Bool) : Prop :=
  (∀ row ∈ known.rows, row.demand ≤ row.examples.countP s) ∧
    ∀ l ∈ known.lemmas, l.2 ≤ l.1.countP s

theorem Known.Holds.row {known : Known} (h : known.Holds s) {number examples demand}
    (found : known.row? number = some (examples, demand)) : demand ≤ examples.countP s := by
  cases number with
  | ofNat i =>
    simp only [row?, Option.map_eq_some_iff, Prod.mk.injEq] at found
    obtain ⟨row, found, rfl, rfl⟩ := found
    exact Int.ofNat_le.2 (h.1 row (Array.mem_of_getElem? found))
  | negSucc i => exact h.2 _ (Array.mem_of_getElem? found)

theorem addRows_holds {known : Known} {total : Int} (below : ∀ e, s e → e < m)
    (rows : known.Holds s) {weights} {i j : Inequality} (h : i.Holds s m total)
    (added : addRows known weights i = some j) : j.Holds s m total := by
  fun_induction addRows known weights i with
  | case1 => simp_all
  | case2 _ w _ _ _ _ found ih => exact ih (h.add below (rows.row found) w) added
  | case3 => simp at added

def Path.Follows (p : Path) (s : Nat → Bool) : Prop :=
  (∀ group ∈ p.meets, ∃ e ∈ group, s e) ∧ ∀ group ∈ p.avoids, ∀ e ∈ group, ¬ s e

theorem leaf_sound {known : Known} {among atLeast path scale weights} (below : ∀ e, s e → e < m)
    (rows : known.Holds s) (follows : Path.Follows path s)
    (ok : leafHolds m known among atLeast path scale weights) : atLeast ≤ among.countP s := by
  simp only [leafHolds, Option.any_eq_true, decide_eq_true_eq] at ok
  obtain ⟨i, added, strong⟩ := ok
  let Good (i : Inequality) := i.Holds s m (scale * among.countP s)
  have start := slacks_addTo below among scale (Array.replicate m 0) (by simp)
  have h : Good i := addRows_holds below rows ⟨start.1, by simp [start.2, slacks_zero]⟩ added
  have h := List.foldlRecOn (motive := Good) path.meets .meet h fun i h group mem =>
    h.add below (by have := List.countP_pos_iff.2 (follows.1 group mem); omega) _
  have h := List.foldlRecOn (motive := Good) path.avoids .avoid h fun i h group mem =>
    h.avoid (follows.2 group mem)
  have := Int.lt_of_lt_of_le strong (Int.le_trans (least_le_slacks s _) h.2)
  have := Int.lt_of_mul_lt_mul_left this (Int.natCast_nonneg scale)
  omega

/-- Every set that follows an open path reaches a leaf. -/
theorem closes_sound {leaf nodes paths} (ok : closes leaf nodes paths)
    (start : ∃ p ∈ paths, Path.Follows p s) :
    ∃ p scale weights, Path.Follows p s ∧ leaf p scale weights := by
  fun_induction closes leaf nodes paths with
  | case1 => simp_all
  | case2 => simp at ok
  | case3 group nodes p paths ih =>
    refine ih ok ?_
    simp only [List.mem_cons, exists_eq_or_imp] at start ⊢
    rcases start with ⟨meets, avoids⟩ | later
    · by_cases met : ∃ e ∈ group, s e
      · exact .inl ⟨List.forall_mem_cons.2 ⟨met, meets⟩, avoids⟩
      · exact .inr (.inl ⟨meets, List.forall_mem_cons.2 ⟨by grind, avoids⟩⟩)
    · exact .inr (.inr later)
  | case4 scale weights nodes p paths ih =>
    simp only [List.mem_cons, exists_eq_or_imp, Bool.and_eq_true] at start ok
    exact start.elim (fun h => ⟨p, scale, weights, h, ok.1⟩) (ih ok.2)

end Teachcert.Optimum
