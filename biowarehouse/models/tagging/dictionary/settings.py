"""The settings of `dictionary`."""

from dataclasses import dataclass

from biowarehouse.settings import setting


@dataclass(frozen=True)
class DictionarySettings:
    ontology: str = setting("", "One loaded ontology, by its name in ontologies; empty is every concept in force")
    namespace: tuple[str, ...] = setting((), "Namespaces to tag; empty is all")
    synonyms: str = setting("exact", "Which synonyms count beside names", choices=("exact", "all", "none"))
    optional: tuple[str, ...] = setting((), "Last words that a term may lack, such as activity")
