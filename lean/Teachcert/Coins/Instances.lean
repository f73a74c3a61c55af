import Teachcert.Coins.Proofs

/-! The bound for teachers with coins, on a tree where a fair coin meets it. -/

namespace Teachcert.Tree
open Teachers

theorem fork_needs (coins : Law Tree.Teacher) (proper : coins.IsProper) (t) :
    ∃ leaf < 2, 5 / 2 ≤ coins.mean fun teacher => fork.charge t leaf teacher :=
  have ⟨leaf, mem, many⟩ :=
    (Statement.mean_leaf_coins.proof fork _ coins t fork_valid fork_cover proper).2
  ⟨leaf, mem, Rat.le_trans (by decide +kernel) many⟩

theorem fairCoin_suffices :
    ∀ leaf < 2, (fairCoin.mean fun teacher => fork.charge 3 leaf teacher) = 5 / 2 := by
  decide +kernel

end Teachcert.Tree
