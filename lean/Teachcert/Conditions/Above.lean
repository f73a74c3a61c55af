import Teachcert.Conditions.Points

/-! Bounds from above. What a run has earned, with its point's value, never grows. -/

namespace Teachcert.Conditions
open Lean.Grind.OrderedRing (mul_pos)

variable {R P : Type} [Numbers R] {G : Game R P} {cert : Proof R P} {learner : Learner R P}
  {run : Run R P} {point : Point R P}

theorem stop_steps (h : G.pointOf cert.fact run = some point) :
    cert.Lists (stop.map (G.step cert.fact point)) ∧
      cert.worth (stop.map (G.step cert.fact point)) = 0 := by
  obtain ⟨notYet, _, _, total⟩ := point_some h
  refine ⟨by simp [Proof.Lists, stop, Game.step], ?_⟩
  simp only [stop, Proof.worth, List.map, sum_cons, greatest_cons, Proof.share, Game.step, total]
  generalize cert.fact.quantity = quantity at notYet
  cases quantity <;>
    simp [Quantity.isMean, Quantity.join, Quantity.remembers, greater, oneIf,
      Lean.Grind.Semiring.add_zero, Lean.Grind.Semiring.mul_zero, notYet]

section
variable (above : ¬ cert.fact.fromBelow) (legal : G.Legal cert.fact.cap learner)
  (accepted : cert.Accepted G (learner []))
include above legal accepted

theorem answer_above (inside : cert.Inside G run) (h : G.pointOf cert.fact run = some point) :
    let steps := (learner run).map (G.step cert.fact point)
    cert.Lists steps ∧ cert.worth steps ≤ cert.value point ∧
      (learner run = stop ∨ learner run ∈ G.answers point.position ∧
        (cert.fact.quantity = .endless → ¬ 1 ≤ cert.value point →
          steps.any (cert.isNearer point))) := by
  have ⟨nonneg, lists, condition⟩ := accepted.holds point (inside point h)
  rcases List.mem_cons.1 (legal run _ (position_of_current (point_some h).2.1)) with stops | mem
  · exact ⟨stops ▸ (stop_steps h).1, by rwa [stops, (stop_steps h).2], .inl stops⟩
  rw [← allowed_point h] at mem
  have listed : (learner run).map (G.step cert.fact point) ∈ cert.answers G point :=
    List.mem_map_of_mem mem
  rw [if_neg above] at condition
  have ⟨worth, nearer⟩ := Bool.and_eq_true .. ▸ List.all_eq_true.1 condition _ listed
  refine ⟨lists _ listed, of_decide_eq_true worth, .inr ⟨(List.mem_filter.1 mem).1, ?_⟩⟩
  intro endless low
  simpa [endless, low, -List.any_eq_true] using nearer

theorem mean_step (isMean : cert.fact.quantity.isMean) (run) (inside : cert.Inside G run)
    (going : (G.current run).isSome) : (∀ b ∈ learner run, cert.Inside G (b :: run)) ∧
      (average (learner run) fun b => cert.potential G (b :: run)) ≤ cert.potential G run := by
  have proper := legal.fair accepted.proper run going
  cases h : G.pointOf cert.fact run with
  | none =>
    have past (b) (mem : b ∈ learner run) := past_threshold h going (proper.2 b mem).2.2.2
    refine ⟨fun b mem => by simp [Proof.Inside, (past b mem).1], ?_⟩
    rw [← average_const proper (cert.potential G run)]
    refine average_le proper fun b mem => Std.le_of_eq ?_
    simp only [Proof.potential, Proof.rest, (past b mem).1, (past b mem).2.1, h]
  | some point =>
    have ⟨lists, worth, _⟩ := answer_above above legal accepted inside h
    refine ⟨fun b => inside_step h lists,
      Std.le_trans ((average_potential accepted.holds h proper lists isMean).1 above) ?_⟩
    rw [← join_mean isMean, Proof.potential, Proof.rest, h]
    exact join_mono _ _ worth

