"""Score any run's mentions against annotations, and store the metrics and the errors."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from biowarehouse import sql_files
from biowarehouse.errors import EmptySubsetError
from biowarehouse.formats.annotated import Mention
from biowarehouse.models.annotation_sets import (
    annotated_inputs,
    annotation_sets,
    count_clauses,
    note_coverage,
    run_inputs,
)
from biowarehouse.models.bootstrap import bootstrap_metrics, unit_metrics
from biowarehouse.models.tagging.annotation_data import load_gold, mentions_by_document, text_digests
from biowarehouse.models.tagging.arrays import iob
from biowarehouse.models.tagging.arrays.levels import generalise
from biowarehouse.models.tagging.arrays.scope import Scope
from biowarehouse.models.tagging.arrays.scoring.spans import Reference, craft_scorer, exact_scorer, pair_up
from biowarehouse.models.tagging.arrays.scoring.tokens import token_scorer
from biowarehouse.models.tagging.ontology_data import load_ontology, own_ontology
from biowarehouse.models.tagging.scoring.errors import error_table
from biowarehouse.models.tagging.scoring.settings import EvaluationSettings
from biowarehouse.models.tagging.scoring.training_data import training_data
from biowarehouse.runs import run_table
from biowarehouse.runs.job import Job
from biowarehouse.store.changes import run_key
from biowarehouse.store.connection import column, rows


def score_mentions(
    job: Job,
    run: run_table.Run,
    settings: EvaluationSettings,
    *,
    is_cross_validated: bool = False,
    tags_whole_ontology: bool = False,
) -> None:
    """Score the run on those of its documents that are annotated: for each set, and then for all the sets together.

    `is_cross_validated` says that the mentions are out-of-fold predictions. `tags_whole_ontology` says that the model
    learns from no annotations, and looks for every concept whatever a set is about.

    The split is train if the model learned from any of the scored texts, and unknown if its trained run was dropped.
    """
    evaluation = _Evaluation(job, run, settings, is_cross_validated, tags_whole_ontology)
    names = evaluation.sets
    note_coverage(job, names, run_inputs(job.name))
    combinations = [[name] for name in names] + ([names] if len(names) > 1 else [])
    if not sum(evaluation.measure(sets) for sets in combinations):
        raise EmptySubsetError(
            f"Cannot evaluate {job.name!r}: none of its documents is annotated in {', '.join(names)}. "
            "Predict on a view of annotated documents, or name another set with annotations=."
        )


class _Evaluation:
    def __init__(
        self,
        job: Job,
        run: run_table.Run,
        settings: EvaluationSettings,
        is_cross_validated: bool,
        tags_whole_ontology: bool,
    ) -> None:
        self.job, self.settings, self.is_cross_validated = job, settings, is_cross_validated
        self.training = training = training_data(job, run, settings.training_view)
        self.sets = list(dict.fromkeys(annotation_sets(job.db, settings.annotations or training.sets)))
        # Such a run rightly finds concepts that one set alone does not annotate, so those do not count as errors.
        self.tags_beyond_one_set = len(self.sets) > 1 or len(training.sets) > 1 or tags_whole_ontology
        self.is_split_unknown = training.is_unknown and not tags_whole_ontology
        # Cross-validation tags only the documents of the sets that it learns from.
        self.documents = annotated_inputs(job.name, training.sets if is_cross_validated else [])
        self.in_force = load_ontology(job.db)

    def measure(self, sets: Sequence[str]) -> bool:
        """Store the metrics for the union of these sets. Return False if they cover none of the documents."""
        job, subject = self.job, ",".join(sets)
        documents = load_gold(job.db, self.documents, sets)
        if not documents:
            return False
        doc_ids = [text.doc_id for text, _ in documents]
        reference = Reference(self.in_force, own_ontology(job.db, subject))
        predicted_id, gold_id = cache(reference.identify), cache(self._gold_id(reference))
        seen = None
        if self.training.documents:
            seen = set(map(gold_id, self._annotated_concepts(sets, self.training.documents[-1])))
        scope = None
        if self.tags_beyond_one_set and not (len(sets) > 1 and self.training.is_supervised):
            annotated = self._annotated_concepts(sets, "FROM annotated_documents")
            scope = Scope(reference.ontology, map(gold_id, annotated))

        # Each of these lists has an entry for each document.
        stored = mentions_by_document(rows(job.db, sql_files.load(__file__, "predicted_mentions"), run=job.name))
        gold = [_with_ids(text.mentions, gold_id) for text, _ in documents]
        all_predicted = [_with_ids(stored.get(doc_id, ()), predicted_id) for doc_id in doc_ids]
        predicted = [{m for m in mentions if scope is None or m.concept_id in scope} for mentions in all_predicted]
        known_gold, known_predicted = (
            [[m for m in mentions if reference.knows(m.concept_id)] for mentions in side] for side in (gold, predicted)
        )
        pairs = [pair_up(*sides, reference) for sides in zip(known_gold, known_predicted, strict=True)]
        gold_iob = [iob.encode(tokens, mentions) for (_, tokens), mentions in zip(documents, gold, strict=True)]
        tags = [
            (gold_tags, *self._predicted_tags(text.doc_id, tokens, mentions, predicted_id, scope))
            for (text, tokens), (gold_tags, _), mentions in zip(documents, gold_iob, predicted, strict=True)
        ]

        n_gold, n_predicted = sum(map(len, gold)), sum(map(len, predicted))
        metrics: dict[str, Any] = {
            "n_documents": len(documents),
            "n_gold": n_gold,
            "n_predicted": n_predicted,
            "n_gold_dropped": n_gold - sum(map(len, known_gold)),
            "n_predicted_dropped": n_predicted - sum(map(len, known_predicted)),
        }
        if scope is not None:
            metrics["n_out_of_scope"] = sum(map(len, all_predicted)) - n_predicted
        if seen is not None:
            metrics["n_unseen"] = sum(m.concept_id not in seen for mentions in gold for m in mentions)
        exact = exact_scorer(list(zip(gold, predicted, strict=True)), seen)
        scorers = (exact, craft_scorer(pairs), token_scorer(tags, reference.ontology))
        job.measure(row | {"subject": subject} for scorer in scorers for row in unit_metrics(scorer, doc_ids))
        for scorer in scorers:
            metrics |= bootstrap_metrics(scorer, len(documents), self.settings.resamples, self.settings.seed)
        if self.training.documents and not self.is_cross_validated:
            metrics["n_documents_trained_on"] = self._n_trained_on(doc_ids)
        split = self._split(metrics)
        job.measure({"metric": name, "subject": subject, "split": split, "value": v} for name, v in metrics.items())
        self._note_split(subject, split, metrics)
        if len(sets) == 1:
            self._note_mentions(subject, metrics, sum(iob.n_dropped(losses) for _, losses in gold_iob))
            job.write("mention_errors", error_table(subject, zip(documents, pairs, strict=True), seen))
        return True

    def _gold_id(self, reference: Reference) -> Callable[[str], str]:
        """Maps an annotated concept to the identifier that is compared, at the level that the model learned."""
        if not (level := self.training.level):
            return reference.identify
        return lambda concept_id: reference.identify(generalise(self.in_force, concept_id, level))

    def _annotated_concepts(self, sets: Sequence[str], documents: str) -> list[str]:
        return column(self.job.db, sql_files.load(__file__, "annotated_concepts"), sets=list(sets), documents=documents)

    def _n_trained_on(self, doc_ids: Sequence[str]) -> int:
        """Texts are compared, because each set has its own copy of a document, under its own doc_id."""
        training_texts = set(text_digests(self.job.db, " UNION ".join(self.training.documents)).values())
        digests = text_digests(self.job.db, self.documents)
        return sum(digests[doc_id] in training_texts for doc_id in doc_ids)

    def _split(self, metrics: Mapping[str, Any]) -> str:
        if self.is_cross_validated:
            return "cross-validation"
        if self.is_split_unknown:
            return "unknown"
        return "train" if metrics.get("n_documents_trained_on") else "test"

    def _note_split(self, subject: str, split: str, metrics: Mapping[str, Any]) -> None:
        if split == "train":
            self.job.reporter.note(
                f"{subject}: the model learned from {metrics['n_documents_trained_on']:,} of the "
                f"{metrics['n_documents']:,} scored documents, so these figures overstate its accuracy on new text."
            )
        elif split == "unknown":
            self.job.reporter.note(
                f"{subject}: the trained run was dropped, so the model may have learned from the scored documents. "
                "Name its documents with training_view=."
            )

    def _note_mentions(self, subject: str, metrics: Mapping[str, Any], n_untagged: int) -> None:
        undefined = "have a concept that the ontology lacks, so craft_f1 leaves them out"
        left_out = {
            "more predictions are outside the set's namespaces": metrics.get("n_out_of_scope"),
            f"gold mentions {undefined}": metrics["n_gold_dropped"],
            f"predictions {undefined}": metrics["n_predicted_dropped"],
            "gold mentions overlap a longer one or cover no token, so token_f1 leaves them out": n_untagged,
        }
        self.job.reporter.note(
            f"{subject}: scored {metrics['n_gold']:,} gold mentions and {metrics['n_predicted']:,} predictions "
            f"in {metrics['n_documents']:,} documents{count_clauses(left_out)}."
        )

    def _predicted_tags(
        self,
        doc_id: str,
        tokens: iob.Tokens,
        mentions: set[Mention],
        identify: Callable[[str], str],
        scope: Container[str] | None,
    ) -> tuple[list[str], list[str] | None]:
        """The best and second-best tag of each token. A run without `predicted_tags` has only its mentions' tags."""
        query = "SELECT rank, sentence, position, tag FROM predicted_tags WHERE run = ? AND doc_id = ?"
        stored = rows(self.job.db, query, self.job.name, doc_id) if self._has_tags() else []
        if not stored:
            return iob.encode(tokens, mentions)[0], None
        first, second = ranked = [[iob.OUTSIDE] * len(tokens.words) for _ in range(2)]
        for rank, sentence, position, tag in stored:
            if tag != iob.OUTSIDE and (scope is None or identify(tag[2:]) in scope):
                ranked[rank - 1][tokens.bounds[sentence] + position] = tag[:2] + identify(tag[2:])
        return first, second

    def _has_tags(self) -> bool:
        return any(part.owner == run_key(self.job.name) for part in self.job.snapshot.parts("predicted_tags"))


def _with_ids(mentions: Iterable[Mention], identify: Callable[[str], str]) -> set[Mention]:
    return {Mention(identify(concept_id), spans) for concept_id, spans in mentions}
