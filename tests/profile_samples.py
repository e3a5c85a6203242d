"""A small taxonomy with homonyms and placeholders, and one community as each tool writes it."""

import io
import json
import zipfile

import h5py
import xlsxwriter

# Each is a tax id, its parent, its rank and its name.
NODES = [
    (1, 1, "no rank", "root"),
    (2, 1, "superkingdom", "Bacteria"),
    (1239, 2, "phylum", "Firmicutes"),
    (186817, 1239, "family", "Bacillaceae"),
    (1386, 186817, "genus", "Bacillus"),
    (1423, 1386, "species", "Bacillus subtilis"),
    (224308, 1423, "no rank", "Bacillus subtilis 168"),
    (1396, 1386, "species", "Bacillus cereus"),
    (1392, 1386, "species", "Bacillus anthracis"),
    (1409, 1386, "species", "Bacillus sp."),
    (129337, 186817, "genus", "Geobacillus"),
    (31979, 1239, "family", "Clostridiaceae"),
    (1485, 31979, "genus", "Clostridium"),
    (186803, 1239, "family", "Lachnospiraceae"),
    (1649459, 186803, "genus", "Hungatella"),
    (154046, 1649459, "species", "Hungatella hathewayi"),
    (1224, 2, "phylum", "Proteobacteria"),
    (543, 1224, "family", "Enterobacteriaceae"),
    (561, 543, "genus", "Escherichia"),
    (562, 561, "species", "Escherichia coli"),
    (1117, 2, "phylum", "Cyanobacteria"),
    (1218, 1117, "genus", "Prochlorococcus"),
    (201174, 2, "phylum", "Actinobacteria"),
    (1760, 201174, "class", "Actinobacteria"),
    (77133, 2, "species", "uncultured bacterium"),
    (2759, 1, "superkingdom", "Eukaryota"),
    (6656, 2759, "phylum", "Arthropoda"),
    (55087, 6656, "genus", "Bacillus"),
    (629395, 6656, "genus", "Bacteria"),
    (9606, 2759, "species", "Homo sapiens"),
    (10239, 1, "superkingdom", "Viruses"),
    (10566, 10239, "species", "Human papillomavirus"),
]


def _dump(listed):
    return "".join("\t|\t".join(map(str, fields)) + "\t|\n" for fields in listed)


TAXDUMP = {
    "taxdump/nodes.dmp": _dump(node[:3] for node in NODES),
    "taxdump/names.dmp": _dump(
        [
            *((node[0], node[3], "", "scientific name") for node in NODES),
            (154046, "Clostridium hathewayi", "", "synonym"),
        ]
    ),
    "taxdump/merged.dmp": _dump([(662101, 562)]),
}

COMMUNITY = {1423: 0.4, 1386: 0.1, 562: 0.3, None: 0.2}
"""What every file below says of its sample, s1."""

GENUS = "k__Bacteria|p__Firmicutes|g__Bacillus"
COLI = "k__Bacteria|p__Proteobacteria|g__Escherichia|s__Escherichia_coli"
CLADES = [
    ("UNCLASSIFIED", "-1", 20),
    ("k__Bacteria", "2", 80),
    ("k__Bacteria|p__Firmicutes", "2|1239", 50),
    (GENUS, "2|1239|1386", 50),
    (f"{GENUS}|s__Bacillus_subtilis", "2|1239|1386|1423", 40),
    (f"{GENUS}|s__Bacillus_subtilis|t__SGB7790", "2|1239|1386|1423|", 40),
    (COLI, "2|1224|561|562", 30),
]
LEAVES = [
    ("d__Bacteria; p__Firmicutes; g__Bacillus; s__Bacillus_subtilis", 40),
    ("d__Bacteria; p__Firmicutes; g__Bacillus", 10),
    ("d__Bacteria; p__Proteobacteria; g__Escherichia; s__Escherichia_coli", 30),
    ("Unassigned", 20),
]
NAMES = [("Bacillus subtilis", 40), ("Bacillus sp.", 10), ("Escherichia coli", 30), ("unclassified", 20)]
KRAKEN = [
    (20, 20, "U", 0, "unclassified"),
    (80, 0, "R", 1, "root"),
    (80, 0, "D", 2, "  Bacteria"),
    (50, 4, "G", 1386, "    Bacillus"),
    (40, 40, "S", 1423, "      Renamed subtilis"),
    (6, 6, "S", 99999999, "      Bacillus novus"),
    (0, 0, "S", 1396, "      Bacillus cereus"),
    (30, 30, "S", 562, "    Escherichia coli"),
]
RANK_WORDS = {"U": "no rank", "R": "no rank", "D": "superkingdom", "G": "genus", "S": "species"}


