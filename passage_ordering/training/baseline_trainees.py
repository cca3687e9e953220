"""The two neural baselines in training."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification, AutoTokenizer, PreTrainedTokenizerFast

from modeling_bart_pointer import InputError, Ordering
from modeling_bart_pointer.document import Document
from modeling_bart_pointer.loading import read_config, read_weights, reading
from modeling_bart_pointer.ordering import predicting
from modeling_bart_pointer.tokenization import invert, normalize, tokenize

from ..adapter import is_adapter
from ..corpora import Corpus
from ..locations import locate
from ..methods.b_tsort import MOST_PASSAGES, BTSort
from ..methods.lstm_attention import MARK, LstmAttention
from ..methods.neural import NeuralMethod, Tokens
from ..methods.registry import is_method, load_method
from .arguments import Arguments
from .trainee import DEFAULT_RANK, Trainee

DEFAULTS = {"max_passage_tokens": 128, "beam_size": 4}
LSTM_SHAPE = {"width": 128, "heads": 4, "layers": 2}
MOST_WORDS, LEAST_COUNT, COUNTED_DOCUMENTS = 30_000, 3, 50_000
MOST_PAIRS = 8  # from one document, each time it is seen
VALIDATED_TOGETHER = 16


@dataclass
class Example:
    """A shuffled document. `label[k]` is where the k-th passage of the true order now stands."""

    passages: Tokens
    label: list[int]


class BaselineTrainee(Trainee):
    """Starts afresh, or goes on from a folder that an earlier run wrote."""

    def __init__(self, args: Arguments, corpora: Sequence[Corpus]) -> None:
        name = args.model_name_or_path and locate(args.model_name_or_path)
        method = load_method(Path(name), "cpu") if name and is_method(name) else self.start(name, corpora)
        if not isinstance(method, NeuralMethod) or method.network.name != args.method:
            raise InputError(f"'{name}' holds another method than {args.method}. Leave --model_name_or_path out.")
        self.method, self.model = method, method.network
        self.model.settings |= {key: getattr(args, key) for key in DEFAULTS if getattr(args, key) is not None}
        for layer in self.model.modules():
            if isinstance(layer, nn.Dropout):
                layer.p = args.dropout
        self.prepare(args)
        longest = self.model.settings["max_passage_tokens"]
        self.limit = min(longest, args.max_train_passage_tokens or longest)
        self.begin(args)

    @abstractmethod
    def start(self, name: str, corpora: Sequence[Corpus]) -> NeuralMethod:
        """The method before any training."""

    def prepare(self, args: Arguments) -> None:
        """Apply the flags that only this method has."""

    def example(self, passages: list[str], shuffle: list[int]) -> Example:
        tokenized = tokenize([passages[i] for i in shuffle], self.method.tokenizer, self.limit)
        return Example([tokens for tokens, _ in tokenized], sorted(range(len(shuffle)), key=shuffle.__getitem__))

    def tokens(self, example: Example) -> int:
        return sum(len(passage) + 1 for passage in example.passages)

    def loss(self, model: nn.Module, examples: Sequence[Example]) -> Tensor:
        return model([example.passages for example in examples], [example.label for example in examples])

    def order(self, documents: list[list[str]]) -> list[Ordering]:
        return self.method.order([Document(texts, texts) for texts in documents])

    def summed_loss(self, documents: list[list[str]]) -> float:
        examples = [Example(x.tokens, invert(x.shown)) for x in self.method.arrange(documents) if len(x.shown) > 1]
        batches = (examples[k : k + VALIDATED_TOGETHER] for k in range(0, len(examples), VALIDATED_TOGETHER))
        with predicting(self.model):
            return sum(len(batch) * float(self.loss(self.model, batch)) for batch in batches)

    def save(self, folder: Path, notes: str, validation: list[list[str]]) -> None:
        self.method.save(folder)
        (folder / "README.md").write_text(f"# {self.model.name}\n\n{notes}", encoding="utf-8")


class LstmTrainee(BaselineTrainee):
    default_rate = 2e-3

    def start(self, name: str, corpora: Sequence[Corpus]) -> NeuralMethod:
        if name:
            raise InputError(f"lstm-attention has no backbone, and '{name}' is not one of its folders. Leave it out.")
        tokenizer = _word_tokenizer(corpora)
        return NeuralMethod(LstmAttention({**DEFAULTS, **LSTM_SHAPE, "words": len(tokenizer)}), tokenizer)


def _word_tokenizer(corpora: Sequence[Corpus]) -> Any:
    """Lower-cased words and punctuation. Rare words share one vector, which so learns to stand for new ones."""
    lower, split = normalizers.BertNormalizer(lowercase=True), pre_tokenizers.BertPreTokenizer()
    counts: Counter[str] = Counter()
    for corpus in (corpus.sample(COUNTED_DOCUMENTS) for corpus in corpora):
        for index in range(len(corpus)):
            text = lower.normalize_str(normalize(" ".join(corpus.passages(index))))
            counts.update(word for word, _ in split.pre_tokenize_str(text))
    words = ["<unknown>", *(word for word, count in counts.most_common(MOST_WORDS) if count >= LEAST_COUNT)]
    words.insert(MARK, "<end>")
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "<unknown>"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = lower, split
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer)


class BTSortTrainee(BaselineTrainee):
    def start(self, name: str, corpora: Sequence[Corpus]) -> NeuralMethod:
        config = {} if is_adapter(name) else read_config(name)
        if not config or config.get("is_encoder_decoder"):
            raise InputError(f"b-tsort starts from an encoder such as google-bert/bert-base-uncased, not '{name}'.")
        classifier, _ = read_weights(
            AutoModelForSequenceClassification.from_pretrained,
            name,
            needed=f"{config.get('model_type')}.encoder",
            num_labels=1,
            dtype="float32",
            trust_remote_code=False,
        )
        with reading(name, "tokenizer"):
            backend = AutoTokenizer.from_pretrained(name, trust_remote_code=False).backend_tokenizer
        tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend)
        if backend.get_vocab_size() <= len(backend.get_added_tokens_decoder()):  # what is made when no files are found
            raise InputError(f"'{name}' has no tokenizer. Add its own with tokenizer.save_pretrained(DIR).")
        encoder = classifier.config.to_diff_dict()
        settings = {**DEFAULTS, "encoder": encoder, "template": _pair_template(backend)}
        return NeuralMethod(BTSort(settings, classifier), tokenizer)

    def prepare(self, args: Arguments) -> None:
        settings, classifier = self.model.settings, self.model.classifier
        markers = sum(len(piece) for piece, _ in settings["template"] if isinstance(piece, list))
        room = classifier.config.max_position_embeddings - markers - 2  # RoBERTa's positions start at 2
        settings["max_passage_tokens"] = min(settings["max_passage_tokens"], room // 2)
        self.model.remembered = None
        self.rank = DEFAULT_RANK if args.lora_rank is None else args.lora_rank
        if self.rank:
            self.add_lora(classifier.base_model)

    def example(self, passages: list[str], shuffle: list[int]) -> Example:
        """Pairs that share no passage, since for the same tokens they show more text than all the pairs would."""
        return super().example(passages, shuffle[: 2 * min(MOST_PAIRS, len(shuffle) // 2)])

    def readable(self, passages: list[str]) -> list[str]:
        return passages[:MOST_PASSAGES]

    def save(self, folder: Path, notes: str, validation: list[list[str]]) -> None:
        for name, layer in list(self.model.named_modules()):
            if hasattr(layer, "get_base_layer"):
                layer.merge()
                self.model.set_submodule(name, layer.get_base_layer())
        super().save(folder, notes, validation)


def _pair_template(tokenizer: Tokenizer) -> list[tuple[int | list[int], int]]:
    """Where the tokenizer puts its markers around two texts, as `BTSort` takes it."""
    tokenizer.no_padding()
    probe = tokenizer.encode("a", "a")
    runs = groupby(zip(probe.sequence_ids, probe.type_ids, probe.ids, strict=True), key=lambda token: token[:2])
    return [([token for _, _, token in run] if text is None else text, kind) for (text, kind), run in runs]
