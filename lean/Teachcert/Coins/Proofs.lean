import Teachcert.Coins
import Teachcert.Checkers.LowerBound
import Teachcert.Teachers.Laws

/-! Each teacher of the law is made to send every example after round t. It then teaches. -/

namespace Teachcert.Tree
open Optimum Teachers

variable {T : Tree} {C : List Nat}

def finishing (T : Tree) (t : Nat) (teacher : Tree.Teacher) : Tree.Teacher :=
  fun offers => if offers.length ≤ t then teacher offers else List.range (T.extra + 1)

theorem offers_length (teacher cls n) : (Tree.play teacher cls n).1.length = n := by
  induction n <;> simp [Tree.play, *]

theorem play_finishing (teacher cls) {t n} (early : n ≤ t) :
    Tree.play (T.finishing t teacher) cls n = Tree.play teacher cls n := by
  induction n with
  | zero => rfl
  | succ n ih => simp only [Tree.play, ih (by omega)]; simp [finishing, offers_length, early]

theorem offer_all (valid : T.Valid) (cover : T.Covers C) {leaf S} (mem : leaf < T.leaves)
    (all : List.range (T.extra + 1) ⊆ S) : offer (T.leafClass leaf) S = [] := by
  have every : T.Covers (List.range T.sets) := fun item h =>
    have ⟨s, held, _⟩ := cover item h; ⟨s, held, List.mem_range.2 (valid.2.2 item h s held)⟩
  have out := rulesOut_above valid every 0 leaf
  have inside : T.extra :: (List.range T.sets).map (leaf * T.sets + ·) ⊆ S := by
    refine List.Subset.trans (fun e => ?_) all
    have := Nat.succ_mul .. ▸ Nat.mul_le_mul_right T.sets (Nat.succ_le_of_lt mem)
    simp [extra]; omega
  have : (T.above 0 leaf).find? (hits S · = 0) = none := List.find?_eq_none.2 fun B h => by
    have := out B (by simpa using h)
    have := hits_mono inside B
    simp; omega
  rw [offer, leafClass_eq, List.find?_append, this]; rfl

theorem total_charge (valid : T.Valid) (least : Smallest T.Covers C) (t teacher) :
    T.leaves * (2 + C.length * (T.depth + 1))
      ≤ 2 * sum (List.range T.leaves) (T.charge t · teacher) := by
  let done leaf := offer (T.leafClass leaf) (Tree.play teacher (T.leafClass leaf) t).2 = []
  let rounds leaf := if done leaf then t else t + 1
  refine Nat.le_trans (Statement.mean_leaf.proof T C (T.finishing t teacher) rounds valid least ?_)
    (Nat.mul_le_mul_left 2 (nsum_le fun leaf _ => ?_))
  · intro leaf mem
    simp only [rounds]; split
    · rwa [play_finishing _ _ (Nat.le_refl t)]
    · exact offer_all valid least.1 mem
        (by simp [Tree.play, finishing, offers_length, Nat.not_succ_le_self])
  · unfold charge; split
    next now => simp [cost, rounds, done, now, play_finishing]
    next => exact Nat.le_trans List.countP_le_length (by simp)

theorem cast_sum (xs : List Nat) (f : Nat → Nat) :
    (sum xs f : Nat) = sum xs fun x => (f x : Rat) := by
  induction xs <;> simp [*]

theorem exists_above_mean {n : Nat} {f : Nat → Rat} {x : Rat} (pos : 0 < n)
    (h : n * x ≤ sum (List.range n) f) : ∃ i < n, x ≤ f i := by
  obtain ⟨n, rfl⟩ := Nat.exists_eq_add_one.2 pos
  refine Classical.byContradiction fun none => ?_
  have below (i) (h : i < n + 1) : f i < x := Rat.not_le.1 fun le => none ⟨i, h, le⟩
  have := sum_le (xs := List.range n) fun i h => Rat.le_of_lt (below i (by grind))
  have := below n (by omega)
  simp [List.range_succ, sum_append, sum_const] at *; grind

theorem Statement.mean_leaf_coins.proof : Statement.mean_leaf_coins := by
  intro T C coins t valid least proper bound mean
  have total : T.leaves * bound ≤ sum (List.range T.leaves) mean := by
    rw [← mean_sum, ← proper.mean_const (T.leaves * bound)]
    refine proper.mean_le (always_true.imp fun teacher _ => ?_)
    have := Rat.natCast_le_natCast.2 (total_charge valid least t teacher)
    simp [cast_sum] at this; grind
  exact ⟨total, exists_above_mean (Nat.two_pow_pos _) total⟩

/-- One set and two leaves. A fair coin says which leaf to try first. -/
def fork : Tree := { sets := 1, items := [[0]], depth := 2 }

def fairCoin : Law Tree.Teacher :=
  ⟨[(1 / 2, fun offers => (offers.headD []).take 1),
    (1 / 2, fun offers => (offers.headD []).reverse.take 1)]⟩

theorem fork_valid : fork.Valid := by unfold Valid; decide

theorem fork_cover : Smallest fork.Covers [0] :=
  ⟨by simp [Covers, fork], fun C cover =>
    length_le_of_subset (by decide) (by simpa [Covers, fork] using cover)⟩

theorem fairCoin_proper : fairCoin.IsProper := by unfold Law.IsProper; decide +kernel

theorem Statement.worst_leaf_coins_false.proof : Statement.worst_leaf_coins_false :=
  ⟨fork, [0], fairCoin, 3, fork_valid, fork_cover, fairCoin_proper, by decide +kernel⟩

end Teachcert.Tree
