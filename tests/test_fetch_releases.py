"""Fetching the sources that are one file a release, and what every download has in common."""

import gzip
import io
import os
import pty
import shutil
import subprocess
import sys
import zipfile
from contextlib import closing
from dataclasses import dataclass, replace

import click
import pytest
from click.testing import CliRunner

from biowarehouse import Warehouse
from biowarehouse.cli import main
from biowarehouse.errors import SettingError, WarehouseError
from biowarehouse.fetch import ledger
from biowarehouse.fetch.options import option
from biowarehouse.fetch.services.addresses import SERVICES, Service
from biowarehouse.fetch.services.client import Client
from biowarehouse.fetch.services.files import download, probe
from biowarehouse.fetch.sources import SOURCES
from biowarehouse.fetch.sources.releases import NamedSource, ReleaseFile
from tests.samples import COMMAND, DESCRIPTORS, column, mesh, rows, tar, write
from tests.services import ERROR_PAGE, MESH_PATH, Reply, closed_address, md5, services  # noqa: F401

# ruff: noqa: F811


def obo(day, *names):
    terms = "".join(f"\n[Term]\nid: GO:{number:07}\nname: {name}\n" for number, name in enumerate(names, 1))
    return f"format-version: 1.2\ndata-version: releases/{day}\n{terms}"


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def dump(*tax_ids):
    return {
        "nodes.dmp": "".join(f"{tax_id}\t|\t1\t|\tspecies\t|\n" for tax_id in (1, *tax_ids)),
        "names.dmp": "".join(f"{tax_id}\t|\tTaxon {tax_id}\t|\t\t|\tscientific name\t|\n" for tax_id in (1, *tax_ids)),
    }


def leftovers(warehouse):
    return [path.name for path in warehouse.path.glob("**/downloads/**/*") if path.is_file()]


def test_a_release_is_loaded_recorded_and_not_downloaded_twice(warehouse, services):
    services.publish("/ontologies/go.obo", first := obo("2026-01-01", "growth"))
    assert "go 2026-01-01" in str(warehouse.fetch("go"))
    assert "Already loaded" in str(warehouse.fetch("go"))
    assert len(services.seen("GET /ontologies")) == 1
    assert rows(warehouse, "SELECT source, release, address, checksum, n_bytes FROM releases") == [
        ("go", "2026-01-01", f"{services.url}/obo/go.obo", md5(first.encode()), len(first))
    ]
    assert leftovers(warehouse) == []

    warehouse.drop("go")
    assert rows(warehouse, "FROM releases") == []
    assert warehouse.fetch("go", dry_run=True).planned_bytes == len(first)


def test_a_pinned_release_needs_no_request_again_and_a_new_one_replaces_it_even_after_a_move(
    warehouse, services, tmp_path
):
    services.publish("/ontologies/envo.obo", obo("2026-01-01", "soil"))
    services.publish("/ontologies/envo/releases/2020-02-02/envo.obo", obo("2020-02-02", "dirt"))
    warehouse.fetch("obo", ontology="ENVO", release="2020-02-02", keep=True)
    assert "dirt" in (warehouse.path / "downloads/obo-envo/envo.obo").read_text()
    services.requests.clear()
    warehouse.fetch("obo", ontology="envo", release="2020-02-02")
    assert services.requests == []

    with Warehouse(shutil.copytree(warehouse.path, tmp_path / "moved"), progress=False) as moved:
        moved.fetch("obo", ontology="envo")
        assert rows(moved, "SELECT name, releases.release FROM concepts, releases") == [("soil", "2026-01-01")]


def test_a_set_that_the_user_ingested_is_not_replaced(warehouse, services, load):
    load({"go.obo": obo("2001-01-01", "mine")})
    services.publish("/ontologies/go.obo", obo("2026-01-01", "theirs"))
    with pytest.raises(SettingError, match="another --name"):
        warehouse.fetch("go")
    assert warehouse.fetch("go", name="current_go", dry_run=True).planned


