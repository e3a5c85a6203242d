"""Count the documents and annotations that a load uses, and those that it leaves out, by reason."""

from collections import Counter
from collections.abc import Sequence

from biowarehouse.formats.annotated import Annotated
from biowarehouse.ingest.load import Load

_SHOWN = 5


class AnnotationCounts:
    """Errors are added to the load's problems at once. `finish` adds the totals to its notes."""

    def __init__(self, load: Load) -> None:
        self._load = load
        self.used = Counter(documents=0, mentions=0)
        self.unused = Counter[str]()
        self._n_rows = 0

    def add(self, document: Annotated, name: str) -> None:
        """Count one document's annotations in the set or run called `name`."""
        mentions = document.typed_mentions()
        self._n_rows += len(mentions)
        self.used["mentions"] += len({(mention.spans, mention.type) for mention in mentions})
        self.used["relations"] += len(document.relations)
        self.unused += document.unused
        self._load.problems += [f"document {document.doc_id}, {problem}" for problem in document.problems]
        if document.mismatches:
            self._load.problems.append(
                f"document {document.doc_id}: {len(document.mismatches)} of {name}'s annotations do not match the "
                f"text and are left out, such as {document.mismatches[0][:200]}; correct their offsets"
            )

    def reject(self, what: str, problem: str) -> None:
        """`what` describes such things in the plural, and `problem` gives this one's place and remedy."""
        self.unused[what] += 1
        self._load.problems.append(problem)

    def leave_out(self, what: str, names: Sequence[str]) -> None:
        """Count things that are left out on purpose, and name the first few."""
        if names:
            self.unused[f"{what}: {', '.join(names[:_SHOWN])}{'...' if names[_SHOWN:] else ''}"] += len(names)

    def finish(self) -> None:
        used = [f"{count:,} {what[:-1] if count == 1 else what}" for what, count in self.used.items()]
        if self._n_rows != self.used["mentions"]:
            used[1] += f" (in {self._n_rows:,} rows, one for each concept)"
        unused = [f"{what} ({count:,})" for what, count in self.unused.items()]
        self._load.notes.append(f"used {', '.join(used)}")
        self._load.notes.append(f"left out {'; '.join(unused) or 'nothing'}")
