import Teachcert.Teachers.Round

/-! The potential that stands for Lemma 2, and why no round raises its mean. -/

namespace Teachcert.Teachers

variable {ω g : Nat} {p : Rat} {w : Weights} {B : Examples} {alive : List Examples}
  {pick : Weights → Examples → Law Examples}

/-- `pick` gives errors of the offer, and misses d units of increase with probability ≤ p^d. -/
structure Sampler (ω : Nat) (p : Rat) (pick : Weights → Examples → Law Examples) : Prop where
  nonneg : 0 ≤ p
  le_one : p ≤ 1
  proper : ∀ w B, (pick w B).IsProper
  support : ∀ {w B}, B.Nodup → (pick w B).Always fun X => ∀ e ∈ X, e ∈ B
  misses : ∀ {w B h}, h.Nodup → (pick w B).mean (missed h) ≤ p ^ sum h (increase ω w B)

theorem base_sampler (hω : 0 < ω) (r : Nat) : Sampler ω (q ω r) (sample ω r) where
  nonneg := q_nonneg hω r
  le_one := q_le_one hω r
  proper _ _ := proper_sample
  support nodup := (sample_support nodup).imp fun _ h => h.2
  misses := sample_misses hω

/-- Bounds the chance that h gains g units of weight, counted from the start, and is never hit. -/
def risk (p : Rat) (g : Nat) (w : Weights) (h : Examples) : Rat := p ^ (h.length + g - sum h w)

theorem risk_start (g : Nat) (h : Examples) : risk p g (fun _ => 1) h = p ^ g := by
  simp [risk, nsum_const]

theorem risk_round (sampler : Sampler ω p pick) {h : Examples} (nodup : h.Nodup) :
    ((pick w B).mean fun X => risk p g (raised ω w B) h * missed h X) ≤ risk p g w h := by
  rw [mean_mul]
  refine Rat.le_trans
    (Rat.mul_le_mul_of_nonneg_left (sampler.misses nodup) (Rat.pow_nonneg sampler.nonneg)) ?_
  rw [risk, ← Lean.Grind.Semiring.pow_add, sum_raised]
  exact pow_antitone sampler.nonneg sampler.le_one (by omega)

/-- The sum of the risks of the sets that are still alive. -/
def potential (p : Rat) (g : Nat) (w : Weights) (alive : List Examples) : Rat :=
  sum alive (risk p g w)

theorem potential_nonneg (p₀ : 0 ≤ p) : 0 ≤ potential p g w alive :=
  sum_nonneg fun _ _ => Rat.pow_nonneg p₀

theorem potential_start (p₀ : 0 ≤ p) (g : Nat) {n : Nat} (few : alive.length ≤ n) :
    potential p g (fun _ => 1) alive ≤ n * p ^ g := by
  rw [potential, sum_congr fun h _ => risk_start g h, sum_const]
  exact Rat.mul_le_mul_of_nonneg_right (Rat.natCast_le_natCast.2 few) (Rat.pow_nonneg p₀)

def survivors (alive : List Examples) (X : Examples) : List Examples :=
  alive.filter (common · X = 0)

theorem potential_survivors (X : Examples) :
    potential p g w (survivors alive X) = sum alive fun h => risk p g w h * missed h X := by
  simp only [potential, survivors, missed]
  induction alive with
  | nil => rfl
  | cons h alive ih => by_cases c : common h X = 0 <;> simp [c, ih, Rat.zero_add]

theorem potential_shrinks (p₀ : 0 ≤ p) (X : Examples) :
    potential p g w (survivors alive X) ≤ potential p g w alive := by
  rw [potential_survivors]
  exact sum_le fun h _ => by unfold missed; split <;> simp [risk, Rat.pow_nonneg p₀]

/-- Lemma 3 for one round. With FAIL counted as 1, the mean of the potential does not grow. -/
theorem weighted_mean_of_ne (sampler : Sampler ω p pick) (ne : B ≠ [])
    (nodup : IsClass alive) (mem : B ∈ alive) (gained : B.length + g ≤ sum B (raised ω w B))
    {F : Reply Weights → Rat} (rest : Rat) (fail : F .fail ≤ 1 + rest)
    (send : ∀ X, (∀ e ∈ X, e ∈ B) →
      F (.send X (raised ω w B)) ≤ potential p g (raised ω w B) (survivors alive X) + rest) :
    ((weighted ω pick).respond w B).mean F ≤ potential p g w alive + rest := by
  rw [weighted_respond, if_neg ne, mean_map]
  refine Rat.le_trans ((sampler.proper w B).mean_le
    (g := fun X => potential p g (raised ω w B) (survivors alive X) + rest)
    ((sampler.support (nodup B mem)).imp fun X h => ?_)) ?_
  · split
    · have : risk p g (raised ω w B) B ≤ potential p g (raised ω w B) (survivors alive X) :=
        le_sum (fun _ _ => Rat.pow_nonneg sampler.nonneg) (by simp [survivors, mem, ‹X = []›])
      rw [risk, Nat.sub_eq_zero_of_le gained, Rat.pow_zero] at this
      exact Rat.le_trans fail (Rat.add_le_add_right.2 this)
    · exact send X h
  · simp only [mean_add, (sampler.proper w B).mean_const, potential_survivors, mean_sum]
    exact Rat.add_le_add_right.2 (sum_le fun h hh => risk_round sampler (nodup h hh))

theorem weighted_mean (sampler : Sampler ω p pick) (nodup : IsClass alive)
    (offered : B ≠ [] → B ∈ alive ∧ B.length + g ≤ sum B (raised ω w B))
    {F : Reply Weights → Rat} (accept : F .accept ≤ potential p g w alive) (fail : F .fail ≤ 1)
    (send : ∀ X, F (.send X (raised ω w B)) ≤ potential p g (raised ω w B) (survivors alive X)) :
    ((weighted ω pick).respond w B).mean F ≤ potential p g w alive := by
  by_cases empty : B = []
  · simpa [weighted_respond, empty] using accept
  · rw [← Rat.add_zero (potential ..)]
    exact weighted_mean_of_ne sampler empty nodup (offered empty).1 (offered empty).2 0
      (by rwa [Rat.add_zero]) fun X _ => by rw [Rat.add_zero]; exact send X

end Teachcert.Teachers