def test_mesh_is_the_newest_year_that_is_no_error_page_or_the_pinned_one(warehouse, services):
    services.publish("/mesh/2017/xmlmesh/desc2017.xml", mesh(DESCRIPTORS[:2]))
    warehouse.fetch("mesh")
    assert rows(warehouse, "SELECT count(*), max(release)::TEXT FROM mesh_descriptors") == [(8, MESH_PATH[-7:-3])]
    warehouse.fetch("mesh", release=2017)
    assert rows(warehouse, "SELECT count(*), max(release) FROM mesh_descriptors") == [(2, 2017)]
    assert column(warehouse, "SELECT release FROM releases") == ["2017"]
    with pytest.raises(WarehouseError, match=r"desc2003\.gz answered with a web page.*Check"):
        warehouse.fetch("mesh", release=2003)
    services.files[MESH_PATH] = ERROR_PAGE  # This time its headers do not give it away.
    with pytest.raises(WarehouseError, match="web page, not the file"):
        warehouse.fetch("mesh")
    assert column(warehouse, "SELECT DISTINCT release FROM mesh_descriptors") == [2017]


def test_the_taxonomy_is_checked_against_its_sum_and_can_be_pinned(warehouse, services):
    services.publish("/taxonomy/taxdump.tar.gz", tar(dump(2, 9)), "{md5}  {name}\n")
    services.publish("/taxonomy/taxdump_archive/taxdmp_2015-01-01.zip", zipped(dump(2)))
    services.fail(r"GET .*\.gz$", lambda reply: replace(reply, body=reply.body[::-1]), forever=True)
    with pytest.raises(WarehouseError, match="does not match its published checksum"):
        warehouse.fetch("taxonomy")
    services.mend()
    warehouse.fetch("taxonomy")
    assert rows(warehouse, "SELECT max(tax_id), max(release) FROM taxa, releases") == [(9, "2019-09-10")]
    warehouse.fetch("taxonomy", release="2015-01-01")
    assert rows(warehouse, "SELECT max(tax_id), max(release) FROM taxa, releases") == [(2, "2015-01-01")]


def test_craft_comes_without_the_ontologies_that_would_not_fit_in_memory(warehouse, services):
    def mention(concept):
        return (
            '<annotations><annotation><mention id="m"/><span start="0" end="4"/><spannedText>Mice</spannedText>'
            f'</annotation><classMention id="m"><mentionClass id="{concept}"/></classMention></annotations>'
        )

    files = {"articles/txt/1.txt": "Mice grow.", "articles/ids/craft-ids-train.txt": "1"}
    for name in ("GO_BP", "NCBITaxon"):
        files[f"concept-annotation/{name}/{name}/knowtator/1.txt.knowtator.xml"] = mention(f"{name}:1")
        files[f"concept-annotation/{name}/{name}/{name}.obo.zip"] = zipped({"x.obo": obo("2016-02-16", "growth")})
    services.publish("/craft/v5.0.2.zip", zipped({f"CRAFT-5.0.2/{name}": text for name, text in files.items()}))
    warehouse.fetch("craft")
    assert column(warehouse, "SELECT annotation_set FROM annotations ORDER BY 1") == ["GO_BP", "NCBITaxon"]
    assert rows(warehouse, "SELECT doc_id, ontology FROM craft_train, ontologies") == [("craft:1", "craft_GO_BP")]
    assert leftovers(warehouse) == []


def test_madins_table_becomes_labels(warehouse, services):
    services.publish(
        "/traits/master/output/condensed_species_NCBI.csv",
        '"species_tax_id","species","gram_stain","metabolism","pathways","sporulation","motility","range_tmp",'
        '"range_salinity","cell_shape","optimum_ph","gram_stain.count"\n'
        '1423,"Bacillus subtilis","positive",NA,"fermentation, fumarate","yes","flagella",NA,NA,"vibrio",NA,3\n'
        '2285,"Sulfolobus acidocaldarius",NA,"obligate aerobic",NA,NA,"no","extreme thermophilic",NA,NA,2.5,0\n',
    )
    warehouse.fetch("traits")
    assert rows(warehouse, "SELECT tax_id, trait FROM phenotype_labels WHERE value ORDER BY ALL") == [
        (1423, "gram_stain=positive"),
        (1423, "motility"),
        (1423, "sporulation"),
        (2285, "oxygenreq=strictaero"),
        (2285, "phenotypes=acidophile"),
        (2285, "temperaturerange=hyperthermophilic"),
        (2285, "temperaturerange=thermophilic"),
    ]
    assert rows(warehouse, "SELECT count(*), min(label_set) FROM phenotype_labels WHERE tax_id = 1423") == [
        (3, "madin")
    ]


