import Teachcert.Checkers.Counting

/-! The shape of a leaf's class, and its TS. -/

namespace Teachcert.Tree
open Optimum

variable {T : Tree} {C S : List Nat}

def RulesOut (S : List Nat) (cls : Class) : Prop := ∀ B ∈ cls, 0 < hits S B

/-- The leaves under a node. -/
def below (h i : Nat) : List Nat := List.range' (i * 2 ^ h) (2 ^ h)

/-- The examples under a node. -/
def under (T : Tree) (h i : Nat) : List Nat := List.range' (i * 2 ^ h * T.sets) (2 ^ h * T.sets)

/-- The hypotheses that open the class of every leaf under a node. -/
def above (T : Tree) (h i : Nat) : Class :=
  [[T.extra]] ++ (List.range (T.depth - h)).reverse.flatMap fun k => T.node (h + k) (i / 2 ^ k)

theorem mem_below {leaf h i} : leaf ∈ below h i ↔ leaf / 2 ^ h = i := by
  have := Nat.two_pow_pos h
  rw [below, List.mem_range'_1, Nat.div_eq_iff this]; omega

theorem below_succ (h i) : below (h + 1) i = below h (2 * i) ++ below h (2 * i + 1) := by
  rw [below, below, below, show (2 * i + 1) * 2 ^ h = 2 * i * 2 ^ h + 2 ^ h by grind,
    List.range'_append_1]
  congr 1 <;> grind

theorem under_succ (T : Tree) (h i) :
    T.under (h + 1) i = T.under h (2 * i) ++ T.under h (2 * i + 1) := by
  rw [under, under, under,
    show (2 * i + 1) * 2 ^ h * T.sets = 2 * i * 2 ^ h * T.sets + 2 ^ h * T.sets by grind,
    List.range'_append_1]
  congr 1 <;> grind

theorem leafClass_eq (T : Tree) (leaf) : T.leafClass leaf = T.above 0 leaf ++ [[]] := by
  simp [leafClass, above]

theorem leafClass_opens {h} (low : h ≤ T.depth) (leaf) :
    ∃ rest, T.leafClass leaf = T.above h (leaf / 2 ^ h) ++ rest := by
  refine ⟨(List.range h).reverse.flatMap (fun k => T.node k (leaf / 2 ^ k)) ++ [[]], ?_⟩
  rw [leafClass, show T.depth = h + (T.depth - h) by omega, List.range_add]
  simp [above, ← List.map_reverse, List.flatMap_map, Nat.div_div_eq_div_mul, Nat.pow_add]

theorem mem_padded (valid : T.Valid) {item} : item ∈ T.padded ↔ item ∈ T.items := by
  have : T.items.getLastD [] ∈ T.items := by
    rw [List.getLastD_eq_getLast?, List.getLast?_eq_some_getLast valid.2.1]; simp
  grind [padded]

/-- A cover under one leaf, and Ẽ, rule out all that is above the leaf. -/
theorem rulesOut_above (valid : T.Valid) (cover : T.Covers C) (h leaf) :
    RulesOut (T.extra :: C.map (leaf * T.sets + ·)) (T.above h (leaf / 2 ^ h)) := by
  intro B mem
  simp only [above, node, List.mem_append, List.mem_singleton, List.mem_flatMap,
    List.mem_map] at mem
  rcases mem with rfl | ⟨k, _, item, mem, rfl⟩
  · simp [hits]
  obtain ⟨s, held, chosen⟩ := cover item ((mem_padded valid).1 mem)
  refine hits_pos.2 ⟨leaf * T.sets + s, List.mem_flatMap.2 ⟨leaf, mem_below.2 ?_, ?_⟩, ?_⟩
  · rw [Nat.div_div_eq_div_mul, Nat.pow_add]
  · simpa
  · simp [chosen]

/-- To rule out a node, the examples under it must hold a cover. -/
theorem cover_under (valid : T.Valid) (least : Smallest T.Covers C) {h i} (low : h < T.depth)
    (out : RulesOut S (T.above h i)) : C.length ≤ hits S (T.under h i) := by
  rw [hits, List.countP_eq_length_filter, ← List.length_map (as := List.filter _ _) (· % T.sets)]
  refine least.2 _ fun item mem => ?_
  obtain ⟨e, wrong, sent⟩ := hits_pos.1 <| out _ <| List.mem_append_right _ <|
    List.mem_flatMap.2 ⟨0, by simp; omega, List.mem_map_of_mem ((mem_padded valid).2 mem)⟩
  simp only [List.mem_flatMap, List.mem_map, List.mem_range'_1, Nat.add_zero, Nat.pow_zero,
    Nat.div_one] at wrong
  obtain ⟨leaf, ⟨first, last⟩, s, held, rfl⟩ := wrong
  have small := valid.2.2 item mem s held
  refine ⟨s, held, List.mem_map.2 ⟨leaf * T.sets + s, ?_, by simp [Nat.mod_eq_of_lt small]⟩⟩
  have := Nat.mul_le_mul_right T.sets first
  have := Nat.mul_le_mul_right T.sets (Nat.succ_le_of_lt last)
  simp only [List.mem_filter, under, List.mem_range'_1]
  grind

theorem extra_sent {h i} (out : RulesOut S (T.above h i)) : hits S [T.extra] = 1 := by
  have := out [T.extra] (by simp [above])
  grind [hits]

theorem solves_iff (valid : T.Valid) (cover : T.Covers C) (leaf) :
    Solves (T.leafClass leaf) .ts S ↔ RulesOut S (T.above 0 leaf) := by
  have realizable : fewest (T.leafClass leaf) = 0 :=
    Nat.le_zero.1 (least_le List.length (a := []) (by simp [leafClass]))
  have wrong := rulesOut_above valid cover 0 leaf
  simp only [Solves, realizable]
  simp only [leafClass_eq, RulesOut, Nat.pow_zero, Nat.div_one] at wrong ⊢
  refine ⟨fun h B mem => h B (by simp [mem]) ?_, by grind⟩
  exact Nat.lt_of_lt_of_le (wrong B mem) List.countP_le_length

theorem Statement.teaching_size.proof : Statement.teaching_size := by
  intro T C valid least leaf mem
  refine ⟨T.extra :: C.map (leaf * T.sets + ·), ⟨?_, fun S solved => ?_⟩, by simp⟩
  · simpa [solves_iff valid least.1] using rulesOut_above valid least.1 0 leaf
  have out := (solves_iff valid least.1 leaf).1 solved
  have := Nat.mul_le_mul_right T.sets (Nat.succ_le_of_lt mem)
  have nodup : (T.under 0 leaf ++ [T.extra]).Nodup := by
    simp [List.nodup_append, under, List.nodup_range', extra]; grind
  have := hits_le_length S nodup
  have := cover_under valid least valid.1 out
  grind [hits_append, extra_sent out]

end Teachcert.Tree