theorem first_mean (isMean : cert.fact.quantity.isMean) :
    (learner []).IsProper ∧ (G.current []).isSome ∧
    (∀ b ∈ learner [], cert.Inside G [b] ∧ 0 ≤ cert.potential G [b]) ∧
    (average (learner []) fun b => cert.potential G [b]) ≤ cert.bound G (learner []) := by
  have ⟨h, nothing⟩ := point_start accepted
  have proper := legal.fair accepted.proper [] (going_of_point h)
  refine ⟨proper, going_of_point h, fun b mem => ⟨inside_step h accepted.finite mem, ?_⟩, ?_⟩
  · have := share_nonneg accepted.holds h proper accepted.finite mem
    rwa [potential_step h, nothing, zero_join _ this]
  · have := (average_potential accepted.holds h proper accepted.finite isMean).1 above
    rwa [nothing, Lean.Grind.AddCommMonoid.zero_add] at this

theorem earned_above (isMean : cert.fact.quantity.isMean) (n) :
    G.mean learner (G.earned cert.fact.quantity) n [] ≤ cert.bound G (learner []) := by
  have ⟨proper, going, each, worth⟩ := first_mean above legal accepted isMean
  refine Std.le_trans ?_ worth
  cases n with
  | zero =>
    rw [Game.mean, (point_start accepted).2, ← average_const proper 0]
    exact average_le proper fun b mem => (each b mem).2
  | succ n =>
    rw [mean_succ, if_pos going]
    exact average_le proper fun b mem => (legal.fair accepted.proper).mean_le
      (fun _ inside => le_join _ _ (rest_nonneg accepted.holds inside))
      (mean_step above legal accepted isMean) n (each b mem).1

theorem every_run (isMost : ¬ cert.fact.quantity.isMean) (possible : G.Possible learner run) :
    run = [] ∨ cert.Inside G run ∧ cert.potential G run ≤ cert.bound G (learner []) := by
  induction possible with
  | start => exact .inl rfl
  | @step run b _ going mem ih =>
    have proper := legal.fair accepted.proper run going
    have share (point) : cert.share (G.step cert.fact point b) ≤
        cert.worth ((learner run).map (G.step cert.fact point)) := by
      rw [Proof.worth, if_neg isMost]; exact (le_greatest ..).2 _ (List.mem_map_of_mem mem)
    rcases ih with rfl | ⟨inside, within⟩
    · have ⟨h, nothing⟩ := point_start accepted
      refine .inr ⟨inside_step h accepted.finite mem, ?_⟩
      rw [potential_step h, nothing,
        zero_join _ (share_nonneg accepted.holds h proper accepted.finite mem)]
      exact share _
    cases h : G.pointOf cert.fact run with
    | none => exact absurd (past_threshold h going (proper.2 b mem).2.2.2).2.2.1 isMost
    | some point =>
      have ⟨lists, worth, _⟩ := answer_above above legal accepted inside h
      refine .inr ⟨inside_step h lists mem, Std.le_trans ?_ within⟩
      rw [potential_step h, Proof.potential, Proof.rest, h]
      exact join_mono _ _ (Std.le_trans (share point) worth)

end

theorem Statement.mean_above.proof : Statement.mean_above := by
  intro R P _ G cert learner isMean ends above legal accepted steps
  exact earned_eq (G := G) ends ▸ earned_above above legal accepted isMean steps

theorem Statement.most_above.proof : Statement.most_above := by
  intro R P _ G cert learner isMost above legal accepted run possible
  have ends : cert.fact.quantity ≠ .endless := fun h => isMost (congrArg Quantity.isMean h)
  refine earned_eq (G := G) ends ▸ (?_ : G.earned cert.fact.quantity run ≤ _)
  rcases every_run above legal accepted isMost possible with rfl | ⟨inside, within⟩
  · rw [(point_start accepted).2, Proof.bound, Proof.worth, if_neg isMost]
    exact (le_greatest ..).1
  · exact Std.le_trans (le_join _ _ (rest_nonneg accepted.holds inside)) within

