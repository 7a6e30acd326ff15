import os
import signal

import numpy as np
import pytest

from daemon.encoder import process
from daemon.encoder.encoder import Encoder
from daemon.encoder.files import ModelFiles
from daemon.encoder.passage import passage
from daemon.encoder.vectors import unit_vector
from daemon.records.messages import Patent
from daemon.runtime.errors import SettingsError, Unavailable
from tests.encoder.models import (
    E5,
    ENGLISH,
    MPNET,
    MULTILINGUAL,
    downloaded,
    folder_of,
    small_model,
)
from tests.text.samples import ABSTRACTS

# The tests share one process with PyTorch loaded.
pytestmark = pytest.mark.xdist_group("encoder")

WEATHER = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]


def cosines(model, texts):
    vectors = np.array([unit_vector(each) for each in Encoder.of(model).vectors(texts)])
    return vectors @ vectors.T


def assert_like_the_library(model, texts):
    from sentence_transformers import SentenceTransformer

    library = SentenceTransformer(str(ModelFiles.of(model).folder), device="cpu")
    expected = library.encode(texts, batch_size=1, normalize_embeddings=True)
    found = np.array([unit_vector(each) for each in Encoder.of(model).vectors(texts)])
    assert (found * expected).sum(axis=1).min() >= 0.99


@pytest.mark.parametrize("model", [ENGLISH, MPNET, E5, MULTILINGUAL])
def test_a_model_gives_the_vectors_of_sentence_transformers(model):
    long = f"{ABSTRACTS['en']} " * 12 + "A lithium battery with a solid anode. " * 20
    texts = [*WEATHER, "RNA干渉剤", ABSTRACTS["en"], ABSTRACTS["de"], long]
    assert_like_the_library(downloaded(model), texts)


@pytest.mark.parametrize("architecture", ["bert", "distilbert"])
def test_dense_modules_prompts_and_lower_casing_are_the_models_own(tmp_path, architecture):
    folder = small_model(tmp_path, architecture)
    texts = ["Gear PUMP", "gear pump", "Cell", "cell pump gear cell"]
    assert_like_the_library(folder, texts)
    encoder = Encoder.of(folder)
    upper, lower, other, _ = encoder.vectors(texts)
    assert upper == lower != other
    assert encoder.identity.dimensions == 24


def test_a_vector_does_not_depend_on_its_batch(english):
    encoder, texts = Encoder.of(english), [*WEATHER, "rotor " * 900, "", "\0", WEATHER[0]]
    for text, together in zip(texts, encoder.vectors(texts), strict=True):
        assert len(together) == 384
        assert [together] == encoder.vectors([text])


def test_a_folder_is_the_same_model_unless_it_is_applied_otherwise(english, tmp_path):
    by_name = Encoder.of(english)
    copy = Encoder.of(folder_of(english, tmp_path / "copy"))
    assert copy.identity == by_name.identity
    assert copy.vectors(WEATHER) == by_name.vectors(WEATHER)
    first_token = {"1_Pooling/config.json": b'{"embedding_dimension": 384, "pooling_mode": "cls"}'}
    other = Encoder.of(folder_of(english, tmp_path / "cls", first_token))
    assert other.identity.digest != by_name.identity.digest
    assert other.vectors(WEATHER) != by_name.vectors(WEATHER)


@pytest.mark.parametrize(
    ("changes", "same"),
    [
        ({"README.md": b"Another card", "data_config.json": None}, True),
        ({"tokenizer.json": {"normalizer": None}}, False),
        ({"tokenizer_config.json": {"do_lower_case": False}}, False),
        ({"sentence_bert_config.json": {"do_lower_case": True}}, False),
    ],
)
def test_the_digest_covers_what_decides_a_vector(english, tmp_path, changes, same):
    assert (
        ModelFiles.of(folder_of(english, tmp_path, changes)).has(ModelFiles.of(english).digest)
        is same
    )


def test_the_cpu_encodes_where_there_is_no_gpu(english):
    (found,), (expected,) = (Encoder.of(english, on).vectors(WEATHER[:1]) for on in ("gpu", "cpu"))
    assert unit_vector(found) @ unit_vector(expected) >= 0.99


def test_a_killed_process_is_started_again_once(english):
    encoder = Encoder.of(english)
    with pytest.raises(Unavailable, match="out of memory"):
        process._in_child(os._exit, 1)
    os.kill(process._in_child(os.getpid), signal.SIGKILL)
    assert len(set(encoder.vectors(WEATHER))) == 3


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"model.safetensors": None}, "no file named model.safetensors"),
        ({"model.safetensors": b"half a download"}, "cannot be loaded"),
        ({"tokenizer.json": None, "vocab.txt": None}, "cannot be loaded"),
        ({"tokenizer_config.json": None}, "has no tokenizer_config.json"),
        ({"config.json": b"<html>"}, "cannot be loaded"),
    ],
)
def test_an_unusable_folder_names_the_cause(english, tmp_path, changes, cause):
    with pytest.raises(SettingsError, match=cause):
        Encoder.of(folder_of(english, tmp_path, changes))


def test_translations_lie_close_in_the_multilingual_model(multilingual):
    found = cosines(multilingual, [*ABSTRACTS.values(), "A lithium battery with a solid anode."])
    assert found[0, 1:-1].min() > 0.6 > 0.4 > found[-1, :-1].max()


def test_a_passage_is_the_start_of_the_text_without_markup():
    patent = Patent(
        id="x", title="GEAR PUMP", abstract="(57)【要約】歯<BR>車\n", claims="a " * 9999
    )
    assert passage(patent).startswith("Gear pump. 歯車. a a")
    assert len(passage(patent)) == 3000


@pytest.mark.parametrize("title", ["RNA干渉剤", "LED 조명 장치", "一种LED灯", "Gear pump for LPG"])
def test_an_abbreviation_keeps_its_capitals(title):
    assert passage(Patent(id="x", title=title)) == title
