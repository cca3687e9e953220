"""A training job from start to finish: the processes, resuming, and what is left in the output folder."""

import json
import os
import sys
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil
import torch
from accelerate import Accelerator, PartialState
from accelerate.tracking import LOGGER_TYPE_TO_CLASS, get_available_trackers

from modeling_bart_pointer import InputError

from ..atomic import PARTIAL, new_file, remove_folder
from ..precision import gains_from_bf16
from .arguments import Arguments
from .checkpoints import find_checkpoints, remove_leftovers
from .loop import Run

RESULTS = "all_results.json"
LAST_FILES = ("config.json", "method.json")  # without one of these, nothing loads
MODEL_FILES = (*LAST_FILES, "README.md", "*.py", "*.safetensors", "tokenizer*.json", "adapter")


def train(args: Arguments) -> dict[str, Any]:
    """Train, save the best weights as a finished model, and return the contents of all_results.json."""
    accelerator = _accelerator(args)
    output = Path(args.output_dir)
    checkpoint = _checkpoint_to_resume(args)
    run = Run(args, accelerator)
    if checkpoint:
        run.resume(checkpoint)
    if accelerator.is_main_process:
        output.mkdir(parents=True, exist_ok=True)
        remove_leftovers(output)
        if checkpoint:
            print(f"Resuming from '{checkpoint}'.", file=sys.stderr)
    accelerator.init_trackers("passage-ordering", {key: str(value) for key, value in asdict(args).items()})

    best, progress = run.train(), run.progress
    results = {
        **{key: value for key, value in best.items() if key != "step"},
        "best_step": best["step"],
        "train_steps": progress.step,
        "train_documents": progress.documents,
        "train_tokens": progress.tokens,
        "train_seconds": round(progress.seconds, 1),
        "train_loss": progress.loss,
        "num_processes": accelerator.num_processes,
        "mixed_precision": "int8" if args.mixed_precision == "int8" else accelerator.mixed_precision,
        "history": progress.history,
        "arguments": asdict(args),
    }
    if accelerator.is_main_process:
        accelerator.unwrap_model(run.model, keep_fp32_wrapper=False)
        _save(run, results, output)
        print(json.dumps({key: value for key, value in results.items() if key not in ("history", "arguments")}))
    accelerator.wait_for_everyone()
    accelerator.end_training()
    return results


def _accelerator(args: Arguments) -> Accelerator:
    for name in args.report_to or []:
        if name != "all" and name not in map(str, get_available_trackers()):
            known = ", ".join(LOGGER_TYPE_TO_CLASS)
            raise InputError(f"The tracker {name!r} is not installed. Pick one of {known}, and pip install it.")
    device = PartialState(cpu=os.environ.get("ACCELERATE_USE_CPU", "").lower() in ("1", "true")).device
    precision = args.mixed_precision
    if precision == "auto":
        precision = os.environ.get("ACCELERATE_MIXED_PRECISION", "no")  # what `accelerate launch` was given
        if precision == "no":
            precision = "bf16" if gains_from_bf16(device) else "fp16" if device.type == "cuda" else "no"
    if precision == "fp16" and device.type == "cpu":
        raise InputError("fp16 training needs a GPU. Use --mixed_precision auto.")
    if precision == "int8":
        if device.type != "cpu":
            raise InputError("int8 training is for CPUs. Use --mixed_precision auto.")
        precision = "no"  # the trainee converts its own layers
    accelerator = Accelerator(mixed_precision=precision, log_with=args.report_to, project_dir=args.output_dir)
    if (launched := int(os.environ.get("WORLD_SIZE", "1"))) != accelerator.num_processes:
        raise InputError(
            f"{launched} processes were launched, but they would train apart. Without GPUs, set "
            "ACCELERATE_USE_CPU=true before `accelerate launch`."
        )
    if device.type == "cpu":  # `accelerate launch` would leave each process one thread
        torch.set_num_threads(args.num_threads or max(1, _cores() // int(os.environ.get("LOCAL_WORLD_SIZE", "1"))))
    return accelerator


def _cores() -> int:
    physical = psutil.cpu_count(logical=False) or 1
    return min(physical, len(os.sched_getaffinity(0))) if hasattr(os, "sched_getaffinity") else physical


def _checkpoint_to_resume(args: Arguments) -> Path | None:
    output = Path(args.output_dir)
    if output.is_file():
        raise InputError(f"'{output}' is a file. Give a folder as --output_dir.")
    found = find_checkpoints(output)
    if not found and any(path for name in MODEL_FILES for path in output.glob(name)):
        raise InputError(f"'{output}' holds files that the trained model would replace. Give another --output_dir.")
    if args.resume_from_checkpoint not in (None, "latest"):
        named = Path(str(args.resume_from_checkpoint))
        if found and named.resolve() != found[-1].resolve():
            raise InputError(f"'{output}' holds '{found[-1].name}'. Resume from that, or give another --output_dir.")
        return named
    return found[-1] if found else None


def _save(run: Run, results: dict[str, Any], output: Path) -> None:
    """Move finished files in beside the checkpoints, so that a folder that loads is whole."""
    rows = "".join(
        f"| {Path(name).name} | {figures['samples']} | {figures['kendall_tau']:.3f} | {figures['pmr']:.3f} |\n"
        for name, figures in results["eval_by_dataset"].items()
    )
    start = f"`{Path(run.args.model_name_or_path).name}`" if run.args.model_name_or_path else "random weights"
    notes = (
        f"## Training\n\nTrained for {results['best_step']:,} steps from {start}. "
        f"On validation data:\n\n| dataset | documents | Kendall's τ | perfect matches |\n|---|---|---|---|\n{rows}"
    )
    with TemporaryDirectory(prefix=PARTIAL, dir=output) as scratch:
        run.trainee.save(Path(scratch), notes, [passages for own in run.validation_sets.values() for passages in own])
        for name in LAST_FILES:
            (output / name).unlink(missing_ok=True)
        for path in sorted(Path(scratch).iterdir(), key=lambda path: path.name in LAST_FILES):
            if (output / path.name).is_dir():
                remove_folder(output / path.name)
            path.replace(output / path.name)
    with new_file(output / RESULTS) as path:
        path.write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")
