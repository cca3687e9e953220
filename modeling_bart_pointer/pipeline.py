"""The `passage-ordering` task of `transformers.pipeline`."""

from collections.abc import Iterable, Mapping
from typing import Any

from transformers import Pipeline

from .document import make_document, make_documents
from .ordering import order_documents

SEARCH = ("beam_size", "alternatives", "votes")
CONSTRAINTS = ("first", "last", "before", "keep_source_order")


class PassageOrderingPipeline(Pipeline):
    """Takes a list of passages and returns a dict with `indices`, `passages`, `confidence` and the like.

    A list of such lists returns a list of dicts. It takes the options of the model's `order`.
    """

    _load_tokenizer: Any = True
    _load_processor: Any = False
    _load_image_processor = _load_video_processor = _load_feature_extractor = _load_processor

    def __call__(self, inputs: Any, *args: Any, num_workers: Any = None, batch_size: Any = None, **kwargs: Any) -> Any:
        # The base class would take each passage for an example of its own. Batching is by length,
        # inside `order_documents`, so `batch_size` and `num_workers` have nothing to set.
        if isinstance(inputs, Iterable) and not isinstance(inputs, str | bytes | Mapping | set):
            inputs = list(inputs)
        many = isinstance(inputs, list) and bool(inputs) and isinstance(inputs[0], list | tuple)
        options = {**self._forward_params, **self._sanitize_parameters(**kwargs)[1]}
        constraints = {key: options.pop(key) for key in CONSTRAINTS if key in options}
        documents = make_documents(inputs, **constraints) if many else [make_document(inputs, **constraints)]
        results = self.run_single(documents, {}, options, {})
        return results if many else results[0]

    def _sanitize_parameters(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        return {}, {key: kwargs[key] for key in (*SEARCH, *CONSTRAINTS) if key in kwargs}, {}

    def preprocess(self, input_: Any, **parameters: Any) -> Any:
        return {"documents": input_}

    def _forward(self, input_tensors: Any, **parameters: Any) -> Any:
        return order_documents(self.model, input_tensors["documents"], self.tokenizer, **parameters)

    def postprocess(self, model_outputs: Any, **parameters: Any) -> Any:
        return [result.to_dict() for result in model_outputs]