theorem Statement.endless_above.proof : Statement.endless_above := by
  intro R P _ G cert cap fact ε hε
  have endless : cert.fact.quantity = .endless := by rw [fact]
  have above : ¬ cert.fact.fromBelow := by simp [fact]
  have isMean : cert.fact.quantity.isMean := by rw [endless]; rfl
  obtain rfl : cert.fact.cap = cap := by rw [fact]
  clear fact
  obtain ⟨δ, _, r, positive, small, _, limit⟩ := limits cert G
  obtain ⟨n, vanishes⟩ := gap_vanishes (P := P) positive small r 1 hε
  refine ⟨n + 1, fun learner legal accepted => ?_⟩
  have fair := legal.fair accepted.proper
  have potential (run) : cert.potential G run = cert.rest G run := by
    rw [Proof.potential, endless]; exact Lean.Grind.AddCommMonoid.zero_add _
  have point (run) (going : (G.current run).isSome) :
      ∃ point, G.pointOf cert.fact run = some point :=
    Option.isSome_iff_exists.1 (by simpa [Game.pointOf, endless, Quantity.exceededBy] using going)
  have one (n run) : G.mean learner (G.payoff .endless) n run ≤ 1 :=
    fair.mean_le (I := fun _ => True) (Φ := fun _ => 1) (fun _ _ => (oneIf_bounds _).2)
      (fun run _ going => ⟨by simp, Std.le_of_eq (average_const (fair run going) 1)⟩) n trivial
  have near := vanishes learner (cert.Inside G)
    (fun run => (G.current run).isSome ∧ ¬ 1 ≤ cert.rest G run) (cert.rankOf G)
    (fun n run => G.mean learner (G.payoff .endless) n run - cert.rest G run)
    ⟨?closed, ?step⟩ ?first
  case closed =>
    intro run inside shut n
    have := rest_nonneg accepted.holds inside
    by_cases going : (G.current run).isSome
    · have := one n run; clear one point potential vanishes limit; grind only
    · rw [mean_over going, Game.payoff, oneIf, if_neg going]
      clear one point potential vanishes limit; grind only
  case first =>
    refine fun run inside => ⟨?_, fun ⟨going, _⟩ => ?_⟩
    · have := rest_nonneg accepted.holds inside
      have := one 0 run; clear one point potential vanishes limit; grind only
    · obtain ⟨point, h⟩ := point run going
      rw [Proof.rankOf, h]; exact (limit point (inside point h)).2.1
  case step =>
    intro run inside ⟨going, low⟩
    have ⟨later, falls⟩ := mean_step above legal accepted isMean run inside going
    simp only [potential] at falls
    refine ⟨fair run going, later, fun n => ?_, ?_⟩
    · rw [average_sub, mean_succ, if_pos going]
      clear one point potential vanishes limit later; grind only
    obtain ⟨here, h⟩ := point run going
    rcases (answer_above above legal accepted inside h).2.2 with stops | ⟨mem, nearer⟩
    · rw [stops]; exact ⟨_, List.mem_cons_self, small, fun ⟨going, _⟩ => nomatch going⟩
    rw [Proof.rest, h] at low
    obtain ⟨b, hb, nearer⟩ := List.any_eq_true.1 (List.any_map ▸ nearer endless low)
    exact ⟨b, hb, (limit here (inside here h)).2.2 _ mem b hb ((fair run going).2 b hb).1,
      fun ⟨going, _⟩ => (point _ going).elim fun _ => nearer_step h nearer⟩
  have ⟨proper, going, each, worth⟩ := first_mean above legal accepted isMean
  have := average_le proper fun b mem => near _ (each b mem).1
  simp only [potential, average_sub, average_const proper] at this worth
  rw [mean_succ, if_pos going]
  clear one point potential vanishes limit near each; grind only

end Teachcert.Conditions