def table(*listed, separator="\t"):
    return "".join(separator.join(map(str, row)) + "\n" for row in listed)


def kraken(clades=KRAKEN):
    return table(*((f"{clade[0]:6.2f}", *clade) for clade in clades))


def biom_hdf5(lineages=None):
    data = io.BytesIO()
    with h5py.File(data, "w") as file:
        file["observation/ids"], file["sample/ids"] = [f"f{i}" for i in range(4)], ["s1"]
        file["observation/matrix/data"] = [float(reads) for _, reads in LEAVES]
        file["observation/matrix/indices"], file["observation/matrix/indptr"] = [0] * 4, range(5)
        if lineages:
            file["observation/metadata/taxonomy"] = [(lineage.split("; ") + [""] * 4)[:4] for lineage in lineages]
    return data.getvalue()


def artifact(name, content, number):
    data, root = io.BytesIO(), f"0000000{number}-0000-4000-8000-000000000000"
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(f"{root}/metadata.yaml", "type: FeatureTable[Frequency]\n")
        archive.writestr(f"{root}/provenance/action/metadata.tsv", "id\tdepth\ns1\t3\n")
        archive.writestr(f"{root}/data/{name}", content)
    return data.getvalue()


def workbook(*listed):
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(listed):
            sheet.write_row(number, 0, row)
    return data.getvalue()


TAXONOMY = table(("Feature ID", "Taxon", "Confidence"), *((f"f{i}", leaf[0], 0.9) for i, leaf in enumerate(LEAVES)))
FEATURES = table(("# Constructed from biom file",), ("#OTU ID", "s1"), *((f"f{i}", x[1]) for i, x in enumerate(LEAVES)))
MOTHUR = [
    ("Otu001", 40, 'Bacteria(100);"Firmicutes"(100);Bacillus(100);Bacillus_subtilis(90);'),
    ("Otu002", 10, 'Bacteria(100);"Firmicutes"(100);Bacillus(100);Bacillus_unclassified(100);'),
    ("Otu003", 30, "Bacteria(100);Proteobacteria(100);Escherichia(100);coli(100);"),
    ("Otu004", 20, "unknown(100);unknown_unclassified(100);unknown_unclassified(100);unknown_unclassified(100);"),
]
CONSENSUS = table(("OTU", "Size", "Taxonomy"), *MOTHUR)
RANKED = [("Bacteria", "Bacillus", "subtilis"), ("Bacteria", "Bacillus", "NA"), ("Bacteria", "Escherichia", "coli")]
RANKED += [("NA", "NA", "NA")]

