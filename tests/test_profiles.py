"""Taxonomic profiles are read as their tools mean them, and loading one again loses nothing."""

import random
import shutil

import pytest
import xlsxwriter

from biowarehouse import Warehouse
from biowarehouse.ingest.report import IngestError
from tests.profile_samples import (
    COMMUNITY,
    FEATURES,
    KRAKEN,
    LAYOUTS,
    TAXDUMP,
    TAXONOMY,
    biom_hdf5,
    kraken,
    table,
)
from tests.samples import column, rows, write

pytestmark = pytest.mark.xdist_group("profiles")

SHARES = (
    "SELECT tax_id, sum(abundance) FROM abundances JOIN profile_samples USING (profile, sample) WHERE {} GROUP BY 1"
)


def shares(warehouse, folder, sample="s1"):
    return dict(rows(warehouse, SHARES.format("contains(file, ?) AND sample = ?"), f"/{folder}/", sample))


def random_clades(rng, lineage="k__Bacteria", depth=0):
    """Rows of a nested table: each lineage with its own reads, and with those of its whole clade."""
    own = rng.choice([0, 0, rng.randrange(1, 10**6)]) if depth < 4 else rng.randrange(1, 10**6)
    children = [
        random_clades(rng, f"{lineage}|{'pcof'[depth]}__T{rng.getrandbits(30)}", depth + 1)
        for _ in range(rng.randrange(1, 4) * (depth < 4))
    ]
    return [(lineage, own, own + sum(child[0][2] for child in children)), *(row for child in children for row in child)]


TREES = [random_clades(random.Random(seed)) for seed in range(10)]


@pytest.fixture(scope="module")
def loaded(tmp_path_factory, blank):
    """Every layout, each as a profile of its own, loaded before the taxonomy."""
    folder = tmp_path_factory.mktemp("profiles")
    layouts = LAYOUTS | {"own_ids": {"s1.txt": kraken([(*row[:3], row[3] and 1396, row[4]) for row in KRAKEN])}}
    for seed, tree in enumerate(TREES):
        report = [(n, own, "DPCOF"[name.count("|")], 0, name.rpartition("__")[2]) for name, own, n in tree]
        nested = random.Random(seed).sample([(name, n) for name, _, n in tree], len(tree))
        layouts["trees"] = layouts.get("trees", {}) | {f"k{seed}.txt": kraken(report), f"m{seed}.txt": table(*nested)}
    with Warehouse(shutil.copytree(blank, folder / "warehouse"), progress=False) as warehouse:
        for name, files in layouts.items():
            paths = [write(folder / name, *file) for file in files.items()]
            warehouse.ingest(paths if name in ("turned", "dada2") else folder / name, "profile", name=name)
        before = shares(warehouse, "kraken2")
        report = warehouse.ingest([write(folder, *file) for file in TAXDUMP.items()])
        yield warehouse, before, report


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_community(loaded, layout):
    assert shares(loaded[0], layout) == pytest.approx(COMMUNITY)


def test_each_read_of_a_nested_file_counts_once(loaded):
    for seed, tree in enumerate(TREES):
        expected = {name.rpartition("__")[2]: own / tree[0][2] for name, own, _ in tree if own}
        for sample in (f"k{seed}", f"m{seed}"):
            found = rows(loaded[0], "SELECT taxon, abundance FROM abundances WHERE sample = ?", sample)
            assert {taxon.rpartition("__")[2]: share for taxon, share in found} == pytest.approx(expected)


def test_tax_ids_are_the_files_own_until_a_taxonomy_is_loaded(loaded):
    _, before, report = loaded
    assert before == pytest.approx({1423: 0.4, 1386: 0.04, 99999999: 0.06, 562: 0.3, None: 0.2})
    (note,) = (entry.reason for entry in report.notes if entry.path == "profile kraken2")
    assert "70.0% at species, 10.0% at genus, 20.0% unclassified, 0% unmatched" in note


def test_the_ids_of_a_database_that_is_not_ncbis_are_ignored(loaded):
    assert shares(loaded[0], "own_ids") == pytest.approx({1386: 0.5, 562: 0.3, None: 0.2})


