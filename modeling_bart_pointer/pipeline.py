"""The `passage-ordering` task of `transformers.pipeline`."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from transformers import Pipeline

from .checks import check_document, check_documents
from .ordering import order_documents


class PassageOrderingPipeline(Pipeline):
    """Takes a list of passages and returns a dict with `indices`, `passages` and `truncated`.

    A list of such lists returns a list of dicts. `beam_size` is passed to the search.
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
        documents = check_documents(inputs) if many else [check_document(inputs)]
        options = {**self._forward_params, **self._sanitize_parameters(**kwargs)[1]}
        results = self.run_single(documents, {}, options, {})
        return results if many else results[0]

    def _sanitize_parameters(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        return {}, {key: kwargs[key] for key in ("beam_size",) if key in kwargs}, {}

    def preprocess(self, input_: Any, **parameters: Any) -> Any:
        return {"documents": input_}

    def _forward(self, input_tensors: Any, **parameters: Any) -> Any:
        return order_documents(self.model, input_tensors["documents"], self.tokenizer, parameters.get("beam_size"))

    def postprocess(self, model_outputs: Any, **parameters: Any) -> Any:
        return [asdict(result) for result in model_outputs]
