"""Training tokens a second with LoRA, against the most that this machine's matrix products allow."""

import argparse
import time
from collections.abc import Callable
from functools import partial

import torch

from passage_ordering import int8
from passage_ordering.precision import gains_from_bf16
from passage_ordering.training.arguments import Arguments
from passage_ordering.training.bart_trainee import BartTrainee
from passage_ordering.training.data import BatchStream, open_datasets

STEPS = 5
ROWS, WIDTH = 1024, 2048


def products_a_second(precision: str) -> float:
    """Floating-point operations, or their like in int8, of one large product."""
    dtype = torch.bfloat16 if precision == "bf16" else torch.float32
    rows, weight = torch.randn(ROWS, WIDTH, dtype=dtype), torch.randn(WIDTH, WIDTH, dtype=dtype)
    product: Callable[[], object] = partial(torch.mm, rows, weight)
    if precision == "int8":
        layer = int8.Int8Linear(*int8.quantize(weight))
        product = partial(layer.product, rows, 1 / 255, 0, layer.packed)
    times = []
    for _ in range(10):
        started = time.perf_counter()
        product()
        times.append(time.perf_counter() - started)
    return 2 * ROWS * WIDTH**2 / min(times)


def measure(dataset: str, precision: str) -> tuple[float, float]:
    """Tokens a second, and the operations a token of the frozen layers, forwards and backwards."""
    args = Arguments(dataset=[dataset], output_dir="unused", mixed_precision=precision)
    trainee = BartTrainee(args)
    stream = BatchStream(open_datasets(args)[0], args, trainee, 0, 1)
    optimizer = torch.optim.AdamW(trainee.parameters.values(), fused=True)
    started, tokens, passages = 0.0, 0, 0
    for step in range(STEPS + 1):
        if step == 1:  # the first warms up
            started, tokens, passages = time.perf_counter(), 0, 0
        batch = stream.next_batch()
        with torch.autocast("cpu", enabled=precision == "bf16"):
            loss = trainee.loss(trainee.model, batch)
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        tokens += sum(map(trainee.tokens, batch))
        passages += sum(len(example.label) for example in batch)
    speed, bart = tokens / (time.perf_counter() - started), trainee.model.model
    encoder, decoder = (
        sum(x.numel() for x in side.layers.parameters() if not x.requires_grad) for side in (bart.encoder, bart.decoder)
    )
    return speed, 4 * (encoder + decoder * passages / tokens)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    dataset = parser.parse_args().dataset
    print("| precision | GFLOPS | the limit, tokens a second | measured | share |\n" + "|---" * 5 + "|")
    for precision in ["no"] + ["bf16"] * gains_from_bf16(torch.device("cpu")) + ["int8"] * int8.is_available():
        rate, (speed, operations) = products_a_second(precision), measure(dataset, precision)
        limit, name = rate / operations, "fp32" if precision == "no" else precision
        print(f"| {name} | {rate / 1e9:,.0f} | {limit:,.0f} | {speed:,.0f} | {speed / limit:.0%} |", flush=True)


if __name__ == "__main__":
    main()
