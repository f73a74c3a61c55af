import Teachcert.Checkers.Leaves

/-! All leaves under a node look alike until it is ruled out, and by then a cover was sent. What
lies under the other child is wasted. -/

namespace Teachcert.Tree
open Optimum

theorem sent_mono (teacher cls) {t n} (later : t ≤ n) :
    (play teacher cls t).2 ⊆ (play teacher cls n).2 := by
  induction later with
  | refl => simp
  | step _ ih => exact List.subset_append_of_subset_left _ ih

theorem offer_opening {opening : Class} {S} (left : ¬ RulesOut S opening) :
    ∃ B ∈ opening, ∀ rest, offer (opening ++ rest) S = B := by
  cases found : opening.find? (hits S · = 0) with
  | none => exact (left fun B mem => by have := List.find?_eq_none.1 found B mem; grind).elim
  | some B => exact ⟨B, List.mem_of_find?_eq_some found, by simp [offer, found]⟩

theorem play_alike (teacher) {opening : Class} (rest) {n}
    (left : ∀ t < n, ¬ RulesOut (play teacher opening t).2 opening) :
    play teacher (opening ++ rest) n = play teacher opening n := by
  induction n with
  | zero => rfl
  | succ n ih =>
    obtain ⟨B, _, same⟩ := offer_opening (left n (by omega))
    have alone := same []
    rw [List.append_nil] at alone
    simp only [play, ih fun t _ => left t (by omega), same, alone]

theorem first_time (p : Nat → Prop) (n) : (∀ t < n, ¬ p t) ∨ ∃ t, p t ∧ ∀ u < t, ¬ p u := by
  induction n with
  | zero => simp
  | succ n ih =>
    rcases ih with never | found
    · by_cases now : p n
      · exact .inr ⟨n, now, never⟩
      · exact .inl (by grind)
    · exact .inr found

/-- One set that rules out the opening is sent, whatever follows the opening. -/
theorem shared (teacher) (opening : Class) : ∃ S, ∀ rest n,
    RulesOut (play teacher (opening ++ rest) n).2 opening →
      RulesOut S opening ∧ S ⊆ (play teacher (opening ++ rest) n).2 := by
  let out t := RulesOut (play teacher opening t).2 opening
  by_cases ever : ∃ t, out t ∧ ∀ u < t, ¬ out u
  · obtain ⟨t, now, before⟩ := ever
    refine ⟨_, fun rest n done => ⟨now, ?_⟩⟩
    rw [← play_alike teacher rest before]
    refine sent_mono _ _ (Nat.le_of_not_lt fun early => before n early ?_)
    rwa [play_alike teacher rest fun u _ => before u (by omega)] at done
  · refine ⟨[], fun rest n done => ?_⟩
    have never := (first_time out (n + 1)).resolve_right ever
    rw [play_alike teacher rest fun u _ => never u (by omega)] at done
    exact (never n (by omega) done).elim

def sent (T : Tree) (teacher : Teacher) (rounds : Nat → Nat) (leaf : Nat) : List Nat :=
  (play teacher (T.leafClass leaf) (rounds leaf)).2

theorem sum_add_le {l : List Nat} {f g : Nat → Nat} {a} (h : ∀ x ∈ l, f x + a ≤ g x) :
    (l.map f).sum + l.length * a ≤ (l.map g).sum := by
  induction l with
  | nil => simp
  | cons x l ih =>
    have ⟨_, later⟩ := List.forall_mem_cons.1 h
    have := ih later
    simp only [List.map_cons, List.sum_cons, List.length_cons, Nat.succ_mul]; omega

