"""SAM and MDSAM by trying every alignment. Only for short sequences."""

from itertools import combinations, product


def optimal_alignments(a, b):
    """Every cheapest set of deletions and insertions that turns `a` into `b`."""
    everything = {("delete", i) for i in range(len(a))} | {("insert", j) for j in range(len(b))}
    for length in range(min(len(a), len(b)), -1, -1):
        found = [
            everything - {("delete", i) for i in kept_a} - {("insert", j) for j in kept_b}
            for kept_a in combinations(range(len(a)), length)
            for kept_b in combinations(range(len(b)), length)
            if [a[i] for i in kept_a] == [b[j] for j in kept_b]
        ]
        if found:
            return found


def exhaustive_sam(a, b):
    return len(optimal_alignments(a, b)[0])


def exhaustive_mdsam(a, b, weights=(2, 1, 1, 1)):
    options = [optimal_alignments([e[d] for e in a], [e[d] for e in b]) for d in range(len(weights))]
    return min(
        sum(max(w for w, used in zip(weights, chosen, strict=True) if step in used) for step in set().union(*chosen))
        for chosen in product(*options)
    )
