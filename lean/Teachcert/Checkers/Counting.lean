import Teachcert.Checkers

/-! Facts about `hits` and `fewest`. -/

namespace Teachcert.Optimum

theorem length_le_of_subset {B S : List Nat} (nodup : B.Nodup) (sub : ∀ e ∈ B, e ∈ S) :
    B.length ≤ S.length := by
  induction B generalizing S with
  | nil => simp
  | cons e B ih =>
    have ⟨new, nodup⟩ := List.nodup_cons.1 nodup
    have he : e ∈ S := sub e (by simp)
    have := ih (S := S.erase e) nodup fun x hx =>
      (List.mem_erase_of_ne (by grind)).2 (sub x (by simp [hx]))
    have := List.length_erase_of_mem he
    have := List.length_pos_of_mem he
    simp; omega

theorem countP_le_length {B S : List Nat} {p : Nat → Bool} (nodup : B.Nodup)
    (sub : ∀ e ∈ B, p e → e ∈ S) : B.countP p ≤ S.length := by
  rw [List.countP_eq_length_filter]
  exact length_le_of_subset (nodup.filter _) (by grind)

theorem hits_le_length {B : List Nat} (S : List Nat) (nodup : B.Nodup) : hits S B ≤ S.length :=
  countP_le_length nodup (by simp)

theorem hits_pos {S B : List Nat} : 0 < hits S B ↔ ∃ e ∈ B, e ∈ S := by simp [hits]

theorem hits_mono {S S' : List Nat} (sub : S ⊆ S') (B : List Nat) : hits S B ≤ hits S' B :=
  List.countP_mono_left (by simpa using fun _ _ h => sub h)

theorem hits_append (S A B : List Nat) : hits S (A ++ B) = hits S A + hits S B := by simp [hits]

theorem least_le {α} {l : List α} (f : α → Nat) {a : α} (h : a ∈ l) :
    (l.map f).min?.getD 0 ≤ f a :=
  List.min?_getD_le_of_mem (List.mem_map_of_mem h)

theorem least_attained {α} {l : List α} (f : α → Nat) (h : l ≠ []) :
    ∃ a ∈ l, f a = (l.map f).min?.getD 0 := by
  cases found : (l.map f).min? with
  | none => simp_all
  | some x => simpa using List.min?_mem found

end Teachcert.Optimum