# By the folder that holds them, the files of one profile.
LAYOUTS = {
    "metaphlan2": {"s1.txt": table(("#SampleID", "Metaphlan2_Analysis"), *((name, n) for name, _, n in CLADES))},
    "metaphlan2_merged": {
        "m.txt": table(
            ("ID", "s1", "s2"), ("#SampleID", *["Metaphlan2_Analysis"] * 2), *((c, n, n) for c, _, n in CLADES)
        )
    },
    "metaphlan4": {
        "x.txt": table(
            ("#mpa_vJan21",),
            ("#SampleID", "s1"),
            (
                "#clade_name",
                "clade_taxid",
                "relative_abundance",
                "coverage",
                "estimated_number_of_reads_from_the_clade",
            ),
            *((*clade, "-", 7) for clade in CLADES),
        )
    },
    "metaphlan_gtdb": {
        "s1_profile.txt": table(
            ("#mpa_vJan21",), ("#clade_name", "relative_abundance"), *((c.replace("|", ";"), n) for c, _, n in CLADES)
        )
    },
    "mpa_style": {"s1.mpa.txt": table(*((name, 10 * n) for name, _, n in CLADES))},
    "kraken2": {"s1.kraken2.report.txt": kraken()},
    "kraken_minimizers": {"s1/report.txt": kraken([(*clade[:2], 900, 80, *clade[2:]) for clade in KRAKEN])},
    "kraken_sheet": {"s1.xlsx": workbook(["My report"], *((row[0] / 100, *row[:4], row[4].strip()) for row in KRAKEN))},
    "krakenuniq": {
        "s1.txt": table(
            ("# KrakenUniq",),
            ("%", "reads", "taxReads", "kmers", "dup", "cov", "taxID", "rank", "taxName"),
            *((n, n, own, 9, 1.3, "NA", key, RANK_WORDS[rank], name) for n, own, rank, key, name in KRAKEN),
        )
    },
    "kraken_combined": {
        "all.txt": table(
            ("#perc", "tot_all", "tot_lvl", "s1_all", "s1_lvl", "s2_all", "s2_lvl", "lvl_type", "taxid", "name"),
            *((n, 2 * n, 2 * own, n, own, n, own, *rest) for n, own, *rest in KRAKEN),
        )
    },
    "bracken_combined": {
        "all.tsv": table(
            ("name", "taxonomy_id", "taxonomy_lvl", "s1_num", "s1_frac", "s2_num", "s2_frac"),
            *(
                (name, key, "S", n, 0.1, 1, 0.25)
                for (name, n), key in zip(NAMES, (1423, 99999999, 662101, 0), strict=True)
            ),
        )
    },
    "qiime_tsv": {"taxonomy.tsv": TAXONOMY, "feature-table.tsv": FEATURES, "metadata.tsv": "id\tph\ns1\t7\n"},
    "qiime_qza": {
        "taxonomy.qza": artifact("taxonomy.tsv", TAXONOMY, 1),
        "table.qza": artifact("feature-table.biom", biom_hdf5(), 2),
    },
    "biom_hdf5": {"table.biom": biom_hdf5([lineage for lineage, _ in LEAVES])},
    "biom_json": {
        "table.biom": json.dumps(
            {
                "format": "Biological Observation Matrix 1.0.0",
                "matrix_type": "sparse",
                "rows": [{"id": i, "metadata": {"taxonomy": leaf[0].split("; ")}} for i, leaf in enumerate(LEAVES)],
                "columns": [{"id": "s1"}],
                "data": [[i, 0, reads] for i, (_, reads) in enumerate(LEAVES)],
            }
        )
    },
    "qiime_collapsed": {"t.tsv": table(("# Constructed from biom file",), ("#OTU ID", "s1"), *LEAVES)},
    "qiime_barplot": {
        "level-1.csv": "index,d__Bacteria,Unassigned,ph\ns1,80,20,7\n",
        "level-7.csv": table(
            ("index", *(x[0] for x in LEAVES), "ph", "species"),
            ("s1", *(x[1] for x in LEAVES), 7, "carp"),
            separator=",",
        ),
    },
    "r_names": {"t.tsv": table(("taxon", "s1"), *((name.replace("|", "."), n) for name, _, n in CLADES))},
    "mothur_alone": {"s1.cons.taxonomy": CONSENSUS},
    "mothur_shared": {
        "final.cons.taxonomy": CONSENSUS,
        "final.shared": table(
            ("label", "Group", "numOtus", "Otu1", "Otu2", "Otu3", "Otu4"),
            (0.03, "s1", 4, 4, 1, 3, 2),
            (0.03, "s2", 4, 1, 0, 0, 0),
        ),
    },
    "mothur_summary": {
        "final.tax.summary": table(
            ("taxlevel", "rankID", "taxon", "daughterlevels", "total", "s1"),
            *((0, 0, "Root", 2, 10, 10), (1, 0.1, "Bacteria", 2, 8, 8), (2, "0.1.1", "Bacillus", 1, 5, 5)),
            *((3, "0.1.1.1", "Bacillus_subtilis", 0, 4, 4), (2, "0.1.2", "Escherichia", 1, 3, 3)),
            *((3, "0.1.2.1", "Escherichia_coli", 0, 3, 3), (1, 0.2, "unknown", 0, 2, 2)),
        )
    },
    "dada2": {
        "seqtab.csv": '"","ACGT","ACGA","ACGC","ACGG"\n"s1",40,10,30,20\n',
        "taxa.csv": table(
            ("", "Kingdom", "Genus", "Species"),
            *((f"ACG{x}", *r) for x, r in zip("TACG", RANKED, strict=True)),
            separator=",",
        ),
    },
    "rank_columns": {
        "t.tsv": table(
            ("OTU", "Kingdom", "Genus", "Species", "s1", "Total"),
            *((i, *ranks, n, n) for i, (ranks, (_, n)) in enumerate(zip(RANKED, NAMES, strict=True))),
        )
    },
    "percentages": {
        "t.csv": table(
            ("My survey",),
            (),
            ("Species", "s1", "s2"),
            *((x, f"{n},0 %", "-") for x, n in NAMES),
            ("Total", 100, 0),
            separator=";",
        )
    },
    "long": {"t.csv": table(("sample", "taxon", "count"), *(("s1", *row) for row in NAMES), separator=",")},
    "turned": {"t.xlsx": workbook([*(name for name, _ in NAMES), "Sample"], [*(n / 100 for _, n in NAMES), "s1"])},
}
