import Teachcert.NonRealizable.Cover

/-! The class that refutes Lemma 9, and the offers that force FAIL once the first round has sent
exactly 463 examples. Weights are in units of 1/3712. -/

namespace Teachcert.NonRealizable
open Teachers

/-- The errors of the first offer. Each e of them has two more examples, u and y. -/
def opening : Examples := List.range 927
local macro "u" e:term:max : term => `(927 + $e)
local macro "y" e:term:max : term => `(1854 + $e)

/-- The block that all other hypotheses share. -/
def Q : Examples := List.range' 2781 462

def trap : List Examples :=
  opening :: opening.flatMap fun e => [u e :: Q, u e :: y e :: Q, y e :: e :: Q]

def plan (X : Examples) : List Examples :=
  X.map (u · :: Q) ++ ((opening.filter (· ∉ X)).map (fun e => u e :: y e :: Q) ++
    (X.map (fun e => y e :: e :: Q) ++ [opening]))

@[simp] theorem mem_opening {e} : e ∈ opening ↔ e < 927 := List.mem_range
@[simp] theorem mem_Q {e} : e ∈ Q ↔ 2781 ≤ e ∧ e < 3243 := List.mem_range'_1
@[simp] theorem opening_length : opening.length = 927 := List.length_range
@[simp] theorem Q_length : Q.length = 462 := List.length_range'
theorem opening_nodup : opening.Nodup := List.nodup_range
theorem Q_nodup : Q.Nodup := List.nodup_range'
attribute [irreducible] opening Q

theorem forall_trap {P : Examples → Prop} : (∀ B ∈ trap, P B) ↔
    P opening ∧ ∀ e < 927, P (u e :: Q) ∧ P (u e :: y e :: Q) ∧ P (y e :: e :: Q) := by
  simp [trap, List.forall_mem_flatMap, -List.mem_flatMap]

theorem mem_trap {e} (h : e < 927) :
    u e :: Q ∈ trap ∧ u e :: y e :: Q ∈ trap ∧ y e :: e :: Q ∈ trap :=
  ((forall_trap (P := (· ∈ trap))).1 fun _ => id).2 e h

theorem common_cons (e B S) : common (e :: B) S = common B S + if e ∈ S then 1 else 0 := by
  simp only [common_eq_sum, sum_cons, Nat.add_comm]

def Best (S B : Examples) : Prop := B ∈ trap ∧ ∀ B' ∈ trap, common B S ≤ common B' S

/-- Each offer is legal in its turn, and the teacher is sure to fail on the way. -/
def Forces (rate : Rat) : List Examples → State → Prop
  | [], _ => False
  | B :: rest, s => Best s.S B ∧ ((nonrealizable 3712 rate none).respond s B).Always fun reply =>
    reply = .fail ∨ ∃ X w, X ≠ [] ∧ reply = .send X ⟨X ++ s.S, w⟩ ∧ Forces rate rest ⟨X ++ s.S, w⟩

/-- What holds from the second round on. -/
structure Opened (X : Examples) (s : State) : Prop where
  capped : ∀ e, s.w e ≤ 3712
  fresh : ∀ e, 927 ≤ e → e ∉ s.S → s.w e = 0
  weight : ∀ e < 927, 8 ≤ s.w e
  sent : ∀ e < 927, e ∈ s.S ↔ e ∈ X
  kappa : common opening s.S = 463

variable {rate : Rat} {X B : Examples} {s : State} {rest : List Examples}

