import Teachcert.Conditions.Above

/-! From the game that is cut off to the real one, and the tails that need no values. -/

namespace Teachcert.Conditions
open Lean.Grind.OrderedRing (mul_pos mul_le_mul_of_nonneg_left)

variable {R P : Type} [Numbers R] {G : Game R P} {learner : Learner R P} {run : Run R P}
  {cap : Option Nat}

theorem Game.Legal.uncapped (legal : G.Legal cap learner) :
    G.Legal none learner := fun run p h => by
  have := legal run p h
  simp only [Game.allowed, List.mem_cons, List.mem_filter] at this ⊢
  exact this.imp id fun h => ⟨h.1, rfl⟩

theorem Game.Legal.fair_uncut (legal : G.Legal cap learner) (proper : G.IsProper) :
    G.uncut.Fair learner := Game.Legal.fair (G := G.uncut) (cap := cap) legal ⟨rfl, proper.2⟩

omit [Numbers R] in
theorem current_uncut (whole : (G.position run).any G.cut = false) :
    G.uncut.current run = G.current run := by
  change (G.position run).filter _ = (G.position run).filter _
  cases h : G.position run <;> simp_all [Option.filter, Game.uncut]

omit [Numbers R] in
theorem whole_of_going (going : (G.current run).isSome) : (G.position run).any G.cut = false := by
  obtain ⟨p, current⟩ := Option.isSome_iff_exists.1 going
  have := Option.filter_eq_some_iff.1 current; simp_all

theorem payoff_nonneg (amounts : ∀ b ∈ run, 0 ≤ b.amount) (quantity) :
    0 ≤ G.payoff quantity run := by
  cases quantity <;>
    first | exact (oneIf_bounds _).1 | exact (le_sum amounts).1 | exact (le_greatest ..).1

theorem Statement.cut_runs.proof : Statement.cut_runs := by
  intro R P _ G cert cap learner quantity ceiling steps fact legal accepted top real
  have fair := legal.fair_uncut accepted.proper
  refine ⟨fair.mean_le_const top steps .start, ?_⟩
  have atCut (n run) (possible : G.uncut.Possible learner run) (cut : (G.position run).any G.cut) :
      G.uncut.mean learner (G.uncut.payoff quantity) n run ≤
        G.payoff quantity run + ceiling * G.payoff .cut run := by
    have := fair.mean_le_const top n possible
    have := payoff_nonneg (G := G) (fair.amounts possible) quantity
    rw [show G.payoff .cut run = 1 from if_pos cut]; clear top; grind only
  have before (run) (whole : (G.position run).any G.cut = false) :
      G.uncut.payoff quantity run ≤ G.payoff quantity run + ceiling * G.payoff .cut run := by
    have : G.uncut.payoff quantity run = G.payoff quantity run := by
      cases quantity <;> simp only [Game.payoff, current_uncut whole, whole]
      simp [Game.uncut]
    rw [show G.payoff .cut run = 0 from if_neg (by simp [whole])]; clear top atCut; grind only
  have split (n run) (possible : G.uncut.Possible learner run) :
      G.uncut.mean learner (G.uncut.payoff quantity) n run ≤
        G.mean learner (fun run => G.payoff quantity run + ceiling * G.payoff .cut run) n run := by
    induction n generalizing run with
    | zero =>
      cases cut : (G.position run).any G.cut
      · exact before run cut
      · exact atCut 0 run possible cut
    | succ n ih =>
      cases cut : (G.position run).any G.cut
      · rw [mean_succ, mean_succ, ← current_uncut cut]; split
        next going => exact average_le (fair run going) fun b mem => ih _ (possible.step going mem)
        next => exact before run cut
      · rw [mean_over (G := G) fun going => by simp [whole_of_going going] at cut]
        exact atCut _ run possible cut
  have rare := earned_above (cert := cert) (by simp [fact]) (fact ▸ legal.uncapped) accepted
    (by rw [fact]; rfl) steps
  rw [fact, earned_eq (by simp)] at rare
  have := mul_le_mul_of_nonneg_left rare
    (Std.le_trans (payoff_nonneg (run := []) (by simp) _) (top [] .start))
  have := mean_linear (G := G) (learner := learner) .. ▸ split steps [] .start
  clear top atCut before split; grind only

theorem Statement.never_cut.proof : Statement.never_cut := by
  intro R P _ G cert cap learner fact legal accepted zero run possible
  have above : ¬ cert.fact.fromBelow := by simp [fact]
  have isMean : cert.fact.quantity.isMean := by rw [fact]; rfl
  replace legal : G.Legal cert.fact.cap learner := fact ▸ legal.uncapped
  have earned (run) (inside : cert.Inside G run) : G.payoff .cut run ≤ cert.potential G run := by
    rw [Proof.potential, fact]; exact le_join _ _ (rest_nonneg accepted.holds inside)
  suffices G.Possible learner run ∧
      (run = [] ∨ cert.Inside G run ∧ cert.potential G run ≤ 0) from this.1
  induction possible with
  | start => exact ⟨.start, .inl rfl⟩
  | @step run b _ going mem ih =>
    have ⟨going, later, nothing⟩ : (G.current run).isSome ∧
        (∀ b ∈ learner run, cert.Inside G (b :: run)) ∧
        (average (learner run) fun b => cert.potential G (b :: run)) ≤ 0 := by
      rcases ih.2 with rfl | ⟨inside, nothing⟩
      · have ⟨_, going, each, worth⟩ := first_mean above legal accepted isMean
        exact ⟨going, fun b mem => (each b mem).1, Std.le_trans worth zero⟩
      rw [current_uncut (Bool.eq_false_iff.2 fun cut => ?_)] at going
      · have ⟨later, falls⟩ := mean_step above legal accepted isMean run inside going
        exact ⟨going, later, Std.le_trans falls nothing⟩
      · have := Std.le_trans (earned run inside) nothing
        rw [show G.payoff .cut run = 1 from if_pos cut] at this
        exact Std.not_le.2 Lean.Grind.OrderedRing.zero_lt_one this
    have proper := legal.fair accepted.proper run going
    refine ⟨ih.1.step going mem, .inr ⟨later b mem, Std.not_lt.1 fun positive => ?_⟩⟩
    refine Std.not_le.2 (mul_pos (proper.2 b mem).1 positive) (Std.le_trans ?_ nothing)
    exact (le_sum (f := fun b : Branch R P => b.chance * cert.potential G (b :: run)) fun b mem =>
      Lean.Grind.OrderedRing.mul_nonneg (Std.le_of_lt (proper.2 b mem).1)
        (Std.le_trans (oneIf_bounds _).1 (earned _ (later b mem)))).2 b mem

theorem Statement.plain_tails.proof : Statement.plain_tails := by
  intro R P _ G cap learner above orEqual steps proper legal tail
  have fair := legal.fair proper
  refine ⟨fun past => fair.mean_const (fun run possible => ?_) steps .start,
    fun most within short => fair.mean_const (fun run possible => ?_) steps .start⟩
  · exact if_pos (exceeded_mono (le_sum (fair.amounts possible)).1 past)
  · exact if_neg fun past => short (exceeded_mono (within run possible) past)

end Teachcert.Conditions
