import Teachcert.Teachers.CloseAgno
import Teachcert.Teachers.Err
import Teachcert.Teachers.ResidualFailure
import Teachcert.Teachers.Threshold

/-! Every teacher's game is a law of probability. -/

namespace Teachcert.Teachers

theorem Statement.games_are_proper.proof : Statement.games_are_proper :=
  fun _ _ _ _ _ _ _ _ _ t p₀ p₁ => ⟨proper_play proper_base t, proper_play proper_agno t,
    proper_play (proper_weighted (threshold_sampler p₀ p₁).proper) t, proper_play proper_err t,
    proper_play proper_closeAgno t, proper_play proper_residual t⟩

end Teachcert.Teachers
