import Teachcert.Checkers.Counting
import Teachcert.Checkers.Duality

/-! From the trees to the class: `accepts` is sound. -/

namespace Teachcert.Optimum

theorem proves_sound {s : Nat → Bool} {S : List Nat} {m size all known reached lemmas}
    (below : ∀ e, s e → e < m) (sub : ∀ e, s e → e ∈ S) (rows : Known.Holds known s)
    (before : reached ≤ (S.length : Int)) (ok : proves m size all known reached lemmas) :
    size ≤ S.length := by
  fun_induction proves m size all known reached lemmas with
  | case1 => simp at ok; omega
  | case2 known reached l rest among ih =>
    rw [Bool.and_eq_true] at ok
    obtain ⟨p, _, _, follows, leaf⟩ := closes_sound (s := s) ok.1 (by simp [Path.Follows])
    have proved := leaf_sound below rows follows leaf
    have : among.countP s ≤ S.length :=
      countP_le_length (List.nodup_range.filter _) fun e _ => sub e
    refine ih ⟨rows.1, fun l mem => ?_⟩ (by omega) ok.2
    rcases Array.mem_push.1 mem with old | rfl
    · exact rows.2 l old
    · exact proved

theorem marks_getD (m : Nat) (S : List Nat) (e : Nat) :
    (marks m S).getD e false = decide (e < m ∧ e ∈ S) := by
  have (table : Array Bool) :
      (S.foldl (fun table e => table.setIfInBounds e true) table).getD e false
        = (table.getD e false || decide (e < table.size ∧ e ∈ S)) := by
    induction S generalizing table with
    | nil => simp
    | cons x S ih =>
      rw [List.foldl_cons, ih]; clear ih; simp only [Array.getD_eq_getD_getElem?]; grind
  rw [marks, this]; clear this; simp only [Array.getD_eq_getD_getElem?]; grind

theorem lt_width {cls : Class} {B e} (hB : B ∈ cls) (he : e ∈ B) : e < width cls :=
  Nat.lt_succ_of_le (List.le_max?_getD_of_mem (List.mem_flatten.2 ⟨B, hB, he⟩))

theorem seen_eq_hits {cls : Class} {B} (S : List Nat) (hB : B ∈ cls) :
    B.countP ((marks (width cls) S).getD · false) = hits S B :=
  List.countP_congr fun e he => by rw [marks_getD]; simp [lt_width hB he]

theorem solves_sound {cls problem S} (ok : solves cls problem S) : Solves cls problem S := by
  cases problem <;> simp only [solves, List.all_eq_true, decide_eq_true_eq] at ok <;> intro B hB
  · simpa only [seen_eq_hits S hB] using ok B hB
  · simpa only [seen_eq_hits S hB] using ok B hB
  · refine fun least => ok B hB ?_
    obtain ⟨A, hA, attained⟩ := least_attained
      (fun B => B.countP ((marks (width cls) S).getD · false)) (List.ne_nil_of_mem hB)
    rw [← attained, seen_eq_hits S hA, seen_eq_hits S hB]
    exact least A hA

theorem increasing_sound {B : List Nat} (ok : increasing B) : B.Pairwise (· < ·) := by
  fun_induction increasing B with
  | case1 a b rest ih =>
    simp only [Bool.and_eq_true, decide_eq_true_eq] at ok
    have later := ih ok.2
    refine .cons (List.forall_mem_cons.2 ⟨ok.1, fun x mem => ?_⟩) later
    exact Nat.lt_trans ok.1 (List.rel_of_pairwise_cons later mem)
  | case2 B short => match B with
    | [] | [_] => simp
    | a :: b :: rest => exact (short a b rest rfl).elim

/-- A set that solves the problem satisfies every row of some system. -/
theorem some_system {cls : Class} {problem S} (some : cls ≠ []) (nodup : ∀ B ∈ cls, B.Nodup)
    (solved : Solves cls problem S) : ∃ rows ∈ systems cls problem, ∀ row ∈ rows,
      row.demand ≤ row.examples.countP ((marks (width cls) S).getD · false) := by
  cases problem with
  | ts =>
    refine ⟨_, List.mem_singleton.2 rfl, List.forall_mem_map.2 fun B hB => ?_⟩
    have := solved B hB
    simp only [seen_eq_hits S hB]; split <;> omega
  | cs =>
    refine ⟨_, List.mem_singleton.2 rfl, List.forall_mem_map.2 fun B hB => ?_⟩
    simpa only [seen_eq_hits S hB] using solved B hB
  | opt =>
    obtain ⟨best, mem, attained⟩ := least_attained (hits S) some
    have least : ∀ B ∈ cls, hits S best ≤ hits S B := fun B hB => attained ▸ least_le _ hB
    refine ⟨_, List.mem_map_of_mem (a := best) (by simp [mem, solved best mem least]),
      List.forall_mem_map.2 fun B hB => ?_⟩
    dsimp only; split
    · refine List.countP_pos_iff.2 (Classical.byContradiction fun none => ?_)
      -- Otherwise B errs on S no more than the best does, so B too has k errors.
      have : hits S B ≤ hits S best := by
        rw [hits, hits, List.countP_eq_length_filter (l := best)]
        refine countP_le_length (nodup B hB) fun e he hS => ?_
        have := lt_width hB he
        have := marks_getD (width cls) S e
        grind
      have := solved B hB fun A hA => Nat.le_trans this (least A hA)
      omega
    · omega

theorem Statement.checker.proof : Statement.checker := by
  intro cls problem S proofs ok
  simp only [accepts, Bool.and_eq_true, List.all_eq_true, beq_iff_eq] at ok
  obtain ⟨⟨⟨⟨some, sorted⟩, solved⟩, lengths⟩, proved⟩ := ok
  have nodup : ∀ B ∈ cls, B.Nodup := fun B hB => (increasing_sound (sorted B hB)).imp Nat.ne_of_lt
  refine ⟨nodup, solves_sound solved, fun S' solved' => ?_⟩
  obtain ⟨rows, mem, met⟩ := some_system (by simpa using some) nodup solved'
  rw [← List.map_fst_zip (Nat.le_of_eq lengths)] at mem
  obtain ⟨pair, paired, rfl⟩ := List.mem_map.1 mem
  refine proves_sound (s := ((marks (width cls) S').getD · false)) ?_ ?_
    ⟨fun row h => met row (by simpa using h), by simp⟩ (by omega) (proved pair paired)
  all_goals intro e; rw [marks_getD]; simp +contextual

end Teachcert.Optimum
