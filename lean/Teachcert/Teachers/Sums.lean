import Teachcert.Teachers

/-! Sums over lists, and the sizes of intersections. -/

namespace Teachcert.Teachers

variable {α β : Type} {xs : List α}

@[simp] theorem sum_nil [Add β] [Zero β] (f : α → β) : sum [] f = 0 := rfl

@[simp] theorem sum_cons [Add β] [Zero β] (x : α) (f : α → β) :
    sum (x :: xs) f = f x + sum xs f := rfl

theorem sum_congr [Add β] [Zero β] {f g : α → β} (h : ∀ x ∈ xs, f x = g x) :
    sum xs f = sum xs g := by
  simp only [sum, List.map_congr_left h]

theorem sum_map (g : α → β) (f : β → Rat) : sum (xs.map g) f = sum xs fun x => f (g x) := by
  induction xs <;> simp [*]

theorem sum_append (ys : List α) (f : α → Rat) : sum (xs ++ ys) f = sum xs f + sum ys f := by
  induction xs <;> simp [*] <;> grind

theorem sum_add (f g : α → Rat) : (sum xs fun x => f x + g x) = sum xs f + sum xs g := by
  induction xs <;> simp [*] <;> grind

theorem sum_mul (c : Rat) (f : α → Rat) : (sum xs fun x => c * f x) = c * sum xs f := by
  induction xs <;> simp [*] <;> grind

theorem sum_const (c : Rat) : (sum xs fun _ => c) = xs.length * c := by
  induction xs <;> simp [*] <;> grind

theorem sum_le {f g : α → Rat} (h : ∀ x ∈ xs, f x ≤ g x) : sum xs f ≤ sum xs g := by
  induction xs <;> simp at * <;> grind

theorem sum_nonneg {f : α → Rat} (h : ∀ x ∈ xs, 0 ≤ f x) : 0 ≤ sum xs f := by
  simpa [sum_const] using sum_le h

theorem le_sum {f : α → Rat} (h : ∀ x ∈ xs, 0 ≤ f x) {x : α} (hx : x ∈ xs) : f x ≤ sum xs f := by
  induction xs with
  | nil => cases hx
  | cons y ys ih =>
    have := sum_nonneg (xs := ys) (f := f) (by grind)
    simp at *; grind

theorem sum_div (f : α → Nat) (c : Rat) :
    (sum xs fun x => (f x : Rat) / c) = (sum xs f : Nat) / c := by
  induction xs <;> simp [*] <;> grind

theorem nsum_add (f g : α → Nat) : (sum xs fun x => f x + g x) = sum xs f + sum xs g := by
  induction xs <;> simp [*] <;> grind

theorem nsum_mul (c : Nat) (f : α → Nat) : (sum xs fun x => c * f x) = c * sum xs f := by
  induction xs <;> simp [*] <;> grind

theorem nsum_const (c : Nat) : (sum xs fun _ => c) = xs.length * c := by
  induction xs <;> simp [*] <;> grind

theorem nsum_le {f g : α → Nat} (h : ∀ x ∈ xs, f x ≤ g x) : sum xs f ≤ sum xs g := by
  induction xs <;> simp at * <;> grind

theorem nsum_lt {f g : α → Nat} (h : ∀ x ∈ xs, f x ≤ g x) {x : α} (hx : x ∈ xs) (lt : f x < g x) :
    sum xs f < sum xs g := by
  induction xs with
  | nil => cases hx
  | cons y ys ih =>
    have := nsum_le (xs := ys) (f := f) (g := g) (by grind)
    simp at *; grind

theorem le_nsum (f : α → Nat) {x : α} (hx : x ∈ xs) : f x ≤ sum xs f := by
  induction xs <;> simp at * <;> grind

theorem length_filter (p : α → Bool) :
    (xs.filter p).length = sum xs fun x => if p x then 1 else 0 := by
  induction xs <;> simp <;> grind

theorem nsum_single {A : Examples} (hA : A.Nodup) (b c : Nat) :
    (sum A fun e => if e = b then c else 0) = if b ∈ A then c else 0 := by
  induction A <;> simp at * <;> grind

/-- A sum over A ∩ B may be taken along B instead of A. -/
theorem nsum_swap {A : Examples} (hA : A.Nodup) (B : Examples) (f : Nat → Nat) :
    (sum A fun e => if e ∈ B then f e else 0) ≤ sum B fun e => if e ∈ A then f e else 0 := by
  induction B with
  | nil => simp [nsum_const]
  | cons b B ih =>
    refine Nat.le_trans ?_ (Nat.add_le_add (Nat.le_of_eq (nsum_single hA b (f b))) ih)
    rw [← nsum_add]
    exact nsum_le (by grind)

theorem common_eq_sum (B S : Examples) : common B S = sum B fun e => if e ∈ S then 1 else 0 := by
  simp [common, length_filter]

theorem common_le (B S : Examples) : common B S ≤ B.length := List.length_filter_le ..

theorem common_eq_zero {B S : Examples} : common B S = 0 ↔ ∀ e ∈ B, e ∉ S := by simp [common]

@[simp] theorem common_nil (B : Examples) : common B [] = 0 := by simp [common]

theorem common_mono (B X S : Examples) : common B S ≤ common B (X ++ S) := by
  simp only [common_eq_sum]; exact nsum_le (by grind)

theorem common_lt {B X S : Examples} {e : Nat} (hB : e ∈ B) (hX : e ∈ X) (hS : e ∉ S) :
    common B S < common B (X ++ S) := by
  simp only [common_eq_sum]; exact nsum_lt (by grind) hB (by grind)

end Teachcert.Teachers
