import Teachcert.Teachers.Base

/-! What holds of every teacher that restarts instead of failing. -/

namespace Teachcert.Teachers

variable {σ : Type} {teacher : Teacher σ} {learner : Learner} {H : List Examples}

/-- A reply to B that accepts the target, sends errors of B, or counts a restart. -/
def Phased (restarts : σ → Nat) (s : σ) (B : Examples) (next : Examples → σ → Prop) : Reply σ → Prop
  | .accept => B = []
  | .fail => False
  | .send X s' =>
    (∀ e ∈ X, e ∈ B) ∧ restarts s + (if X = [] then 1 else 0) ≤ restarts s' ∧ next X s'

/-- Each round rules out a rival or restarts. `I` speaks of the state, history and doublings. -/
theorem phased_invariant (consistent : Consistent H learner) (restarts : σ → Nat)
    (I : σ → History → Nat → Prop) (start : I teacher.start [] 0)
    (idle : ∀ s, teacher.doublings s [] = 0)
    (step : ∀ s history spent B, I s history spent → B ∈ H →
      learner (history.dropWhile List.isEmpty) = some B → (teacher.respond s B).Always
        (Phased restarts s B fun X s' => I s' (X :: history) (spent + teacher.doublings s B)))
    (t : Nat) : (play teacher learner t).Always fun run =>
      (∀ B, run.status = .accepted B → B = []) ∧ run.status ≠ .failed ∧
      (rivals H + restarts run.state < t → run.status ≠ .running) ∧
      I run.state run.history run.doublings := by
  have invariant := play_invariant (teacher := teacher) (learner := learner)
    (fun run => (∀ B, run.status = .accepted B → B = []) ∧ run.status ≠ .failed ∧
      run.history.length + (alive H run.history.flatten).length ≤ rivals H + restarts run.state ∧
      I run.state run.history run.doublings)
    ⟨by simp, by simp, by simpa using Nat.le_add_right_of_le (alive_length H []), start⟩
    (fun run h _ => ⟨by simp, by simp, h.2.2⟩) ?step t
  · exact (invariant.and (play_length t)).imp fun run ⟨⟨right, safe, _, holds⟩, length⟩ =>
      ⟨right, safe, fun _ running => by have := length running; omega, holds⟩
  intro run B ⟨right, safe, rounds, holds⟩ offer
  have ⟨mem, isAlive⟩ := consistent.offer offer
  refine (step _ _ _ B holds mem offer.2).imp fun
    | .accept, empty => ?_
    | .send X next, ⟨sub, counted, holds⟩ => ⟨right, safe, ?_, holds⟩
  · obtain rfl : B = [] := empty
    simpa [Run.after, idle] using ⟨rounds, holds⟩
  by_cases empty : X = []
  · simp [Run.after, empty] at counted ⊢; omega
  · have := alive_shrinks isAlive empty sub
    simp [Run.after]; omega

/-- A run that has restarted seldom enough for t rounds has won. -/
theorem phased_won (answers : NeverStops learner) {t : Nat} {restarts : σ → Nat} {Q : Run σ → Prop}
    (counts : (play teacher learner t).Always fun run =>
      (∀ B, run.status = .accepted B → B = []) ∧ run.status ≠ .failed ∧
      (rivals H + restarts run.state < t → run.status ≠ .running) ∧ Q run) :
    (play teacher learner t).Always fun run => rivals H + restarts run.state < t → run.Won :=
  (counts.and (play_answers answers t)).imp fun _ ⟨⟨right, safe, ends, _⟩, answered⟩ late =>
    won_of_ended right (ends late) safe answered

theorem le_phaseReaching (N : Nat) : N ≤ 2 ^ 2 ^ phaseReaching N := clg_le.1 (le_two_pow_clg _)

theorem phaseReaching_mono {x y : Nat} (h : x ≤ y) : phaseReaching x ≤ phaseReaching y :=
  clg_mono (clg_mono h)

end Teachcert.Teachers
