"""Score any run's mentions against annotations."""

from collections.abc import Callable, Container, Mapping, Sequence
from functools import cache
from typing import Any

from biowarehouse.errors import EmptySubsetError, unknown
from biowarehouse.formats.annotated import Mention
from biowarehouse.models.tagging.annotation_data import (
    annotated_inputs,
    annotation_sets,
    counted,
    load_gold,
    load_mentions,
    note_coverage,
    text_digests,
)
from biowarehouse.models.tagging.arrays import iob
from biowarehouse.models.tagging.arrays.scope import Scope
from biowarehouse.models.tagging.arrays.span_scores import Reference, craft_scorer, exact_scorer, pair_up
from biowarehouse.models.tagging.arrays.tallies import by_unit, figures
from biowarehouse.models.tagging.arrays.token_scores import token_scorer
from biowarehouse.models.tagging.mention_errors import error_table
from biowarehouse.models.tagging.ontology_data import load_ontology, own_ontology
from biowarehouse.models.tagging.settings import EvaluationSettings
from biowarehouse.runs import run_table
from biowarehouse.runs.job import Job
from biowarehouse.runs.staleness import view_query
from biowarehouse.settings import listed
from biowarehouse.store.changes import run_key
from biowarehouse.store.connection import column, relation_names, rows
from biowarehouse.store.quoting import literal


def evaluate(job: Job, run: run_table.Run, settings: EvaluationSettings, is_cross_validated: bool = False) -> None:
    """Measure the run on those of its documents that are annotated: for each set, and for several together.

    The split is train if the model learned from any of those texts, and unknown if its training run is gone.
    """
    scoring = _Scoring(job, run, settings, is_cross_validated)
    note_coverage(job, scoring.sets, _inputs(job.name))
    subjects = [[name] for name in scoring.sets] + [scoring.sets] * (len(scoring.sets) > 1)
    if not sum(scoring.measure(sets) for sets in subjects):
        raise EmptySubsetError(
            f"Cannot evaluate {job.name!r}: none of its documents is annotated in {', '.join(scoring.sets)}. "
            "Predict on a view of annotated documents, or name another set with annotations=."
        )


def _inputs(run: str) -> str:
    return f"SELECT doc_id FROM run_inputs WHERE run = {literal(run)}"


def _trained_run(job: Job, run: run_table.Run) -> run_table.Run | None:
    """The run that has the model: this one, or the one that it predicted with unless that was dropped since."""
    if not run["trained_run"]:
        return run
    trained = run_table.all_runs(job.snapshot).get(run["trained_run"].lower())
    return trained if trained and trained["started"] <= run["started"] else None


