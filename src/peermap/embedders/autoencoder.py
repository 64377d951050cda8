"""A small autoencoder in NumPy, which starts as PCA and bends only where that helps."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from peermap.core.counts import check_count
from peermap.core.protocols import Floats
from peermap.embedders.pca import Factors, fit_factors

HELD_OUT_SHARE = 0.2
WEIGHT_DECAY = 1e-5
# Training stops after this many steps that do not help the held-out rows.
PATIENCE = 40


class Weights(NamedTuple):
    """One tanh layer on each side of the code, each added to the linear path of PCA."""

    encoder_in: Floats
    encoder_bias: Floats
    encoder_out: Floats
    decoder_in: Floats
    decoder_bias: Floats
    decoder_out: Floats


@dataclass(frozen=True, eq=False)
class FittedAutoencoder:
    """An autoencoder fitted on some rows, to be applied unchanged to others."""

    components: Factors
    spread: float
    weights: Weights

    def scores(self, rows: Floats) -> Floats:
        """(rows, n_components): the code of each row."""
        codes, _ = _encode(self.weights, self.components.scores(rows) / self.spread)
        return codes * self.spread

    def reconstruct(self, rows: Floats) -> Floats:
        """(rows, columns): each row, rebuilt from its code."""
        rebuilt, _ = _decode(self.weights, self.scores(rows) / self.spread)
        return self.components.from_scores(rebuilt * self.spread)


@dataclass(frozen=True)
class Autoencoder:
    """A nonlinear compression of the features, with no deep-learning library.

    It starts as PCA and keeps the weights that best rebuild a held-out fifth of the rows, so
    that on features with no curved structure it stays close to PCA.

    Parameters
    ----------
    n_components
        Length of the code, or as many as the features have if that is fewer.
    hidden
        Units in the encoder's layer, and in the decoder's.
    initial_dimensions
        Principal components of the features that the network sees.
    steps
        The most steps of L-BFGS.
    """

    n_components: int = 10
    hidden: int = 32
    initial_dimensions: int = 50
    steps: int = 500

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            check_count(value, f"The autoencoder's `{name}`")

    def expected_seconds(self, n_companies: int) -> float:
        """About how long one map takes."""
        return 2e-6 * self.steps * n_companies

    def embed(self, features: Floats, *, seed: int) -> Floats:
        """Map (companies, features) to (companies, components)."""
        return self.fit(features, seed=seed).scores(features)

    def fit(self, rows: Floats, *, seed: int, on: str = "covariance") -> FittedAutoencoder:
        """Learn to rebuild `rows` (rows, columns); ``on="correlation"`` standardises columns."""
        n_inputs = min(max(self.initial_dimensions, self.n_components), *np.shape(rows))
        n_codes = min(self.n_components, n_inputs)
        components = fit_factors(rows, n_inputs, on=on)
        inputs = components.scores(rows)
        spread = float(inputs[:, :n_codes].std()) or 1.0
        random = np.random.default_rng(seed)
        start = Weights(
            random.normal(0, n_inputs**-0.5, (n_inputs, self.hidden)),
            random.normal(0, 1, self.hidden),
            np.zeros((self.hidden, n_codes)),
            random.normal(0, n_codes**-0.5, (n_codes, self.hidden)),
            random.normal(0, 1, self.hidden),
            np.zeros((self.hidden, n_inputs)),
        )
        n_held = int(HELD_OUT_SHARE * len(inputs))
        held, train = np.split(random.permutation(inputs / spread), [n_held])
        if n_held == 0:  # nothing could tell when to stop
            return FittedAutoencoder(components, spread, start)
        return FittedAutoencoder(components, spread, _train(start, train, held, self.steps))


def error_and_gradient(weights: Weights, inputs: Floats) -> tuple[float, Weights]:
    """Half the mean squared distance between rows and their reconstruction, and its gradient."""
    codes, encoder_units = _encode(weights, inputs)
    rebuilt, decoder_units = _decode(weights, codes)
    at_output = (rebuilt - inputs) / len(inputs)
    at_decoder = at_output @ weights.decoder_out.T * (1 - decoder_units**2)
    at_codes = at_output[:, : codes.shape[1]] + at_decoder @ weights.decoder_in.T
    at_encoder = at_codes @ weights.encoder_out.T * (1 - encoder_units**2)
    error = float(np.vdot(at_output, rebuilt - inputs)) / 2
    return error, Weights(
        inputs.T @ at_encoder,
        at_encoder.sum(axis=0),
        encoder_units.T @ at_codes,
        codes.T @ at_decoder,
        at_decoder.sum(axis=0),
        decoder_units.T @ at_output,
    )


def _encode(weights: Weights, inputs: Floats) -> tuple[Floats, Floats]:
    units = np.tanh(inputs @ weights.encoder_in + weights.encoder_bias)
    return inputs[:, : weights.encoder_out.shape[1]] + units @ weights.encoder_out, units


def _decode(weights: Weights, codes: Floats) -> tuple[Floats, Floats]:
    units = np.tanh(codes @ weights.decoder_in + weights.decoder_bias)
    rebuilt = units @ weights.decoder_out
    rebuilt[:, : codes.shape[1]] += codes
    return rebuilt, units


def _train(start: Weights, train: Floats, held: Floats, steps: int) -> Weights:
    from scipy.optimize import minimize

    def flatten(weights: Weights) -> Floats:
        return np.concatenate([part.ravel() for part in weights])

    def unflatten(flat: Floats) -> Weights:
        parts = np.split(flat, np.cumsum([part.size for part in start[:-1]]))
        return Weights(*(part.reshape(like.shape) for part, like in zip(parts, start, strict=True)))

    def penalised(flat: Floats) -> tuple[float, Floats]:
        error, gradient = error_and_gradient(unflatten(flat), train)
        penalty = WEIGHT_DECAY * float(flat @ flat) / 2
        return error + penalty, flatten(gradient) + WEIGHT_DECAY * flat

    def held_out_error(weights: Weights) -> float:
        codes, _ = _encode(weights, held)
        rebuilt, _ = _decode(weights, codes)
        return float(np.square(rebuilt - held).sum())

    best = start
    errors = [held_out_error(start)]

    def keep_the_best(flat: Floats) -> None:
        nonlocal best
        errors.append(held_out_error(unflatten(flat)))
        steps_since_best = len(errors) - 1 - np.argmin(errors)
        if steps_since_best == 0:
            best = unflatten(flat.copy())
        if steps_since_best > PATIENCE:
            raise StopIteration

    limits = {"maxiter": steps}
    minimize(
        penalised,
        flatten(start),
        method="L-BFGS-B",
        jac=True,
        callback=keep_the_best,
        options=limits,
    )
    return best
