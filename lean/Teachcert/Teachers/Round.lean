import Teachcert.Teachers.Draws

/-! One round of A_base: what it spends, and why the potential does not grow. -/

namespace Teachcert.Teachers

variable {ω r : Nat} {w : Weights} {B : Examples}

def raised (ω : Nat) (w : Weights) (B : Examples) : Weights :=
  fun e => if e ∈ B then 2 ^ doublingsUntil (2 * ω) (sum B w) * w e else w e

def increase (ω : Nat) (w : Weights) (B : Examples) : Weights := fun e => raised ω w B e - w e

def halve (ω : Nat) (w : Weights) (B : Examples) : Nat :=
  if sum B (increase ω w B) ≤ 2 * ω then 1 else 2

def sample (ω r : Nat) (w : Weights) (B : Examples) : Law Examples :=
  draws B (fun e => (increase ω w B e : Nat) / (halve ω w B * (2 * ω) : Nat)) (halve ω w B * r)

theorem base_respond : (base ω r).respond w B = if B = [] then certain .accept else
    (sample ω r w B).map fun X => if X = [] then .fail else .send X (raised ω w B) := rfl

def Positive (w : Weights) : Prop := ∀ e, 0 < w e

theorem positive_one : Positive fun _ => 1 := fun _ => Nat.one_pos

theorem le_raised (e : Nat) : w e ≤ raised ω w B e := by
  unfold raised; split
  · exact Nat.le_mul_of_pos_left _ (Nat.two_pow_pos _)
  · exact Nat.le_refl _

theorem Positive.raised (h : Positive w) : Positive (raised ω w B) :=
  fun e => Nat.lt_of_lt_of_le (h e) (le_raised e)

theorem Positive.length_le (h : Positive w) (B : Examples) : B.length ≤ sum B w := by
  simpa [nsum_const] using nsum_le (xs := B) (f := fun _ => 1) fun e _ => h e

