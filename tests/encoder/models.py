"""Real models from the hub, and folders made from them."""

import orjson

from daemon.encoder.files import ModelFiles
from daemon.runtime.errors import PatentdError
from tests.conftest import missing

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MPNET = "sentence-transformers/all-mpnet-base-v2"
E5 = "intfloat/e5-small-v2"


def downloaded(model):
    try:
        ModelFiles.of(model)
    except PatentdError as error:
        missing(str(error))
    return model


def folder_of(model, folder, changes=None):
    """Link a model's files into a folder. `changes` maps a file to new bytes, keys or None."""
    source = ModelFiles.of(model).folder
    for file in (each for each in source.rglob("*") if each.is_file()):
        name = str(file.relative_to(source))
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        change = (changes or {}).get(name, file)
        if change is file:
            (folder / name).symlink_to(file)
        elif isinstance(change, dict):
            (folder / name).write_bytes(orjson.dumps(orjson.loads(file.read_bytes()) | change))
        elif change is not None:
            (folder / name).write_bytes(change)
    return str(folder)


def small_model(folder, architecture):
    """Random weights, a cased tokenizer that the model lower-cases for, a prompt and a Dense."""
    import torch
    import transformers
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules

    torch.manual_seed(0)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "gear", "pump", "cell", "patent", ":"]
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(architecture, vocab_size=len(words), **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(folder / "base")
    vocabulary = {word: number for number, word in enumerate(words)}
    transformers.BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(folder / "base")
    steps = modules.Transformer(str(folder / "base")), modules.Pooling(32), modules.Dense(32, 24)
    model = SentenceTransformer(
        modules=list(steps), prompts={"patent": "patent: "}, default_prompt_name="patent"
    )
    model.save(str(folder / "saved"), create_model_card=False, safe_serialization=False)
    lower = {"sentence_bert_config.json": {"do_lower_case": True}}
    return folder_of(str(folder / "saved"), folder / "model", lower)
