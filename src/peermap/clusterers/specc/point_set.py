"""One set of points, with the work that its numbers of groups and its seeds share."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from peermap.clusterers.specc.checks import real_numbers
from peermap.clusterers.specc.draws import sample, set_seed
from peermap.clusterers.specc.graph import Graph, locally_scaled, rate_at, vector_count
from peermap.clusterers.specc.groups import cluster, k_means
from peermap.clusterers.specc.kernels import KERNELS
from peermap.clusterers.specc.matrices import exact_vectors, nystrom_vectors
from peermap.clusterers.specc.options import SUBSAMPLE, SpeccOptions
from peermap.clusterers.specc.result import SpeccResult
from peermap.clusterers.specc.search import WidthSearch
from peermap.core.errors import InputError
from peermap.core.protocols import Floats, Labels

MAX_SPECTRA = 256


class Clustering(NamedTuple):
    """One clustering, before its groups are described. The fields are `SpeccResult`'s."""

    labels: Labels
    width: float | None
    within_ss: float


class PointSet:
    """Points, or a matrix of affinities, to cluster. `centres` are k-means' starting centres."""

    def __init__(self, table: Floats, options: SpeccOptions, centres: Floats | None = None) -> None:
        self.n = len(table)
        if options.affinity == "precomputed" and table.shape != (self.n, self.n):
            raise InputError(f"A precomputed `affinity` is a square matrix, not {table.shape}.")
        if options.nystrom > self.n:
            raise InputError(f"`nystrom` is {options.nystrom}, but there are {self.n} points.")
        self.table = table
        self.options = options
        self.centres = centres
        self.unit = _unit_of(table)
        self.spectra: dict[tuple[float, int], Floats] = {}

    def solve(self, counts: list[int], seed: int) -> Iterator[Clustering]:
        """One seed's clustering for each number of groups."""
        seeded = set_seed(seed)
        search = None
        for k in counts:
            if k == 1:
                yield Clustering(np.zeros(self.n, dtype=np.int32), None, 0.0)
                continue
            if k == self.n:
                yield Clustering(np.arange(self.n, dtype=np.int32), None, 0.0)
                continue
            has_width = self.options.affinity == "gaussian" and self.options.width != "local"
            if has_width and self.options.width == "automatic" and search is None:
                # The subsample is drawn once, and each count continues from that point.
                search = self._search(seeded)
            generator = seeded.copy()
            width = 1.0
            reported = None
            if search is not None:
                width = search.best_width(k, generator)
                reported = width * self.unit
            elif has_width:
                reported = float(self.options.width)
                width = reported / self.unit
            labels, within_ss = self._cluster(width, k, generator)
            yield Clustering(labels, reported, within_ss)

    def describe(self, fit: Clustering) -> SpeccResult:
        """The fit with each group's size, mean point and sum of squares."""
        size = np.bincount(fit.labels)
        if self.options.affinity == "precomputed":
            return SpeccResult(*fit, size=size, centers=None, withinss=None)
        means = np.zeros((len(size), self.points.shape[1]))
        np.add.at(means, fit.labels, self.points)
        means /= size[:, None]
        squares = ((self.points - means[fit.labels]) ** 2).sum(axis=1)
        with np.errstate(over="ignore"):
            withinss = np.bincount(fit.labels, squares) * self.unit * self.unit
        return SpeccResult(*fit, size=size, centers=means * self.unit, withinss=withinss)

    def _search(self, generator: Labels) -> WidthSearch:
        pool = self._nystrom_size if self.options.nystrom else self.n
        drawn = sample(generator, self.n, max(int(self.options.subsample * pool), 2))
        if self.options.nystrom:  # it never measures all pairs
            squared = cdist(self.points[drawn], self.points[drawn], "sqeuclidean")
            originals = _first_copies(squared)
            drawn = np.arange(len(drawn))
        else:
            squared = self._squared
            originals = self._originals
        search = WidthSearch(squared, originals, drawn, int(self.options.iterations), self.centres)
        if self.options.subsample != SUBSAMPLE or self.options.nystrom:
            search.may_skip = False  # the rule for skipping was measured on the default subsample
        return search

    def _cluster(self, width: float, k: int, generator: Labels) -> tuple[Labels, float]:
        rounds = int(self.options.iterations)
        n_vectors = k if self.centres is None else self.centres.shape[1]
        if self.options.nystrom:
            # kernlab clusters these rows as they are, and does not scale them to length 1.
            rows = self._nystrom_rows(width, n_vectors, generator)
            return k_means(rows, generator, rounds, self.centres)
        if self.options.affinity == "gaussian":
            vectors = self._gaussian_vectors(width, vector_count(n_vectors))
        else:
            vectors = self._matrix_vectors
        return cluster(vectors, k, generator, rounds, self.centres)

    def _gaussian_vectors(self, width: float, count: int) -> Floats:
        # Restarts often choose the very same width.
        if (width, count) not in self.spectra:
            if len(self.spectra) == MAX_SPECTRA:
                self.spectra.clear()
            # Given centres mean what they do in R only if the vectors have R's signs.
            solver = self._graph.vectors if self.centres is None else self._graph.lapack_vectors
            self.spectra[width, count] = self._graph.attach_outliers(solver(width, count))
        return self.spectra[width, count]

    @cached_property
    def _matrix_vectors(self) -> Floats:
        return exact_vectors(self._affinities_to(np.arange(self.n)))

    def _nystrom_rows(self, width: float, n_vectors: int, generator: Labels) -> Floats:
        count = int(self._nystrom_size)
        if count < n_vectors:
            raise InputError(
                f"{count} points cannot give {n_vectors} eigenvectors: "
                f"set `nystrom` to {n_vectors} or more."
            )
        landmarks = sample(generator, self.n, self.n)[:count]  # kernlab shuffles all the points
        if self.options.affinity == "gaussian":
            squared = cdist(self.points, self.points[landmarks], "sqeuclidean")
            columns = np.exp(-rate_at(width) * squared)
        else:
            columns = self._affinities_to(landmarks)
        return nystrom_vectors(columns, landmarks)[:, :n_vectors].copy()

    def _affinities_to(self, others: Labels) -> Floats:
        """Every point's affinities to the points `others`, in any unit."""
        affinity = self.options.affinity
        if affinity == "precomputed":
            return self.table[:, others] / self.unit
        kernel = affinity if callable(affinity) else KERNELS[affinity]
        parameters = self.options.kernel_options or {}
        with np.errstate(over="ignore", invalid="ignore"):
            found = kernel(self.table.copy(), self.table[others], **parameters)
        columns = real_numbers(found, "affinities")
        if columns.shape != (self.n, len(others)):
            raise InputError(
                f"Given {self.n} and {len(others)} points, `affinity` must return a matrix of "
                f"that shape, not {columns.shape}."
            )
        if not np.isfinite(columns).all():
            raise InputError(
                "The kernel gave NaN or infinity. Rescale the points, or change `kernel_options`."
            )
        return columns / _unit_of(columns)

    @property
    def _nystrom_size(self) -> float:
        """How many landmarks. kernlab takes the subsample's share before it rounds this down."""
        if isinstance(self.options.nystrom, bool | np.bool_):
            return self.n / 6
        return int(self.options.nystrom)

    @cached_property
    def points(self) -> Floats:
        """The points in multiples of `unit`, as all widths here are."""
        return self.table / self.unit

    @cached_property
    def _squared(self) -> Floats:
        return cdist(self.points, self.points, "sqeuclidean")

    @cached_property
    def _originals(self) -> Labels:
        return _first_copies(self._squared)

    @cached_property
    def _graph(self) -> Graph:
        everyone = np.arange(self.n)
        if self.options.width == "local":
            return Graph(locally_scaled(self._squared), everyone, diagonal=1.0)
        return Graph(self._squared, everyone)


def _unit_of(table: Floats) -> float:
    # Dividing by a power of two is exact, and keeps squares from overflowing or vanishing.
    return 2.0 ** (int(np.frexp(np.abs(table).max())[1]) - 1)


def _first_copies(squared: Floats) -> Labels:
    """For each point, the first point that equals it."""
    return (squared == 0).argmax(axis=1)
