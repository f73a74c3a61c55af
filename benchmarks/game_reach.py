"""How far the game of Appendix D can be solved.

python benchmarks/game_reach.py [SECONDS]

For M disjoint sets, it deepens the tree until one game takes more CPU time than that (default 10).
"""

import sys
from itertools import count
from time import process_time

from teachcert.checks.lower_bound import closed_forms
from teachcert.exact.game import solve_game
from teachcert.reference.tree import Tree


def main(seconds: float) -> None:
    print("sets\titems\tm\tworst\tmean\tpositions\tCPU seconds")
    for sets in (2, 3, 4, 6, 8):
        for depth in count(3):
            tree, start = Tree.of([[s] for s in range(sets)], sets, depth), process_time()
            tasks = [tree.leaf_class(leaf).task() for leaf in tree.leaves]
            game = solve_game(tasks, time_limit=4 * seconds)
            spent = process_time() - start
            if game is None or spent > seconds:
                break
            assert (game.worst_case, game.expected) == closed_forms(sets, depth)
            row = sets, tree.items, tree.m, game.worst_case, game.expected, game.positions
            print(*row, f"{spent:.3f}", sep="\t", flush=True)


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 10)