def test_protraits_real_table_becomes_labels(warehouse, services, shared):
    table = gzip.decompress((shared / "phenotypes/original/ProTraits_binaryIntegratedPr0.90.txt.gz").read_bytes())
    corner = b"\n".join(b"\t".join(line.split(b"\t")[:20]) for line in table.split(b"\n", 200)[:200])
    services.publish("/protraits/ProTraits_binaryIntegratedPr0.90.txt", corner)
    warehouse.fetch("protraits", release=0.9)
    stated = sum(cell in (b"0", b"1") for line in corner.split(b"\n") for cell in line.split(b"\t")[2:])
    assert rows(warehouse, "SELECT label_set, count(*) FROM phenotype_labels GROUP BY 1") == [("protraits", stated)]


def test_a_fetch_that_dies_between_ingesting_and_recording_is_finished_by_the_next(warehouse, services, monkeypatch):
    services.publish("/ontologies/go.obo", obo("2026-01-01", "growth"))
    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(ledger, "record_release", lambda *_: sys.exit())
        warehouse.fetch("go")
    warehouse.fetch("go")
    assert rows(warehouse, "SELECT name, releases.release FROM concepts, releases") == [("growth", "2026-01-01")]


def downloaded(services, folder):
    with closing(Client()) as client:
        return download(client, probe(client, f"{services.url}/obo/go.obo"), folder / "go.obo").read_text()


@pytest.mark.parametrize("serves_ranges", [True, False])
def test_transient_failures_are_retried_and_a_cut_download_resumes(services, tmp_path, serves_ranges):
    services.serves_ranges = serves_ranges
    services.publish("/ontologies/go.obo", content := obo("2026-01-01", *map(str, range(50))))
    services.fail("HEAD /obo", Reply(status=503), Reply(status=429, headers={"Retry-After": "0"}), Reply(status=405))
    services.fail("GET /ontologies", lambda reply: reply, Reply(status=502), lambda reply: replace(reply, cut=700))
    assert downloaded(services, tmp_path) == content
    assert services.requests[-1].headers["Range"] == "bytes=700-"


@pytest.mark.parametrize("changes", [False, True])
def test_the_next_command_resumes_a_download_unless_the_file_has_changed(services, tmp_path, changes):
    services.publish("/ontologies/go.obo", content := obo("2026-01-01", *map(str, range(50))))
    services.fail("GET /ontologies", lambda reply: replace(reply, cut=700), Reply(status=500), forever=True)
    with pytest.raises(WarehouseError, match=r"after 7 attempts: HTTP 500\. Run the command again"):
        downloaded(services, tmp_path)
    services.mend()
    if changes:
        services.publish("/ontologies/go.obo", content := obo("2026-02-02", *map(str, range(1, 51))))
    assert downloaded(services, tmp_path) == content
    assert services.requests[-1].headers.get("Range") == (None if changes else "bytes=700-")


def test_a_file_that_cannot_be_read_is_not_recorded_and_leaves_the_last_release(warehouse, services):
    services.serves_etags = False
    services.publish("/ontologies/go.obo", obo("2026-01-01", "growth"))
    warehouse.fetch("go")
    assert "Already loaded" in str(warehouse.fetch("go"))
    services.publish("/ontologies/go.obo", "Service is down for maintenance.")
    with pytest.raises(WarehouseError, match=r"(?s)1 could not be downloaded or read.*go\.obo"):
        warehouse.fetch("go")
    assert rows(warehouse, "SELECT name, releases.release FROM concepts, releases") == [("growth", "2026-01-01")]


def test_offline_one_line_says_so(warehouse, monkeypatch):
    monkeypatch.setenv("BIOWAREHOUSE_OBO_URL", (address := closed_address()).replace("//", "//me:hunter2@"))
    with pytest.raises(WarehouseError, match=rf"\ACannot reach {address[7:]} \(.*offline.*\Z"):
        warehouse.fetch("go")


