import Teachcert.Conditions.Cuts

/-! Bounds from below. The learner gives an answer that earns each point's value. -/

namespace Teachcert.Conditions

variable {R P : Type} [Numbers R] {G : Game R P} {cert : Proof R P} {learner : Learner R P}
  {first : Answer R P} {run : Run R P}

def Proof.Earns (cert : Proof R P) (G : Game R P) (point : Point R P)
    (answer : Answer R P) : Prop :=
  let steps := answer.map (G.step cert.fact point)
  let nearer := steps.filter (cert.isNearer point)
  answer ∈ G.answers point.position ∧ cert.Lists steps ∧ nearer ≠ [] ∧
    cert.value point ≤ cert.worth (if cert.fact.quantity.isMean then steps else nearer)

theorem exists_learner (below : cert.fact.fromBelow) (holds : cert.Holds G)
    (allowed : first ∈ G.allowed cert.fact.cap 0 G.start) :
    ∃ learner, G.Persists cert.fact.cap learner ∧ learner [] = first ∧
      ∀ run, run ≠ [] → cert.Inside G run → ¬ cert.rest G run ≤ 0 →
        ∃ point, G.pointOf cert.fact run = some point ∧ cert.Earns G point (learner run) := by
  have (run : Run R P) : ∃ answer, (∀ p, G.position run = some p →
      let allowed := G.allowed cert.fact.cap (run.countP (·.wrong)) p
      answer ∈ allowed ∨ allowed = [] ∧ answer = stop) ∧ (run = [] → answer = first) ∧
      (run ≠ [] → cert.Inside G run → ¬ cert.rest G run ≤ 0 →
        ∃ point, G.pointOf cert.fact run = some point ∧ cert.Earns G point answer) := by
    by_cases begun : run = []
    · subst begun
      exact ⟨first, by rintro _ ⟨⟩; exact .inl allowed, fun _ => rfl, fun h => absurd rfl h⟩
    by_cases owed : cert.Inside G run ∧ ¬ cert.rest G run ≤ 0
    case neg =>
      refine ⟨((G.position run).elim []
          (G.allowed cert.fact.cap (run.countP (·.wrong)))).headD stop,
        fun p h => ?_, (absurd · begun), fun _ inside more => absurd ⟨inside, more⟩ owed⟩
      simp only [h, Option.elim]; cases G.allowed _ _ p <;> simp
    have ⟨inside, more⟩ := owed
    rw [Proof.rest] at more
    cases h : G.pointOf cert.fact run with
    | none => exact absurd (Std.le_refl _) (h ▸ more)
    | some point =>
      rw [h] at more
      have ⟨_, lists, condition⟩ := holds point (inside point h)
      rw [if_pos below, Proof.someAnswerEarnsIt, Bool.or_eq_true, List.any_eq_true] at condition
      obtain ⟨steps, listed, earns⟩ := condition.resolve_left (by simpa using more)
      obtain ⟨answer, mem, rfl⟩ := List.mem_map.1 listed
      simp only [Bool.and_eq_true, decide_eq_true_eq, Bool.not_eq_true', List.isEmpty_eq_false_iff]
        at earns
      refine ⟨answer, fun p here => .inl ?_, (absurd · begun),
        fun _ _ _ => ⟨point, rfl, (List.mem_filter.1 mem).1, lists _ listed, earns⟩⟩
      cases (position_of_current (point_some h).2.1).symm.trans here
      exact allowed_point h ▸ mem
  obtain ⟨learner, spec⟩ := Classical.axiomOfChoice this
  exact ⟨learner, fun run => (spec run).1, (spec []).2.1 rfl, fun run => (spec run).2.2⟩

theorem Game.Persists.legal {cap} (h : G.Persists cap learner) : G.Legal cap learner :=
  fun run p here => (h run p here).elim (.tail _) fun stops => stops.2 ▸ .head _

theorem mean_uncut {f : Run R P → R} (fair : G.uncut.Fair learner)
    (grows : ∀ run b, 0 ≤ b.amount → f run ≤ f (b :: run)) (n run) :
    G.mean learner f n run ≤ G.uncut.mean learner f n run := by
  induction n generalizing run with
  | zero => exact Std.le_refl _
  | succ n ih =>
    rw [mean_succ]; split
    next going =>
      rw [← current_uncut (whole_of_going going)] at going
      rw [mean_succ, if_pos going]; exact average_le (fair run going) fun b _ => ih _
    next => exact fair.le_mean grows _ _

theorem total_grows {quantity : Quantity R} (h : quantity matches .mean | .tail ..) (G : Game R P) :
    quantity.isMean ∧ quantity ≠ .endless ∧ G.uncut.payoff quantity = G.payoff quantity ∧
      ∀ run b, 0 ≤ b.amount → G.payoff quantity run ≤ G.payoff quantity (b :: run) := by
  have le (run : Run R P) (b) (h : 0 ≤ b.amount) :
      sum run (·.amount) ≤ sum (b :: run) (·.amount) := by
    simp; grind only
  cases quantity with
  | mean => exact ⟨rfl, by simp, rfl, le⟩
  | tail above orEqual =>
    refine ⟨rfl, by simp, rfl, fun run b h => ?_⟩
    by_cases past : (Quantity.tail above orEqual).exceededBy (sum run (·.amount))
    · simp only [Game.payoff, past, exceeded_mono (le run b h) past]; exact Std.le_refl _
    · rw [show G.payoff (.tail above orEqual) run = 0 from if_neg past]; exact (oneIf_bounds _).1
  | _ => cases h

theorem Statement.mean_below.proof : Statement.mean_below := by
  intro R P _ G cert first kind below allowed accepted
  obtain ⟨learner, persists, rfl, earns⟩ := exists_learner below accepted.holds allowed
  refine ⟨learner, persists, rfl, fun ε hε => ?_⟩
  have ⟨isMean, ends, same, grows⟩ := total_grows (quantity := cert.fact.quantity) kind G
  have fair := persists.legal.fair accepted.proper
  have potential (run) :
      cert.potential G run = G.payoff cert.fact.quantity run + cert.rest G run := by
    rw [Proof.potential, join_mean isMean, earned_eq ends]
  obtain ⟨δ, M, r, positive, small, M₀, limit⟩ := limits cert G
  obtain ⟨n, vanishes⟩ := gap_vanishes (P := P) positive small r M hε
  have near := vanishes learner (fun run => run ≠ [] ∧ cert.Inside G run) (¬ cert.rest G · ≤ 0)
    (cert.rankOf G)
    (fun n run => cert.potential G run - G.mean learner (G.payoff cert.fact.quantity) n run)
    ⟨?closed, ?step⟩ ?first
  case closed =>
    intro run _ shut n
    have := fair.le_mean grows n run
    rw [potential]; clear potential vanishes limit earns grows; grind only
  case first =>
    refine fun run ⟨begun, inside⟩ => ⟨?_, fun more => ?_⟩
    · have : cert.rest G run ≤ M := by
        unfold Proof.rest; cases h : G.pointOf cert.fact run
        · exact M₀
        · exact (limit _ (inside _ h)).1
      rw [potential, Game.mean]; clear potential vanishes limit earns grows; grind only
    · obtain ⟨point, h, _⟩ := earns run begun inside more
      rw [Proof.rankOf, h]; exact (limit point (inside point h)).2.1
  case step =>
    intro run ⟨begun, inside⟩ more
    obtain ⟨point, h, mem, lists, nearer, worth⟩ := earns run begun inside more
    have going := going_of_point h
    have later (b) (hb : b ∈ learner run) := inside_step h lists hb
    refine ⟨fair run going, fun b hb => ⟨by simp, later b hb⟩, fun n => ?_, ?_⟩
    · have := (average_potential accepted.holds h (fair run going) lists isMean).2 below
      rw [if_pos isMean] at worth
      rw [earned_eq ends] at this
      rw [average_sub, mean_succ, if_pos going, potential run, Proof.rest, h, Option.elim]
      clear potential vanishes limit earns grows later; grind only
    obtain ⟨_, listed⟩ := List.exists_mem_of_ne_nil _ nearer
    have ⟨listed, nearer⟩ := List.mem_filter.1 listed
    obtain ⟨b, hb, rfl⟩ := List.mem_map.1 listed
    refine ⟨b, hb, (limit point (inside point h)).2.2 _ mem b hb ((fair run going).2 b hb).1,
      fun more => ?_⟩
    obtain ⟨_, h', _⟩ := earns _ (by simp) (later b hb) more
    exact nearer_step h nearer h'
  have ⟨h, nothing⟩ := point_start accepted
  have proper := fair [] (going_of_point h)
  have worth := (average_potential accepted.holds h proper accepted.finite isMean).2 below
  have gap := average_le proper fun b mem => near _ ⟨by simp, inside_step h accepted.finite mem⟩
  have real := mean_uncut (persists.legal.fair_uncut accepted.proper) grows (n + 1) []
  rw [mean_succ, if_pos (going_of_point h)] at real
  rw [average_sub, average_const proper] at gap
  refine ⟨n + 1, ?_⟩
  show cert.worth (List.map _ _) ≤ G.uncut.mean learner (G.uncut.payoff cert.fact.quantity) _ _ + ε
  rw [same]; clear potential vanishes limit earns grows near same kind; grind only

theorem Statement.most_below.proof : Statement.most_below := by
  intro R P _ G cert first isMost below allowed accepted
  obtain ⟨learner, persists, rfl, earns⟩ := exists_learner below accepted.holds allowed
  refine ⟨learner, persists, rfl, ?_⟩
  have fair := persists.legal.fair accepted.proper
  have earned : G.earned cert.fact.quantity = G.uncut.payoff cert.fact.quantity := by
    have isMost : ¬ cert.fact.quantity.isMean := isMost
    generalize cert.fact.quantity = quantity at isMost
    cases quantity <;> first | rfl | exact absurd rfl isMost
  -- Among some of an answer's branches, one has the greatest share.
  have best {run point} (p : Step R P → Bool) (h : G.pointOf cert.fact run = some point)
      (lists : cert.Lists ((learner run).map (G.step cert.fact point)))
      (possible : G.uncut.Possible learner run)
      (some : ((learner run).map (G.step cert.fact point)).filter p ≠ []) :
      ∃ b, p (G.step cert.fact point b) ∧ G.uncut.Possible learner (b :: run) ∧
        cert.Inside G (b :: run) ∧ cert.fact.quantity.join (G.earned cert.fact.quantity run)
          (cert.worth (((learner run).map (G.step cert.fact point)).filter p))
            ≤ cert.potential G (b :: run) := by
    have going := going_of_point h
    obtain ⟨_, mem, most⟩ := greatest_attained (f := cert.share) some fun _ mem => by
      obtain ⟨b, hb, rfl⟩ := List.mem_map.1 (List.mem_filter.1 mem).1
      exact share_nonneg accepted.holds h (fair run going) lists hb
    obtain ⟨b, hb, rfl⟩ := List.mem_map.1 (List.mem_filter.1 mem).1
    refine ⟨b, (List.mem_filter.1 mem).2,
      possible.step (current_uncut (whole_of_going going) ▸ going) hb, inside_step h lists hb, ?_⟩
    rw [potential_step h, Proof.worth, if_neg isMost]; exact join_mono _ _ most
  have reach (k) : ∀ run, run ≠ [] → cert.Inside G run → G.uncut.Possible learner run →
      (¬ cert.rest G run ≤ 0 → cert.rankOf G run < k) → ∃ last, G.uncut.Possible learner last ∧
        cert.potential G run ≤ G.earned cert.fact.quantity last := by
    induction k using Nat.strongRecOn with | _ k ih
    intro run begun inside possible low
    by_cases more : cert.rest G run ≤ 0
    · refine ⟨run, possible, Std.le_trans (join_mono _ _ more) ?_⟩
      have := earned ▸ payoff_nonneg (G := G.uncut)
        ((persists.legal.fair_uncut accepted.proper).amounts possible) cert.fact.quantity
      generalize G.earned _ run = x at this
      clear ih best earns earned low
      cases cert.fact.quantity <;> simp only [Quantity.join, greater] <;> grind only
    obtain ⟨point, h, _, lists, nearer, worth⟩ := earns run begun inside more
    obtain ⟨b, nearer, possible, inside, le⟩ := best _ h lists possible nearer
    obtain ⟨last, possible, le'⟩ := ih _ (low more) _ (by simp) inside possible fun more =>
      (earns _ (by simp) inside more).elim fun _ h' => nearer_step h nearer h'.1
    refine ⟨last, possible, Std.le_trans ?_ (Std.le_trans le le')⟩
    rw [if_neg isMost] at worth
    rw [Proof.potential, Proof.rest, h]; exact join_mono _ _ worth
  have ⟨h, nothing⟩ := point_start accepted
  have all (steps : List (Step R P)) : steps.filter (fun _ => true) = steps := by simp
  obtain ⟨b, _, possible, inside, le⟩ := best (fun _ => true) h accepted.finite .start <| by
    rw [all, ne_eq, List.map_eq_nil_iff]
    exact fun none => Std.ne_of_lt Lean.Grind.OrderedRing.zero_lt_one
      (none ▸ fair [] (going_of_point h)).1
  obtain ⟨last, possible, le'⟩ := reach _ _ (by simp) inside possible fun _ => Nat.lt_add_one _
  rw [all, nothing,
    zero_join _ (by rw [Proof.worth, if_neg isMost]; exact (le_greatest ..).1)] at le
  exact ⟨last, possible, earned ▸ Std.le_trans le le'⟩

end Teachcert.Conditions
