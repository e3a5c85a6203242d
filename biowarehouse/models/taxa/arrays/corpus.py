"""Settle the abbreviated names that their own documents leave in doubt, by the names that the corpus spells out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from biowarehouse.models.taxa.arrays.abbreviated_names import candidates_for
from biowarehouse.models.taxa.arrays.lexicon import NAME, Lexicon, is_one_taxon
from biowarehouse.models.taxa.arrays.spelling import is_shortened

_DOMINANCE = 4  # The chosen species must be spelled out in so many times as many documents as all its rivals.


def settled(
    lexicon: Lexicon, abbreviated: Iterable[str], spelled: Iterable[tuple[str, int | None, int]]
) -> Iterator[tuple[str, int | None, str | None]]:
    """Each name that can be settled, with its tax id, or else with its full name.

    `spelled` has each binomial, its tax id if it has one, and the number of documents that have it.
    """
    by_epithet: dict[str, list[tuple[str, int | None, int]]] = defaultdict(list)
    for binomial, tax_id, n_documents in spelled:
        by_epithet[binomial.partition(" ")[2]].append((binomial, tax_id, n_documents))
    for name in abbreviated:
        short, _, epithet = name.partition(". ")
        votes: Counter[tuple[int | None, str | None]] = Counter()
        for binomial, tax_id, n_documents in by_epithet[epithet]:
            if is_shortened(short, binomial.partition(" ")[0]):
                votes[tax_id, None if tax_id else binomial] += n_documents
        candidates = candidates_for(lexicon, short, epithet)
        for tax_id in {entry.tax_id for entry in candidates if lexicon.is_well_known(entry)}:
            votes[tax_id, None] += 1
        if votes:
            ((meaning, n_votes),) = votes.most_common(1)
            if n_votes >= _DOMINANCE * (votes.total() - n_votes):
                yield name, *meaning
        elif lexicon.is_whole and is_one_taxon(candidates):
            # In a part of the taxonomy, the only species that fits may well be the wrong one. So may an old synonym.
            yield from [(name, entry.tax_id, None) for entry in candidates if entry.kind == NAME][:1]