def test_a_large_fetch_is_confirmed_at_a_terminal_and_a_dry_run_only_gives_the_size(warehouse, services):
    services.fail("HEAD /craft", Reply(headers={"Content-Length": 2_500_000_000}), forever=True)
    report = warehouse.fetch("craft", dry_run=True)
    assert report.planned_bytes == 2_500_000_000 and "about 2.5 GB" in str(report)

    ours, theirs = pty.openpty()
    os.write(ours, b"n\n")
    status = subprocess.call([*COMMAND, "-w", warehouse.path, "fetch", "craft"], stdin=theirs, stderr=theirs)
    os.close(theirs)
    shown = b""
    while b"Stopped" not in shown:
        shown += os.read(ours, 4096)
    os.close(ours)
    assert status == 1 and b"about 2.5 GB" in shown and b"Go on?" in shown
    assert services.seen("GET") == []


def test_mistakes_list_what_is_valid_and_send_nothing(warehouse, services, tmp_path):
    for source, options, message in [
        ("pubmd", {}, "Did you mean 'pubmed'.*Valid: pmc, pubmed, species"),
        ("go", {"limit": 3}, "no option --limit. Valid: --release, --name"),
        ("go", {"relase": 3}, "Did you mean 'release'"),
        ("go", {"release": "../../x"}, "its date, such as"),
        ("go", {"name": "../x"}, "as a name"),
        ("traits", {"release": ".."}, "tag or commit"),
        ("obo", {"ontology": "../../x"}, "OBO Foundry identifier"),
        ("obo", {}, "--ontology envo"),
        ("pmc", {}, "--subset, --mesh, --query"),
        ("pmc", {"query": "x", "all": True}, "in one way"),
        ("pmc", {"query": " "}, "--query is empty"),
        ("pmc", {"query": "x", "limit": 0}, "1 or more"),
        ("pmc", {"query": "x", "license": "MIT"}, "Valid: CC0, CC BY,.*commercial"),
        ("pmc", {"subset": "specific"}, "Did you mean 'specific_corpus'"),
        ("species", {}, "fetch traits"),
    ]:
        with pytest.raises(SettingError, match=message):
            warehouse.fetch(source, **options)
    assert "Valid: pmc" in CliRunner().invoke(main, ["-w", str(tmp_path / "new"), "fetch", "nothing"]).stderr
    assert not (tmp_path / "new").exists()
    assert services.requests == []


def test_links_in_someone_elses_warehouse_do_not_lead_a_download_outside(warehouse, services, tmp_path):
    services.publish("/ontologies/go.obo", obo("2026-01-01", "growth"))
    outside = write(tmp_path, "outside/notes.txt", "mine")
    (folder := warehouse.path / ".work/downloads").mkdir()
    (folder / "mesh").symlink_to(outside.parent)
    with pytest.raises(WarehouseError, match="Remove the link"):
        warehouse.fetch("mesh")
    (folder / "obo-go").mkdir()
    (folder / "obo-go/go.obo.from").symlink_to(outside)
    services.fail("GET /ontologies", Reply(status=403))
    with pytest.raises(WarehouseError, match="HTTP 403"):
        warehouse.fetch("go")
    assert [path.read_text() for path in outside.parent.iterdir()] == ["mine"]


def test_a_new_source_is_one_class(warehouse, services, request):
    @dataclass(frozen=True)
    class LabTerms(NamedSource, key="lab"):
        service = Service("lab", f"{services.url}/lab")
        kind, table, owner_kind = "obo", "ontology_terms", "ontology"

        edition: str | None = option("Which edition.")

        def files(self):
            yield ReleaseFile(self.service.url(f"{self.edition}.obo"), "lab.obo", None)

    request.addfinalizer(lambda: (SOURCES.pop("lab"), SERVICES.remove(LabTerms.service)))
    services.publish("/lab/full.obo", obo("2026-01-01", "growth"))
    warehouse.fetch("lab", edition="full")
    assert rows(warehouse, "SELECT name, source, releases.release FROM concepts, releases") == [
        ("growth", "lab", "2026-01-01")
    ]
    with pytest.raises(SettingError, match="--edition is empty"):
        warehouse.fetch("lab", edition=" ")


def test_the_page_names_every_source_option_and_mirror(request):
    main.commands["fetch"].get_params(click.Context(main))
    command = {parameter.name for parameter in main.commands["fetch"].params} - {"more_terms", "yes", "cluster"}
    page = (request.config.rootpath / "docs/fetch.md").read_text("utf-8")
    wanted = [*(service.variable for service in SERVICES), *(f"`{source}`" for source in SOURCES)]
    wanted += [f"--{name.replace('_', '-')}" for name in command - {"source"}]
    assert [text for text in wanted if text not in page] == []
