import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from kesheng.networks.graph import Graph
from kesheng.networks.weights import Matrix, StoredWeights
from tests.speech.models import whisper_folder

MATRICES = arrays(
    np.float32, array_shapes(min_dims=2, max_dims=2), elements=st.floats(-8, 8, width=32)
)


@given(MATRICES)
def test_rounding_moves_no_weight_by_more_than_half_a_step(weights):
    matrix = Matrix.rounded(weights)
    assert (np.abs(matrix.rows() - weights) <= matrix.steps[:, np.newaxis] * 0.501).all()


def test_a_product_in_eight_bits_is_near_the_exact_one_for_rows_of_any_size():
    random = np.random.default_rng(0)
    weights = random.normal(size=(48, 256)).astype(np.float32)
    rows = (random.normal(size=(3, 256)) * [[1e-3], [1], [1e3]]).astype(np.float32)
    graph = Graph()
    [product] = graph.finish(
        [graph.uneven_linear(graph.input(), Matrix.rounded(weights), np.zeros(48, np.float32))], 1
    )(rows)
    exact = rows @ weights.T
    assert (np.linalg.norm(product - exact, axis=1) < 0.03 * np.linalg.norm(exact, axis=1)).all()


@given(st.binary(max_size=60), st.integers(0, 20_000))
def test_a_damaged_file_is_a_value_error(tmp_path_factory, noise, kept_bytes):
    path = tmp_path_factory.getbasetemp() / "model.bin"
    with (whisper_folder() / "model.bin").open("rb") as file:
        path.write_bytes(file.read(kept_bytes) + noise)
    with pytest.raises(ValueError):  # noqa: PT011
        StoredWeights(path)