theorem sum_raised (h : Examples) : sum h (raised ω w B) = sum h w + sum h (increase ω w B) := by
  rw [← nsum_add]
  exact sum_congr fun e _ => (Nat.add_sub_cancel' (le_raised e)).symm

theorem sum_raised_self :
    sum B (raised ω w B) = 2 ^ doublingsUntil (2 * ω) (sum B w) * sum B w := by
  rw [← nsum_mul]
  exact sum_congr fun e he => if_pos he

theorem raised_reaches (pos : Positive w) (ne : B ≠ []) : 2 * ω ≤ sum B (raised ω w B) :=
  sum_raised_self ▸ doublings_reach _
    (Nat.lt_of_lt_of_le (List.length_pos_iff.2 ne) (pos.length_le B))

theorem halve_cases : halve ω w B = 1 ∨ halve ω w B = 2 := by unfold halve; split <;> simp

/-- The increases sum to at most 2, and to more than 1 only after two doublings. -/
theorem halve_spec : sum B (increase ω w B) ≤ halve ω w B * (2 * ω) ∧
    (0 < doublingsUntil (2 * ω) (sum B w) → halve ω w B ≤ doublingsUntil (2 * ω) (sum B w)) := by
  have total := (sum_raised (ω := ω) (w := w) (B := B) B).symm.trans sum_raised_self
  unfold halve
  match h : doublingsUntil (2 * ω) (sum B w) with
  | 0 => rw [h] at total; split <;> omega
  | 1 => have := doublings_needed h; rw [h] at total; split <;> omega
  | j + 2 =>
    have := doublings_needed h
    rw [h, Nat.pow_succ, Nat.mul_right_comm] at total
    split <;> omega

theorem proper_sample (hω : 0 < ω) : (sample ω r w B).IsProper := by
  refine proper_draws (fun _ => div_nonneg _ _) ?_ _
  rw [sum_div]
  exact div_le_one halve_spec.1 (by rcases @halve_cases ω w B with h | h <;> rw [h] <;> omega)

theorem proper_base (hω : 0 < ω) : (base ω r).IsProper := fun w B => by
  rw [base_respond]; split
  · exact proper_certain _
  · exact (proper_sample hω).map _

theorem sample_support (nodup : B.Nodup) : (sample ω r w B).Always fun X =>
    X.length ≤ r * doublingsUntil (2 * ω) (sum B w) ∧ ∀ e ∈ X, e ∈ B := by
  refine (draws_support nodup _).imp fun X ⟨few, drawn⟩ => ⟨?_, fun e he => (drawn e he).1⟩
  by_cases pos : 0 < doublingsUntil (2 * ω) (sum B w)
  · exact Nat.le_trans few (Nat.mul_comm .. ▸ Nat.mul_le_mul_left r (halve_spec.2 pos))
  · have : X = [] := List.eq_nil_iff_forall_not_mem.2 fun e he => (drawn e he).2 <| by
      simp [increase, raised, Nat.eq_zero_of_not_pos pos, Rat.div_def]
    simp [this]

/-- The three replies of A_base, with what is known of each. -/
theorem base_always {P : Reply Weights → Prop} (nodup : B.Nodup) (accept : B = [] → P .accept)
    (fail : B ≠ [] → P .fail)
    (send : ∀ X, X ≠ [] → X.length ≤ r * doublingsUntil (2 * ω) (sum B w) → (∀ e ∈ X, e ∈ B) →
      P (.send X (raised ω w B))) : ((base ω r).respond w B).Always P := by
  rw [base_respond]; split
  · exact always_certain (accept ‹_›)
  · refine (sample_support nodup).map fun X h => ?_
    split
    · exact fail ‹_›
    · exact send X ‹_› h.1 h.2

/-- How often the members of T can still be doubled. -/
def room (ω : Nat) (T : Examples) (w : Weights) : Nat := sum T fun e => doublingsUntil (2 * ω) (w e)

theorem room_start (ω : Nat) (T : Examples) : room ω T (fun _ => 1) ≤ T.length * L ω := by
  rw [room, nsum_const]; exact Nat.mul_le_mul_left _ (doublings_le_L ω)

/-- Each doubling uses up room of every member of T in B. -/
theorem room_raised (pos : Positive w) (nodup : B.Nodup) {T : Examples} {c : Nat}
    (meets : B ≠ [] → c ≤ common B T) :
    room ω T (raised ω w B) + doublingsUntil (2 * ω) (sum B w) * c ≤ room ω T w := by
  have along : doublingsUntil (2 * ω) (sum B w) * c ≤
      doublingsUntil (2 * ω) (sum B w) * sum T fun e => if e ∈ B then 1 else 0 := by
    by_cases empty : B = []
    · rw [empty, doublingsUntil]; simp
    · exact Nat.mul_le_mul_left _ <|
        Nat.le_trans (meets empty) (common_eq_sum B T ▸ nsum_swap nodup T fun _ => 1)
  refine Nat.le_trans (Nat.add_le_add_left along _) ?_
  rw [room, ← nsum_mul, ← nsum_add]
  refine nsum_le fun e _ => ?_
  by_cases he : e ∈ B
  · simpa [raised, he] using doublings_left (pos e) (le_nsum w he)
  · simp [raised, he]

theorem sample_misses (hω : 0 < ω) {h : Examples} (nodup : h.Nodup) :
    (sample ω r w B).mean (missed h) ≤ q ω r ^ sum h (increase ω w B) := by
  let d := sum B fun e => if e ∈ h then increase ω w B e else 0
  have most : d ≤ sum B (increase ω w B) := nsum_le fun e _ => by split <;> omega
  have least : sum h (increase ω w B) ≤ d := by
    refine Nat.le_trans (nsum_le fun e _ => ?_) (nsum_swap nodup B _)
    by_cases he : e ∈ B <;> simp [he, increase, raised]
  refine Rat.le_trans ?_ (pow_antitone (q_nonneg hω r) (q_le_one hω r) least)
  refine Rat.le_trans ?_ (miss_le hω halve_cases (Nat.le_trans most halve_spec.1) r)
  rw [sample, mean_missed, ← sum_div, sum_congr (g := fun e =>
    ((if e ∈ h then increase ω w B e else 0 : Nat) : Rat) / (halve ω w B * (2 * ω) : Nat))]
  · exact Rat.le_refl
  · intro e _; split <;> simp [Rat.div_def]

/-- Bounds the chance that h gains g units of weight, counted from the start, and is never hit. -/
def risk (ω r g : Nat) (w : Weights) (h : Examples) : Rat := q ω r ^ (h.length + g - sum h w)

theorem risk_nonneg (hω : 0 < ω) {g : Nat} {h : Examples} : 0 ≤ risk ω r g w h :=
  Rat.pow_nonneg (q_nonneg hω r)

theorem risk_start (g : Nat) (h : Examples) : risk ω r g (fun _ => 1) h = q ω r ^ g := by
  simp [risk, nsum_const]

theorem risk_round (hω : 0 < ω) {h : Examples} (nodup : h.Nodup) (g : Nat) :
    ((sample ω r w B).mean fun X => risk ω r g (raised ω w B) h * missed h X) ≤ risk ω r g w h := by
  rw [mean_mul]
  refine Rat.le_trans (Rat.mul_le_mul_of_nonneg_left (sample_misses hω nodup) (risk_nonneg hω)) ?_
  rw [risk, ← Lean.Grind.Semiring.pow_add, sum_raised]
  exact pow_antitone (q_nonneg hω r) (q_le_one hω r) (by omega)

/-- The sum of the risks of the sets that are still alive. -/
def potential (ω r g : Nat) (w : Weights) (alive : List Examples) : Rat := sum alive (risk ω r g w)

theorem potential_nonneg (hω : 0 < ω) {g : Nat} {alive : List Examples} :
    0 ≤ potential ω r g w alive := sum_nonneg fun _ _ => risk_nonneg hω

theorem potential_start (hω : 0 < ω) (g : Nat) {alive : List Examples} {n : Nat}
    (few : alive.length ≤ n) : potential ω r g (fun _ => 1) alive ≤ n * q ω r ^ g := by
  rw [potential, sum_congr fun h _ => risk_start g h, sum_const]
  exact Rat.mul_le_mul_of_nonneg_right (Rat.natCast_le_natCast.2 few)
    (Rat.pow_nonneg (q_nonneg hω r))

def survivors (alive : List Examples) (X : Examples) : List Examples :=
  alive.filter (common · X = 0)

/-- Lemma 3 for one round. With FAIL counted as 1, the mean of the potential does not grow. -/
theorem base_mean_of_ne (hω : 0 < ω) {g : Nat} {alive : List Examples} (ne : B ≠ [])
    (nodup : IsClass alive) (mem : B ∈ alive) (gained : B.length + g ≤ sum B (raised ω w B))
    {F : Reply Weights → Rat} (rest : Rat) (fail : F .fail ≤ 1 + rest)
    (send : ∀ X, (∀ e ∈ X, e ∈ B) →
      F (.send X (raised ω w B)) ≤ potential ω r g (raised ω w B) (survivors alive X) + rest) :
    ((base ω r).respond w B).mean F ≤ potential ω r g w alive + rest := by
  rw [base_respond, if_neg ne]
  have spread (X) : potential ω r g (raised ω w B) (survivors alive X) =
      sum alive fun h => risk ω r g (raised ω w B) h * missed h X := by
    clear nodup send mem
    simp only [potential, survivors, missed]
    induction alive with
    | nil => rfl
    | cons h alive ih => by_cases c : common h X = 0 <;> simp [c, ih, Rat.zero_add]
  rw [mean_map]
  refine Rat.le_trans ((proper_sample hω).mean_le
    (g := fun X => potential ω r g (raised ω w B) (survivors alive X) + rest)
    ((sample_support (nodup B mem)).imp fun X h => ?_)) ?_
  · split
    · have : risk ω r g (raised ω w B) B ≤ potential ω r g (raised ω w B) (survivors alive X) :=
        le_sum (fun _ _ => risk_nonneg hω) (by simp [survivors, mem, ‹X = []›])
      rw [risk, Nat.sub_eq_zero_of_le gained, Rat.pow_zero] at this
      exact Rat.le_trans fail (Rat.add_le_add_right.2 this)
    · exact send X h.2
  · simp only [mean_add, (proper_sample hω).mean_const, spread, mean_sum]
    exact Rat.add_le_add_right.2 (sum_le fun h hh => risk_round hω (nodup h hh) g)

theorem base_mean (hω : 0 < ω) {g : Nat} {alive : List Examples} (nodup : IsClass alive)
    (offered : B ≠ [] → B ∈ alive ∧ B.length + g ≤ sum B (raised ω w B))
    {F : Reply Weights → Rat} (accept : F .accept ≤ potential ω r g w alive) (fail : F .fail ≤ 1)
    (send : ∀ X, F (.send X (raised ω w B)) ≤ potential ω r g (raised ω w B) (survivors alive X)) :
    ((base ω r).respond w B).mean F ≤ potential ω r g w alive := by
  by_cases empty : B = []
  · simpa [base_respond, empty] using accept
  · rw [← Rat.add_zero (potential ..)]
    exact base_mean_of_ne hω empty nodup (offered empty).1 (offered empty).2 0
      (by rwa [Rat.add_zero]) fun X _ => by rw [Rat.add_zero]; exact send X

end Teachcert.Teachers
