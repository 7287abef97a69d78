"""Grouping complexes by sequence similarity, so that folds do not share near copies."""

from collections.abc import Sequence

from scipy.cluster.hierarchy import DisjointSet
from tqdm.auto import tqdm

from gcnviz.structure.alignment import aligner
from gcnviz.training.benchmark import Benchmark

SIMILAR = 70  # raw local alignment score; unrelated chains reach it about once in 10,000


def find_families(benchmark: Benchmark, codes: Sequence[str]) -> list[list[str]]:
    """Two complexes are linked when both partners of one align to the partners of the other."""
    partners = [sorted(benchmark.sequences(code, bound=True), key=len) for code in codes]
    score, groups = aligner().score, DisjointSet(range(len(codes)))
    for a, (small, large) in enumerate(tqdm(partners, "families", leave=False)):
        for b, (first, second) in enumerate(partners[:a]):
            if not groups.connected(a, b) and any(
                score(small, x) >= SIMILAR and score(large, y) >= SIMILAR
                for x, y in ((first, second), (second, first))
            ):
                groups.merge(a, b)
    return sorted(sorted(codes[i] for i in group) for group in groups.subsets())


def deal_folds(families: Sequence[Sequence[str]], folds: int) -> list[list[str]]:
    """Whole families, largest first, each to the fold that is smallest so far."""
    dealt: list[list[str]] = [[] for _ in range(folds)]
    for family in sorted(families, key=len, reverse=True):
        min(dealt, key=len).extend(family)
    return dealt
