import numpy as np
import pytest

from learners.ensemble.network import CURRENT, descend, forward, new_network


@pytest.mark.parametrize("candidates", [1, 7, 33, 64])
def test_a_step_follows_the_gradient_of_a_plain_network(candidates):
    random, network = np.random.default_rng(candidates), new_network(21)
    network[CURRENT] = random.normal(size=network.shape[1:])
    before = network[CURRENT].astype(float)
    inputs = random.normal(size=(21, candidates)).astype(np.float32)
    errors = random.normal(size=candidates).astype(np.float32)
    weights, output, direct = before[:-2], before[-2], before[-1, :21]
    units = np.maximum(inputs.T @ weights, 0)

    corrections, hidden = forward(network[CURRENT], inputs)
    np.testing.assert_allclose(corrections, units @ output + direct @ inputs, atol=1e-4)

    descend(network, inputs, hidden, errors, 0.1, 1)
    back = np.outer(errors, output) * (units > 0)
    gradient = np.vstack([inputs @ back, errors @ units, np.pad(inputs @ errors, (0, 11))])
    # The first step leaves each slope's size in the squares, and its sign in the move.
    slopes = np.sqrt(network[-1]) * np.sign(before - network[CURRENT])
    np.testing.assert_allclose(slopes, gradient, atol=2e-3)