/-- Up to 463 unsent errors without weight get 16 units each or more, so their coins are certain. -/
theorem Opened.step (h : Opened X s) (large : 232 ≤ rate) (best : Best s.S B)
    (some : common B s.S < B.length) (few : B.length ≤ common B s.S + 463)
    (old : ∀ e ∈ B, e < 927 → e ∈ X)
    (later : ∀ next, Opened X next → (∀ e, e ∈ next.S ↔ e ∈ B ∨ e ∈ s.S) →
      (∀ e, s.w e ≤ next.w e) → (common B s.S + 1) * 3712 ≤ sum B next.w → Forces rate rest next) :
    Forces rate (B :: rest) s := by
  have count := common_add_unsent B s.S
  have unsent : B.filter (· ∉ s.S) ≠ [] := List.length_pos_iff.1 (by omega)
  have fresh (e) (mem : e ∈ B) (new : e ∉ s.S) : s.w e = 0 :=
    h.fresh e (Nat.le_of_not_lt fun low => new ((h.sent e low).2 (old e mem low))) new
  obtain ⟨j, share, whole⟩ := fresh_share h.capped unsent fresh
  have nine := Nat.le_trans whole (Nat.mul_le_mul_right _ (show _ ≤ 463 by omega))
  have sixteen : 16 ≤ lifts 3712 j 0 := by
    match j with
    | 0 | 1 | 2 | 3 | 4 => exact absurd nine (by decide)
    | j + 5 => have := lifts_bounds (m := 3712) (w := 16) j (by decide)
               show 16 ≤ lifts 3712 j 16; omega
  refine ⟨best, (sends_all unsent fun e mem new =>
    bias_one (least := 232) (by decide) large ?_).imp ?_⟩
  · rw [share e mem new, fresh e mem new]; omega
  rintro reply (⟨_, told⟩ | rfl)
  · exact absurd rfl told
  have bounds := covered_bounds h.capped B
  have union (e) : e ∈ B.filter (· ∉ s.S) ++ s.S ↔ e ∈ B ∨ e ∈ s.S := by
    by_cases e ∈ s.S <;> simp [*]
  have sent (e) (low : e < 927) : e ∈ B.filter (· ∉ s.S) ++ s.S ↔ e ∈ X := by
    rw [union, h.sent e low]; exact or_iff_right_of_imp (old e · low)
  refine .inr ⟨_, _, unsent, rfl, later _ ⟨fun e => (bounds e).2.1, fun e high new => ?_,
    fun e low => Nat.le_trans (h.weight e low) (bounds e).1, sent, ?_⟩ union (fun e => (bounds e).1)
    (covered_spec h.capped unsent).choose_spec.2⟩
  · rw [union, not_or] at new; exact ((bounds e).2.2 new.1).trans (h.fresh e high new.2)
  · rw [← h.kappa, common_eq_sum, common_eq_sum]
    exact sum_congr fun e mem => by
      simp only [sent e (mem_opening.1 mem), h.sent e (mem_opening.1 mem)]

theorem common_Q {S : Examples} (sent : ∀ e ∈ Q, e ∈ S) : common Q S = 462 := by
  rw [common, List.filter_eq_self.2 (by simpa only [decide_eq_true_eq] using sent), Q_length]

/-- The last offer: X weighs 463 and the rest 1, so no weight moves. -/
theorem last_offer (h : Opened X s) (best : Best s.S opening) (full : ∀ e ∈ X, 3712 ≤ s.w e) :
    Forces rate [opening] s := by
  have count := common_add_unsent opening s.S
  rw [h.kappa, opening_length] at count
  have heavy : 3712 * common opening s.S + 8 * (opening.filter (· ∉ s.S)).length ≤
      sum opening s.w := by
    rw [common, length_filter, length_filter, ← nsum_mul, ← nsum_mul, ← nsum_add]
    refine nsum_le fun e mem => ?_
    have low := mem_opening.1 mem
    by_cases sent : e ∈ X <;> simp [h.sent e low, sent, full, h.weight e low]
  have still : s.covered 3712 opening = s.w := by
    rw [State.covered, cover, if_pos (by rw [h.kappa] at heavy ⊢; omega)]
  have nothing (B) : (coins (s.bias 3712 rate opening) B).Always (· = []) := by
    have zero (e) : s.bias 3712 rate opening e = 0 := by simp [State.bias, still]; grind
    induction B with
    | nil => exact always_certain rfl
    | cons e B ih => exact ih.bind fun X h => by simp [Law.Always, zero, h]
  refine ⟨best, ?_⟩
  simp only [nonrealizable]
  rw [if_neg (not_or.2 ⟨List.length_pos_iff.1 (by omega), by simp⟩)]
  exact (nothing _).map fun _ h => .inl (if_pos h)

theorem all_marked (h : Opened X s) (block : ∀ e ∈ Q, e ∈ s.S)
    (marks : ∀ e < 927, u e ∈ s.S ∧ (y e ∈ s.S ∨ e ∈ X)) : ∀ B ∈ trap, 463 ≤ common B s.S := by
  refine forall_trap.2 ⟨Nat.le_of_eq h.kappa.symm, fun e low => ?_⟩
  simp only [common_cons, common_Q block, h.sent e low]
  have := marks e low; clear marks block; grind only

theorem block_is_least (h : Opened X s) : ∀ B ∈ trap, common Q s.S ≤ common B s.S := by
  have := Q_length ▸ common_le Q s.S
  exact forall_trap.2 ⟨by rw [h.kappa]; omega, fun e _ => by simp only [common_cons]; omega⟩

variable (large : 232 ≤ rate) (inside : ∀ e ∈ X, e < 927)
include large inside

