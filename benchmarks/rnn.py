"""The recurrent tagger on CRAFT's three GO sets: python -m benchmarks.rnn [speed] [paper] [official]"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from biowarehouse import Model, Warehouse, register_model
from biowarehouse.models.tagging.arrays.neural.batches import Batch
from biowarehouse.models.tagging.arrays.neural.layers import character_grid, word_bytes
from biowarehouse.models.tagging.arrays.neural.runtime import device, reseed, seeded_torch, tensor
from biowarehouse.models.tagging.arrays.neural.training import Training
from biowarehouse.models.tagging.ontology_data import load_ontology
from biowarehouse.models.tagging.rnn_tagger.examples import read_examples
from biowarehouse.models.tagging.rnn_tagger.settings import RnnTaggerSettings

DATA = Path(__file__).parents[2] / "shared/data"
SETS = "GO_BP,GO_CC,GO_MF"
PLAIN_SENTENCES, PLAIN_SAMPLE = 32, 40


def plain_loss(network, inputs, gold):
    """The same weights and loss, with every word padded to the batch's longest, and every sentence too."""
    batch = inputs.batch

    def padded(rows):
        return pad_sequence(list(rows.split(batch.lengths.tolist())))

    spellings = [word_bytes(batch.words[i]) for i in batch.word_index]
    sizes = tensor(np.array(list(map(len, spellings))))
    characters = padded(tensor(character_grid(spellings, int(sizes.max()))))
    (states,) = network.characters.recurrent(network.characters.embed(characters.flatten(0, 1).T))
    last = states[padded(sizes).flatten() - 1, torch.arange(states.shape[1])].unflatten(0, characters.shape[:2])
    others = network.words(padded(inputs.word_ids)), network.parts_of_speech[padded(inputs.parts_of_speech)]
    grid = torch.cat([last, *others], 2)

    mirror = tensor(batch.lengths) - 1 - tensor(np.arange(len(grid)))[:, None]

    def mirrored(values):
        return values.gather(0, mirror.clamp(min=0)[..., None].expand_as(values))

    forward, backward = network.directions
    states = network.dropout(torch.cat([*forward(grid), mirrored(*backward(mirrored(grid)))], 2)).flatten(0, 1)
    tags, real = padded(gold).flatten(), mirror.flatten() >= 0
    marks = torch.where(real, torch.where(tags > 0, 2 - tags % 2, 0), -100)
    concepts = torch.where(tags > 0, (tags - 1) // 2, -100)
    outputs = (network.marks, marks), (network.concepts, concepts)
    return sum(functional.cross_entropy(layer(states), wanted, reduction="sum") for layer, wanted in outputs)


def plain_inputs(training, chosen):
    sentences = training.sentences
    tokens = sentences.tokens(chosen)
    words = [sentences.vocabulary[i] for i in sentences.ids[tokens]]
    batch = Batch(tokens, sentences.lengths[chosen], words, np.arange(len(words)))
    return training.inputs(batch), training.gold(batch)


def speed(warehouse, scratch, threads):
    """One epoch over every training sentence, with none left out for lacking a mention."""
    settings, read = RnnTaggerSettings(annotations=tuple(SETS.split(",")), held_out=0, threads=threads), []

    def keep_examples(job, _):
        read.extend([ontology := load_ontology(job.db), read_examples(job, settings, ontology)])

    register_model(Model("examples", train=keep_examples))
    warehouse.train("craft_train", "examples")
    ontology, examples = read
    with seeded_torch(settings):
        training = Training(examples, ontology, settings, None)
        training.prepare(scratch, lambda _: None)
        network, random, chosen = training.tagger.network, reseed(1), training.split.train
        batches = np.array_split(random.permutation(chosen), len(chosen) // PLAIN_SENTENCES)

        inputs, gold = plain_inputs(training, batches[0])
        network.eval()
        torch.testing.assert_close(plain_loss(network, inputs, gold), network.loss(network(inputs), gold))

        started = time.perf_counter()
        training.epoch(chosen, random)
        ours = time.perf_counter() - started

        started = time.perf_counter()
        for batch in batches[:PLAIN_SAMPLE]:
            loss = plain_loss(network, *plain_inputs(training, batch))
            training.learner.step(loss / settings.batch_words)
            loss.item()  # Waits for a GPU.
        plain = (time.perf_counter() - started) * len(batches) / PLAIN_SAMPLE
        print(
            f"{len(chosen):,} sentences, {len(examples.tags):,} tokens; {device()}, {torch.get_num_threads()} threads"
        )
    print(f"epoch: {ours:.1f} s")
    print(f"plain padded: {plain:.1f} s, from {PLAIN_SAMPLE} of {len(batches)} random batches of {PLAIN_SENTENCES}")
    print(f"ratio: {plain / ours:.1f} (target 5)")


def show(warehouse, run):
    shown = "metric SIMILAR TO '(.*token_f1|jaccard|craft_f1|exact_f1|pos_accuracy).*'"
    for _, subject, metric, value in warehouse.evaluate(run).filter(shown).fetchall():
        print(f"{run:10} {subject:18} {metric:22} {value:.4f}")


def paper(warehouse, _, threads):
    """The target is a token_f1 of 0.79."""
    warehouse.train("craft_train", "rnn-tagger", name="paper", annotations=SETS, protocol="paper", threads=threads)
    show(warehouse, "paper")


def official(warehouse, _, threads):
    warehouse.train("craft_train", "rnn-tagger", name="articles", annotations=SETS, threads=threads)
    show(warehouse, warehouse.predict("articles", "craft_test", name="official"))


def main():
    sections = {section.__name__: section for section in (speed, paper, official)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(sections)}; all by default")
    parser.add_argument("--threads", type=int, default=0, help="0 is every core")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(sections):
        parser.error(f"unknown section {min(unknown)!r}")
    with TemporaryDirectory() as scratch, Warehouse(Path(scratch, "warehouse")) as warehouse:
        warehouse.ingest([DATA / "craft/craft.tar.xz", DATA / "go/go-2019-01-27.obo.gz"])
        for name in arguments.sections or sections:
            sections[name](warehouse, Path(scratch), arguments.threads)


if __name__ == "__main__":
    main()