class _Scoring:
    def __init__(self, job: Job, run: run_table.Run, settings: EvaluationSettings, is_cross_validated: bool) -> None:
        self.job, self.settings, self.is_cross_validated = job, settings, is_cross_validated
        trained = _trained_run(job, run)
        learnt = run_table.settings_of(trained) if trained and trained["settings"] else {}
        learnt_sets = listed(learnt.get("annotations", ()))
        self.sets = list(dict.fromkeys(annotation_sets(job.db, settings.annotations or learnt_sets)))
        self.level = learnt.get("level", 0)
        # Such a run is not wrong to find concepts that are some other set's business.
        self.is_broad = len(self.sets) > 1 or len(learnt_sets) > 1 or run["model"] == "dictionary"
        self.is_trained = "annotations" in learnt
        self.is_training_lost = trained is None and run["model"] != "dictionary" and not settings.training_view
        # A cross-validation tags only the documents that it could learn from.
        own_sets = learnt_sets if is_cross_validated else []
        self.documents = annotated_inputs(job.name, own_sets)
        # Queries for the documents that the model learned from. The last decides which concepts count as seen.
        self.training = [annotated_inputs(trained["run"])] if trained and run["trained_run"] and self.is_trained else []
        if view := settings.training_view:
            if view.lower() not in map(str.lower, known := relation_names(job.db)):
                raise unknown("view", view, known)
            in_view = f"doc_id IN (SELECT doc_id FROM ({view_query(view, None)}))"
            self.training.append(f"SELECT doc_id FROM annotated_documents WHERE {in_view}")
        self.in_force = load_ontology(job.db)

    def measure(self, sets: Sequence[str]) -> bool:
        """Store the figures for these sets as one. False if they cover none of the documents."""
        job, subject = self.job, ",".join(sets)
        documents = load_gold(job.db, self.documents, sets)
        if not documents:
            return False
        reference = Reference(self.in_force, own_ontology(job.db, subject))
        identify, as_gold = cache(reference.identify), cache(self._generalised(reference))
        seen = {as_gold(concept) for concept in self._concepts(sets, self.training[-1])} if self.training else None
        scope = None
        if self.is_broad and not (len(sets) > 1 and self.is_trained):
            used = self._concepts(sets, "SELECT doc_id FROM annotated_documents")
            scope = Scope(reference.ontology, map(as_gold, used))

        stored = load_mentions(
            job.db,
            "FROM mentions WHERE run = ? AND doc_id IN (SELECT doc_id FROM annotated_documents)",
            job.name,
        )
        gold = [{Mention(as_gold(c), spans) for c, spans in text.mentions} for text, _ in documents]
        made = [{Mention(identify(c), spans) for c, spans in stored.get(text.doc_id, ())} for text, _ in documents]
        predicted = [{m for m in found if scope is None or m.concept_id in scope} for found in made]
        known = [[[m for m in found if reference.knows(m.concept_id)] for found in side] for side in (gold, predicted)]
        pairs = [pair_up(wanted, found, reference) for wanted, found in zip(*known, strict=True)]
        gold_tags = [iob.encode(tokens, wanted) for (_, tokens), wanted in zip(documents, gold, strict=True)]
        tags = [
            (wanted, *self._guesses(text.doc_id, tokens, found, identify, scope))
            for (text, tokens), (wanted, _), found in zip(documents, gold_tags, predicted, strict=True)
        ]

        n_gold, n_predicted = sum(map(len, gold)), sum(map(len, predicted))
        metrics: dict[str, Any] = {
            "n_documents": len(documents),
            "n_gold": n_gold,
            "n_predicted": n_predicted,
            "n_gold_dropped": n_gold - sum(map(len, known[0])),
            "n_predicted_dropped": n_predicted - sum(map(len, known[1])),
        }
        if scope is not None:
            metrics["n_out_of_scope"] = sum(map(len, made)) - n_predicted
        if seen is not None:
            metrics["n_unseen"] = sum(m.concept_id not in seen for found in gold for m in found)
        exact = exact_scorer(list(zip(gold, predicted, strict=True)), seen)
        doc_ids = [text.doc_id for text, _ in documents]
        scorers = (exact, craft_scorer(pairs), token_scorer(tags, reference.ontology))
        job.measure(row | {"subject": subject} for scorer in scorers for row in by_unit(scorer, doc_ids))
        for scorer in scorers:
            metrics |= figures(scorer, len(documents), self.settings.resamples, self.settings.seed)
        if self.training and not self.is_cross_validated:
            metrics["n_documents_trained_on"] = self._n_trained_on(doc_ids)
        split = self._split(metrics)
        job.measure({"metric": name, "subject": subject, "split": split, "value": v} for name, v in metrics.items())
        self._note_split(subject, split, metrics)
        if len(sets) == 1:
            self._note_mentions(subject, metrics, sum(iob.n_dropped(losses) for _, losses in gold_tags))
            job.write("mention_errors", [error_table(job.name, subject, zip(documents, pairs, strict=True), seen)])
        return True

    def _generalised(self, reference: Reference) -> Callable[[str], str]:
        if not self.level:
            return reference.identify
        from biowarehouse.models.tagging.arrays.levels import generalise

        return lambda c: reference.identify(generalise(self.in_force, c, self.level))

    def _concepts(self, sets: Sequence[str], documents: str) -> list[str]:
        among = f"annotation_set IN (SELECT unnest(?)) AND doc_id IN ({documents})"
        return column(self.job.db, f"SELECT DISTINCT concept_id FROM annotations WHERE {among}", list(sets))

    def _n_trained_on(self, doc_ids: Sequence[str]) -> int:
        """Texts are compared, because each set has its own copy of a document, under its own doc_id."""
        taught = set(text_digests(self.job.db, " UNION ".join(self.training)).values())
        digests = text_digests(self.job.db, self.documents)
        return sum(digests[doc_id] in taught for doc_id in doc_ids)

    def _split(self, metrics: Mapping[str, Any]) -> str:
        if self.is_cross_validated:
            return "cross-validation"
        if self.is_training_lost:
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
            f"in {metrics['n_documents']:,} documents{counted(left_out)}."
        )

    def _guesses(
        self,
        doc_id: str,
        tokens: iob.Tokens,
        mentions: set[Mention],
        identify: Callable[[str], str],
        scope: Container[str] | None,
    ) -> tuple[list[str], list[str] | None]:
        """The run's first and second tag for each token. One that stores no tags has no second."""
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
