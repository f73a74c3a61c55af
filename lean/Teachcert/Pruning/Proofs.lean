import Teachcert.Pruning
import Teachcert.Teachers.Sums

/-! The kept and undecided examples rule out what X does, and each kept one is needed. -/

namespace Teachcert.Pruning
open Teachers

theorem teaches_iff {H X} : Teaches H X ↔ ∀ B ∈ H, B ≠ [] → ∃ e ∈ B, e ∈ X := by
  simp [Teaches, Nat.one_le_iff_ne_zero, common_eq_zero]

theorem Statement.redundant.proof : Statement.redundant := by
  intro H X e teaches nodup mem
  simp only [teaches_iff, nodup.mem_erase_iff] at teaches ⊢
  have needed : ∀ B ∈ H, OnlyAt B X e → B ≠ [] :=
    fun B _ only => List.ne_nil_of_mem ((only e mem).2 rfl)
  refine ⟨⟨?_, fun spare B hB wrong => ?_⟩, fun B hB only K sub still => ?_⟩
  · rintro still ⟨B, hB, only⟩
    obtain ⟨x, wrong, other, hx⟩ := still B hB (needed B hB only)
    exact other ((only x hx).1 wrong)
  · have := teaches B hB wrong
    exact Classical.byContradiction fun _ => spare ⟨B, hB, by clear teaches needed spare; grind⟩
  · obtain ⟨x, wrong, hx⟩ := still B hB (needed B hB only)
    exact (only x (sub hx)).1 wrong ▸ hx

variable {H : List Labels} {learner : Learner} {target : Labels} {Y : Nat}

theorem anyFits_spec (legal : Memoryless H learner) (queries asked) :
    ((anyFits learner queries asked).1 ↔ ∃ query ∈ queries, ∃ h ∈ H, errors h query = 0) ∧
    (anyFits learner queries asked).2.length ≤ asked.length + queries.length := by
  fun_induction anyFits learner queries asked with
  | case1 => simp
  | case2 query _ asked fits =>
    exact ⟨by simpa using .inl ⟨_, (legal asked query).1, fits⟩, by simp⟩
  | case3 query _ asked _ ih => have := (legal asked query).2; grind

theorem mem_falseLabels {truth y} (known : truth < Y) :
    y ∈ falseLabels Y truth ↔ y < Y ∧ y ≠ truth := by
  have wraps (i) (h : i < Y - 1) : (truth + 1 + i) % Y =
      if truth + 1 + i < Y then truth + 1 + i else truth + 1 + i - Y := by
    split
    · exact Nat.mod_eq_of_lt ‹_›
    · rw [Nat.mod_eq_sub_mod (by omega), Nat.mod_eq_of_lt (by omega)]
  simp only [falseLabels, List.mem_map, List.mem_range]
  constructor
  · rintro ⟨i, h, rfl⟩; rw [wraps i h]; split <;> omega
  · refine fun h => ⟨if truth < y then y - truth - 1 else y + Y - truth - 1, by split <;> omega, ?_⟩
    rw [wraps _ (by split <;> omega)]; repeat' split
    all_goals omega

abbrev Agrees (target h : Labels) (X : Examples) : Prop := ∀ x ∈ X, h x = target x