def test_samples_are_added_replaced_and_dropped_but_never_lost(warehouse, load, tmp_path):
    def samples():
        joined = "abundances JOIN profile_samples USING (profile, sample)"
        return rows(warehouse, f"SELECT sample, total, count(*) FROM {joined} GROUP BY ALL ORDER BY ALL")

    other = kraken([(9, 0, "R", 1, "root"), (9, 9, "S", 562, "Escherichia coli")])
    load({"gut/a.kreport": kraken(), "gut/b.kreport": other})
    assert column(warehouse, "SELECT DISTINCT profile FROM abundances") == ["gut"]
    assert warehouse.ingest(tmp_path / "gut").repeated == 1
    load({"later/c.kreport": other}, name="GUT")
    assert samples() == [("a", 100, 5), ("b", 9, 1), ("c", 9, 1)]
    with pytest.raises(IngestError, match=r"another sample named 'a', from .*gut/a\.kreport"):
        load({"later/a.kreport": other}, name="gut")
    with pytest.raises(IngestError, match="already holds"):
        load({"elsewhere/gut.kreport": other})
    assert "replaced by a new version" in str(load({"gut/a.kreport": other}, name="gut"))
    with pytest.raises(IngestError, match=r"b\.kreport: line 3"):
        load({"gut/b.kreport": other + "12\t3"}, name="gut")
    assert samples() == [("a", 9, 1), ("b", 9, 1), ("c", 9, 1)]
    assert warehouse.drop("gut") == "profile:gut"
    assert samples() == warehouse.check() == []


def test_a_sample_may_be_wholly_unclassified(warehouse, load):
    header = ("#clade_name", "NCBI_tax_id", "relative_abundance", "additional_species")
    load({"blank.txt": table(("#mpa_v30",), header, ("UNKNOWN", -1, 100.0, ""))})
    assert rows(warehouse, "SELECT sample, status, abundance FROM abundances") == [("blank", "unclassified", 1)]


def test_a_workbooks_sheets_do_not_replace_each_other(warehouse, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "survey.xlsx") as book:
        for name in ("spring", "autumn"):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["genus", "reads"])
            sheet.write_row(1, 0, ["Bacillus", len(name)])
    for name in ("spring", "autumn"):
        warehouse.ingest(path, "profile", sheet=name)
    assert rows(warehouse, "SELECT profile, sample FROM abundances ORDER BY 2") == [
        ("survey", "autumn"),
        ("survey", "spring"),
    ]


def test_a_bad_file_is_refused_with_its_cause_and_the_others_load(warehouse, load):
    causes = {
        "negative.csv": ("taxon,s1\nBacillus,-1.5\n", "line 2, column 's1': '-1.5' is no abundance"),
        "word.csv": ("taxon,s1\nBacillus,1\nEscherichia,2\nProteus,many\n", "line 4, column 's1': 'many'"),
        "twice.csv": ("taxon,s1,s1\nBacillus,1,2\n", "two samples are named 's1'"),
        "zero.csv": ("taxon,s1\nBacillus,0\n", "every abundance in it is zero"),
        "points.csv": ("taxon;s1\nBacillus;1.200\nProteus;350\n", "'1.200' may be a count"),
        "commas.csv": ("taxon;s1\nBacillus;2.400\nProteus;3,5\n", "'2.400' may be a count"),
        "ranks.csv": ("name,rank,s1\nBacillus,genus,5\nBacillus cereus,species,3\n", "may hold the same reads"),
        "features.tsv": (FEATURES, "give their taxonomy in the same command"),
        "cut.biom": (biom_hdf5()[:2000], "not a readable BIOM table"),
        "reads.txt": ("C\tread1\t562\t150\t562:116\n", "Kraken writes with --report"),
        "empty.txt": ("", "no rows of data"),
    }
    with pytest.raises(IngestError) as raised:
        load({name: content for name, (content, _) in causes.items()} | {"good.txt": kraken()}, "profile")
    reasons = [failure.reason for failure in raised.value.report.failures]
    for name, (_, cause) in causes.items():
        assert any(name in reason and cause in reason for reason in reasons), (name, reasons)
    assert column(warehouse, "SELECT sample FROM profile_samples") == ["good"]
    with pytest.raises(IngestError, match="give its feature table"):
        load({"taxonomy.tsv": TAXONOMY})


def test_the_real_files_load_without_options(warehouse, shared):
    folder = shared / "profiles"
    report = warehouse.ingest([folder, shared / "taxonomy/taxdump.tar.gz"], workers=1)
    totals = rows(warehouse, "SELECT profile, sample, sum(abundance) FROM abundances GROUP BY ALL")
    assert [total for *_, total in totals] == pytest.approx([1] * (2 + 6 + 1 + 1 + 12 + 48 + 1 + 6 + 100))
    assert "the largest unmatched: 'Simiaoa sunii' (0.8%)" in str(report)
    largest = "SELECT tax_id, abundance FROM abundances WHERE starts_with(sample, ?) ORDER BY 2 DESC LIMIT 1"
    assert rows(warehouse, largest, "kraken2") == [(None, 0.4649)]
    assert rows(warehouse, largest, "bracken") == [(357276, pytest.approx(0.19376, abs=0.001))]
    assert column(warehouse, "SELECT count(*) FROM abundances WHERE starts_with(sample, 'metaphlan3_SRR')") == [64]
    assert column(
        warehouse, "SELECT count(*) FROM abundances JOIN lineage USING (tax_id) WHERE phylum = 'Arthropoda'"
    ) == [0]
