import Teachcert.Teachers.Laws

/-! Comparing the probabilities of events. -/

namespace Teachcert.Teachers

variable {α β : Type} {law : Law α} {P Q : α → Prop} [DecidablePred P] [DecidablePred Q]

theorem Law.IsProper.probability_mono (h : law.IsProper) (imp : law.Always fun a => P a → Q a) :
    law.probability P ≤ law.probability Q := by
  simp only [probability_eq_mean]
  exact h.mean_le (imp.imp (by grind))

theorem Law.IsProper.probability_not (h : law.IsProper) :
    law.probability P + law.probability (¬ P ·) = 1 := by
  simp only [probability_eq_mean, ← mean_add]
  exact Eq.trans (by congr 1; grind) (h.mean_const 1)

/-- An event that is sure to lead to another is no likelier than that one. -/
theorem Law.IsProper.probability_bind {next : α → Law β} {R : β → Prop} [DecidablePred R]
    (h : law.IsProper) (h' : ∀ a, (next a).IsProper) (leads : ∀ a, P a → (next a).Always R) :
    law.probability P ≤ (law.bind next).probability R := by
  simp only [probability_eq_mean, mean_bind]
  refine h.mean_le (always_true.imp fun a _ => ?_)
  rw [← (h' a).mean_const (if P a then 1 else 0)]
  by_cases now : P a
  · exact (h' a).mean_le ((leads a now).imp (by grind))
  · exact (h' a).mean_le (always_true.imp (by grind))

theorem Teacher.IsProper.round {σ} {teacher : Teacher σ} {learner} (h : teacher.IsProper) (run) :
    (round teacher learner run).IsProper := by
  unfold Teachers.round; repeat' split
  · exact proper_certain _
  · exact proper_certain _
  · exact (h _ _).map _

end Teachcert.Teachers