theorem below_root (T : Tree) : below (T.depth - 1) 0 = List.range T.leaves := by
  simp [below, leaves, List.range_eq_range']

section
variable {T : Tree} {C : List Nat} {teacher : Teacher} {rounds : Nat → Nat}
  (valid : T.Valid) (least : Smallest T.Covers C) (teaches : T.Teaches teacher rounds)
include valid least teaches

theorem sent_rulesOut {h leaf} (low : h ≤ T.depth) (mem : leaf < T.leaves) :
    RulesOut (T.sent teacher rounds leaf) (T.above h (leaf / 2 ^ h)) := by
  refine Classical.byContradiction fun left => ?_
  obtain ⟨B, hB, offered⟩ := offer_opening left
  obtain ⟨rest, opens⟩ := leafClass_opens low leaf
  have target : B = [] := by rw [← offered rest, ← opens]; exact teaches leaf mem
  simpa [target, hits] using rulesOut_above valid least.1 h leaf B hB

theorem cost_eq {leaf} (mem : leaf < T.leaves) :
    T.cost teacher rounds leaf
      = hits (T.sent teacher rounds leaf) (T.under (T.depth - 1) 0) + 1 := by
  rw [cost, List.range_succ, hits_append, ← sent,
    extra_sent (sent_rulesOut valid least teaches (Nat.zero_le _) mem)]
  simp [under, extra, leaves, List.range_eq_range']

/-- Every leaf under a node is sent a examples under its left child, and b under its right. -/
theorem halves {h i} (low : h + 1 < T.depth) (inside : ∀ leaf ∈ below (h + 1) i, leaf < T.leaves) :
    ∃ a b, C.length ≤ a + b ∧ ∀ leaf ∈ below (h + 1) i,
      a ≤ hits (T.sent teacher rounds leaf) (T.under h (2 * i)) ∧
      b ≤ hits (T.sent teacher rounds leaf) (T.under h (2 * i + 1)) := by
  obtain ⟨S, common⟩ := shared teacher (T.above (h + 1) i)
  have each (leaf) (mem : leaf ∈ below (h + 1) i) :
      RulesOut S (T.above (h + 1) i) ∧ S ⊆ T.sent teacher rounds leaf := by
    obtain ⟨rest, opens⟩ := leafClass_opens (Nat.le_of_lt low) leaf
    have out := sent_rulesOut valid least teaches (Nat.le_of_lt low) (inside leaf mem)
    rw [sent, opens, mem_below.1 mem] at out ⊢
    exact common rest _ out
  refine ⟨_, _, ?_, fun leaf mem => ⟨hits_mono (each leaf mem).2 _, hits_mono (each leaf mem).2 _⟩⟩
  rw [← hits_append, ← under_succ]
  exact cover_under valid least low (each (i * 2 ^ (h + 1)) (by simp [below, Nat.two_pow_pos])).1

theorem at_leaf {leaf} (mem : leaf < T.leaves) :
    C.length ≤ hits (T.sent teacher rounds leaf) (T.under 0 leaf) :=
  cover_under valid least valid.1
    (by simpa using sent_rulesOut valid least teaches (Nat.zero_le _) mem)

theorem worst_under {h i} (low : h < T.depth) (inside : ∀ leaf ∈ below h i, leaf < T.leaves) :
    ∃ leaf ∈ below h i,
      C.length + h * ((C.length + 1) / 2) ≤ hits (T.sent teacher rounds leaf) (T.under h i) := by
  induction h generalizing i with
  | zero => simpa [below] using at_leaf valid least teaches (inside i (by simp [below]))
  | succ h ih =>
    obtain ⟨a, b, cover, each⟩ := halves valid least teaches low inside
    simp only [below_succ, under_succ, hits_append, List.mem_append, Nat.succ_mul h] at *
    by_cases a ≤ b
    · obtain ⟨leaf, mem, _⟩ := ih (by omega) fun leaf mem => inside leaf (.inl mem)
      exact ⟨leaf, .inl mem, by have := each leaf (.inl mem); omega⟩
    · obtain ⟨leaf, mem, _⟩ := ih (by omega) fun leaf mem => inside leaf (.inr mem)
      exact ⟨leaf, .inr mem, by have := each leaf (.inr mem); omega⟩

theorem total_under {h i} (low : h < T.depth) (inside : ∀ leaf ∈ below h i, leaf < T.leaves) :
    2 ^ h * (C.length * (h + 2))
      ≤ 2 * ((below h i).map fun leaf => hits (T.sent teacher rounds leaf) (T.under h i)).sum := by
  induction h generalizing i with
  | zero =>
    have := at_leaf valid least teaches (inside i (by simp [below]))
    simp [below]; omega
  | succ h ih =>
    obtain ⟨a, b, cover, each⟩ := halves valid least teaches low inside
    simp only [below_succ, List.mem_append, List.map_append, List.sum_append] at *
    let count h i leaf := hits (T.sent teacher rounds leaf) (T.under h i)
    have left := sum_add_le (f := count h (2 * i)) (g := count (h + 1) i) (a := b)
      fun leaf mem => by
        have := each leaf (.inl mem); simp only [count, under_succ, hits_append]; omega
    have right := sum_add_le (f := count h (2 * i + 1)) (g := count (h + 1) i) (a := a)
      fun leaf mem => by
        have := each leaf (.inr mem); simp only [count, under_succ, hits_append]; omega
    have := ih (by omega) fun leaf mem => inside leaf (.inl mem)
    have := ih (by omega) fun leaf mem => inside leaf (.inr mem)
    have := Nat.mul_le_mul_left (2 ^ h) cover
    have size (i) : (below h i).length = 2 ^ h := by simp [below]
    simp only [count, size] at left right
    have : 2 ^ (h + 1) * (C.length * (h + 1 + 2))
        = 2 * (2 ^ h * (C.length * (h + 2))) + 2 * (2 ^ h * C.length) := by grind only
    have := Nat.mul_add (2 ^ h) a b
    omega

end

theorem Statement.worst_leaf.proof : Statement.worst_leaf := by
  intro T C teacher rounds valid least teaches
  obtain ⟨leaf, mem, many⟩ := worst_under valid least teaches (h := T.depth - 1) (i := 0)
    (by have := valid.1; omega) (by simp [below_root])
  rw [below_root, List.mem_range] at mem
  exact ⟨leaf, mem, by rw [cost_eq valid least teaches mem]; omega⟩

theorem Statement.mean_leaf.proof : Statement.mean_leaf := by
  intro T C teacher rounds valid least teaches
  have deep := valid.1
  have many := total_under valid least teaches (h := T.depth - 1) (i := 0)
    (by omega) (by simp [below_root])
  have := sum_add_le (l := List.range T.leaves) fun leaf mem =>
    Nat.le_of_eq (cost_eq valid least teaches (List.mem_range.1 mem)).symm
  rw [below_root, ← leaves, show T.depth - 1 + 2 = T.depth + 1 by omega] at many
  rw [List.length_range] at this
  rw [Nat.mul_add]; omega

end Teachcert.Tree
