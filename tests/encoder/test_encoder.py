import numpy as np
import pytest

from daemon.encoder.encoder import Encoder
from daemon.encoder.passage import passage
from daemon.encoder.vectors import unit_vector
from daemon.records.messages import Patent
from daemon.runtime.errors import SettingsError
from tests.encoder.models import folder_of
from tests.text.samples import ABSTRACTS

WEATHER = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]


def cosines(model, texts):
    vectors = np.array([unit_vector(each) for each in Encoder.of(model).vectors(texts)])
    return vectors @ vectors.T


def test_gives_the_cosines_that_sentence_transformers_publishes(english):
    found = cosines(english, WEATHER)
    assert [found[0, 1], found[0, 2], found[1, 2]] == pytest.approx([0.666, 0.105, 0.141], abs=0.02)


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
    first_token = {"1_Pooling/config.json": b'{"pooling_mode": "cls"}'}
    other = Encoder.of(folder_of(english, tmp_path / "cls", first_token))
    assert other.identity.digest != by_name.identity.digest
    assert other.vectors(WEATHER) != by_name.vectors(WEATHER)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"model.safetensors": None}, "has no model.safetensors"),
        ({"model.safetensors": b"half a download"}, "cannot be loaded"),
        ({"tokenizer.json": b"{}"}, "cannot be loaded"),
        ({"config.json": b"<html>"}, "cannot read"),
        ({"config.json": b"{}"}, "hidden_size"),
        ({"config.json": {"model_type": "mpnet"}}, "its model_type is mpnet"),
        ({"1_Pooling/config.json": {"pooling_mode_max_tokens": True}}, r"pooling is mean\+max"),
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
