"""A map of word vectors, laid out by t-SNE."""

import numpy as np
from numpy.typing import NDArray

from biowarehouse.report.figures import Drawing, Row
from biowarehouse.report.plot import PALETTE, mark, tooltip

Matrix = NDArray[np.float32]

_STEPS, _EXAGGERATED_STEPS = 300, 80
_WIDTH, _MARGIN, _LETTER, _LINE = 1180, np.array([60, 24]), 6.6, 13  # In pixels.


def word_map(rows: list[Row]) -> Drawing:
    """From the columns word, count and vector. Earlier rows stay nearest to their true places."""
    vectors = np.nan_to_num(np.array([row["vector"] for row in rows], np.float32), posinf=0, neginf=0)
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    cosines = vectors @ vectors.T
    np.fill_diagonal(cosines, -np.inf)
    nearest = np.argsort(-cosines, axis=1, kind="stable")[:, : min(len(rows) - 1, 12, max(2, len(rows) // 10))]
    places, words = _tsne(nearest), [row["word"][:30] for row in rows]
    size = np.array([_WIDTH, min(620, 240 + 2 * len(rows))])
    pixels = _MARGIN + (size - 2 * _MARGIN) * (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    marks = []
    for row, word, (x, y), near, region in zip(
        rows, words, _without_overlaps(pixels, words, size), nearest, _regions(places), strict=True
    ):
        about = tooltip({"word": row["word"], "count": row["count"], "nearest": [words[i] for i in near[:4]]})
        marks.append(mark("text", word, x=round(x), y=round(y), color=PALETTE[region], data_tip=about))
    return Drawing("word_map", mark("svg", marks, viewBox=f"0 0 {size[0]} {size[1]}", class_="map"))


def _tsne(nearest: NDArray[np.intp]) -> Matrix:
    """A place in the plane for each row of `nearest`, which lists a word's neighbours, closest first.

    `p` and `q` are t-SNE's affinities between the vectors and on the map. For a few hundred words, this exact gradient
    descent takes less time than importing scikit-learn.
    """
    n, k = nearest.shape
    p = np.zeros((n, n), np.float32)
    np.put_along_axis(p, nearest, 1 / np.arange(1, k + 1), axis=1)
    p = (p + p.T) / max(2 * p.sum(), 1)
    places = np.random.default_rng(1).normal(0, 0.01, (n, 2)).astype(np.float32)
    velocity = np.zeros_like(places)
    for step in range(_STEPS * (n > 1)):
        x, y = places.T
        student_t = 1 / (1 + (x[:, None] - x) ** 2 + (y[:, None] - y) ** 2)
        q = student_t / (student_t.sum() - n)
        pull = (p * (4 if step < _EXAGGERATED_STEPS else 1) - q) * student_t
        velocity = 0.8 * velocity + n / 4 * (pull @ places - pull.sum(axis=1, keepdims=True) * places)
        places += velocity
    return places


def _regions(places: Matrix) -> NDArray[np.intp]:
    """Clusters by k-means, used only to colour the map."""
    centres = places[: min(len(PALETTE), 1 + len(places) // 10)]
    for _ in range(20):
        regions = np.linalg.norm(places[:, None] - centres, axis=2).argmin(axis=1)
        centres = np.array([places[regions == region].mean(axis=0) for region in np.unique(regions)])
    return regions


def _without_overlaps(pixels: Matrix, words: list[str], size: NDArray[np.intp]) -> Matrix:
    """Move each word to the nearest place, on a spiral, at which it hides no earlier one."""
    turns = np.arange(400)
    spiral = np.sqrt(turns)[:, None] * np.column_stack([7 * np.cos(turns * 2.4), 4.5 * np.sin(turns * 2.4)])
    halves = np.array([len(word) * _LETTER / 2 + 3 for word in words])
    for i in range(len(words)):
        edge = np.array([halves[i], _LINE])
        tried = np.clip(pixels[i] + spiral, edge, size - edge)
        apart = np.abs(tried[:, :1] - pixels[:i, 0]) >= halves[i] + halves[:i]
        apart |= np.abs(tried[:, 1:] - pixels[:i, 1]) >= _LINE
        pixels[i] = tried[apart.sum(axis=1).argmax()]
    return pixels