/-- Q+y+e for each e of X lifts the weight of e to 1. -/
theorem third_stage (todo : Examples) (nodup : todo.Nodup) (sub : todo ⊆ X)
    (h : Opened X s) (block : ∀ e ∈ Q, e ∈ s.S)
    (marks : ∀ e < 927, u e ∈ s.S ∧ (y e ∈ s.S ↔ e ∉ todo))
    (full : ∀ e ∈ X, e ∉ todo → 3712 ≤ s.w e) :
    Forces rate (todo.map (fun e => y e :: e :: Q) ++ [opening]) s := by
  induction todo generalizing s with
  | nil =>
    have floor := all_marked h block (by simp +contextual [marks])
    exact last_offer h ⟨List.mem_cons_self, h.kappa ▸ floor⟩ (by simpa using full)
  | cons e todo ih =>
    have floor := all_marked h block fun x low => by have := marks x low; have := @sub x; grind only
    have ⟨mem, later⟩ := List.cons_subset.1 sub
    have ⟨once, nodup⟩ := List.nodup_cons.1 nodup
    have low := inside e mem
    have κ : common (y e :: e :: Q) s.S = 463 := by
      simp [common_cons, common_Q block, marks e low, h.sent e low, mem]
    refine h.step large ⟨(mem_trap low).2.2, κ ▸ floor⟩ (by simp [κ]) (by simp [κ])
      (by simp [mem]; grind only) fun next h' sent grown met => ?_
    refine ih nodup later h' (fun x hx => (sent x).2 (.inr (block x hx))) (fun x hx => ?_)
      fun x hx done => ?_
    · simp only [sent, marks x hx, List.mem_cons, mem_Q]; clear ih marks sent full; grind only
    by_cases same : x = e
    · have := nsum_const (xs := Q) 3712 ▸ nsum_le fun x _ => h'.capped x
      have := h'.capped (y e)
      simp only [κ, sum_cons, Q_length, same] at *; omega
    · exact Nat.le_trans (full x hx (by simp [same, done])) (grown x)

/-- Q+u+y for each e outside X raises the fewest errors on what was sent to 463. -/
theorem second_stage (once : X.Nodup) (todo : Examples) (nodup : todo.Nodup)
    (sub : ∀ e ∈ todo, e < 927 ∧ e ∉ X) (h : Opened X s) (block : ∀ e ∈ Q, e ∈ s.S)
    (marks : ∀ e < 927, (u e ∈ s.S ↔ e ∉ todo) ∧ (y e ∈ s.S ↔ e ∉ X ∧ e ∉ todo)) :
    Forces rate (todo.map (fun e => u e :: y e :: Q) ++
      (X.map (fun e => y e :: e :: Q) ++ [opening])) s := by
  induction todo generalizing s with
  | nil =>
    exact third_stage large inside X once (List.Subset.refl X) h block (by simpa using marks)
      fun _ yes no => absurd yes no
  | cons e todo ih =>
    have ⟨⟨low, out⟩, later⟩ := List.forall_mem_cons.1 sub
    have ⟨new, nodup⟩ := List.nodup_cons.1 nodup
    have κ : common (u e :: y e :: Q) s.S = common Q s.S := by simp [common_cons, marks e low]
    have := common_Q block
    refine h.step large ⟨(mem_trap low).2.1, κ ▸ block_is_least h⟩ (by simp [κ, this])
      (by simp [κ, this]) (by simp; grind only) fun next h' sent _ _ => ?_
    refine ih nodup later h' (fun x hx => (sent x).2 (.inr (block x hx))) fun x hx => ?_
    simp only [sent, marks x hx, List.mem_cons, mem_Q]; clear ih marks sent; grind only

/-- Q+u for each e of X sends Q, and marks the examples of X. -/
theorem first_stage (once : X.Nodup) (todo : Examples) (nodup : todo.Nodup) (sub : todo ⊆ X)
    (h : Opened X s) (block : todo = [] → ∀ e ∈ Q, e ∈ s.S)
    (marks : ∀ e < 927, (u e ∈ s.S ↔ e ∈ X ∧ e ∉ todo) ∧ y e ∉ s.S) :
    Forces rate (todo.map (u · :: Q) ++ ((opening.filter (· ∉ X)).map (fun e => u e :: y e :: Q) ++
      (X.map (fun e => y e :: e :: Q) ++ [opening]))) s := by
  induction todo generalizing s with
  | nil =>
    exact second_stage large inside once _ (opening_nodup.filter _) (by simp) h (block rfl)
      fun e low => by simp [marks e low, low]
  | cons e todo ih =>
    have ⟨mem, later⟩ := List.cons_subset.1 sub
    have ⟨new, nodup⟩ := List.nodup_cons.1 nodup
    have low := inside e mem
    have κ : common (u e :: Q) s.S = common Q s.S := by simp [common_cons, marks e low]
    have := Q_length ▸ common_le Q s.S
    refine h.step large ⟨(mem_trap low).1, κ ▸ block_is_least h⟩ (by simp [κ]; omega)
      (by simp) (by simp; grind only) fun next h' sent _ _ => ?_
    refine ih nodup later h' (fun _ x hx => (sent x).2 (.inl (.tail _ hx))) fun x hx => ?_
    simp only [sent, marks x hx, List.mem_cons, mem_Q]; clear ih marks sent; grind only

end Teachcert.NonRealizable