theorem prune_spec (legal : Memoryless H learner) (undecided kept asked)
    (nodup : (kept ++ undecided).Nodup) (known : ∀ e ∈ undecided, ∀ h ∈ target :: H, h e < Y)
    (needed : ∀ e ∈ kept, ∃ h ∈ H, ∀ x ∈ kept ++ undecided, h x ≠ target x ↔ x = e) :
    let (K, queries) := prune Y target learner undecided kept asked
    queries.length ≤ asked.length + undecided.length * (Y - 1) ∧ K.Sublist (kept ++ undecided) ∧
    (∀ h ∈ H, Agrees target h K → Agrees target h (kept ++ undecided)) ∧
    ∀ e ∈ K, ∃ h ∈ H, ∀ x ∈ K, h x ≠ target x ↔ x = e := by
  fun_induction prune Y target learner undecided kept asked with
  | case1 => simpa using needed
  | case2 e undecided kept asked others found ih =>
    have ⟨spec, few⟩ := anyFits_spec legal
      ((falseLabels Y (target e)).map fun y => (e, y) :: others) asked
    have fits (h y) : errors h ((e, y) :: others) = 0 ↔
        h e = y ∧ Agrees target h (kept ++ undecided) := by
      simp only [errors, List.countP_eq_zero, List.forall_mem_cons, others, List.forall_mem_map]
      simp only [Agrees, decide_eq_true_eq, Decidable.not_not, ne_eq]
    have labels := known e (by simp)
    have verdict : found.1 ↔ ∃ h ∈ H, h e ≠ target e ∧ Agrees target h (kept ++ undecided) := by
      refine spec.trans ⟨?_, fun ⟨h, mem, wrong, rest⟩ => ?_⟩
      · rintro ⟨_, listed, h, mem, fit⟩
        obtain ⟨y, hy, rfl⟩ := List.mem_map.1 listed
        obtain ⟨rfl, rest⟩ := (fits h y).1 fit
        exact ⟨h, mem, ((mem_falseLabels (labels _ (by simp))).1 hy).2, rest⟩
      · exact ⟨_, List.mem_map_of_mem ((mem_falseLabels (labels _ (by simp))).2
          ⟨labels h (by simp [mem]), wrong⟩), h, mem, (fits h _).2 ⟨rfl, rest⟩⟩
    replace few : found.2.length ≤ asked.length + (Y - 1) := by simpa [found, falseLabels] using few
    have later := fun x (h : x ∈ undecided) => known x (by simp [h])
    clear_value found; clear spec fits labels known
    simp only [List.length_cons, Nat.succ_mul]
    by_cases keep : found.1 <;> simp only [keep, Bool.false_eq_true, ↓reduceIte] at ih ⊢
    · rw [List.append_assoc, List.singleton_append] at ih
      obtain ⟨h, mem, wrong, rest⟩ := verdict.1 keep
      have ⟨count, all⟩ := ih nodup later <| List.forall_mem_append.2
        ⟨needed, List.forall_mem_singleton.2 ⟨h, mem, by clear ih needed verdict later; grind⟩⟩
      exact ⟨by omega, all⟩
    · have sub : (kept ++ undecided).Sublist (kept ++ e :: undecided) := by simp
      have ⟨count, part, same, all⟩ := ih (nodup.sublist sub) later fun x hx =>
        have ⟨h, mem, only⟩ := needed x hx; ⟨h, mem, fun y hy => only y (sub.subset hy)⟩
      refine ⟨by omega, part.trans sub, fun h mem agrees => ?_, all⟩
      have rest := same h mem agrees
      have : h e = target e :=
        Decidable.not_not.1 fun wrong => keep (verdict.2 ⟨h, mem, wrong, rest⟩)
      clear ih needed verdict later same all agrees count part sub; grind

theorem Statement.prune_correct.proof : Statement.prune_correct := by
  intro m Y target H learner X legal nodup known K sets
  have ⟨count, (part : K.Sublist X), same, needed⟩ :=
    prune_spec legal X [] [] nodup (fun e h => (known e h).2) (by simp)
  have wrong (h) {x} (mem : x ∈ X) : x ∈ differ m target h ↔ h x ≠ target x := by
    simpa [differ, (known x mem).1] using ne_comm
  have agrees (h) {S} (sub : S ⊆ X) : common (differ m target h) S = 0 ↔ Agrees target h S := by
    rw [common_eq_zero]
    exact ⟨fun none x mem => Decidable.not_not.1 fun ne => none x ((wrong h (sub mem)).2 ne) mem,
      fun all x ne mem => (wrong h (sub mem)).1 ne (all x mem)⟩
  refine ⟨by simpa using count, part, List.forall_mem_map.2 fun h mem => ?_, fun e kept => ?_⟩
  · rw [agrees h part.subset, agrees h (List.Subset.refl X)]
    exact ⟨same h mem, fun all x hx => all x (part.subset hx)⟩
  · have ⟨h, mem, only⟩ := needed e kept
    exact ⟨_, List.mem_map_of_mem mem, fun x hx => (wrong h (part.subset hx)).trans (only x hx)⟩

end Teachcert.Pruning
