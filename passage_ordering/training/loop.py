"""The training loop."""

import math
import random
import sys
import time
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils import gather_object
from tqdm.auto import tqdm

from modeling_bart_pointer import InputError, PassageOrderingError

from ..adapter import UP
from ..corpora import Corpus
from .arguments import Arguments
from .bart_trainee import BartTrainee
from .baseline_trainees import BTSortTrainee, LstmTrainee
from .checkpoints import Checkpoint, Progress
from .data import BatchStream, open_datasets
from .trainee import Trainee
from .validation import validate, validation_documents

# Settings that may differ when a run resumes: its limits, its reports and where its files are.
FREE_ON_RESUME = {
    *("max_train_steps", "num_train_epochs", "max_train_minutes", "early_stopping_patience", "mixed_precision"),
    *("eval_steps", "checkpointing_steps", "logging_steps", "report_to", "num_threads"),
    *("output_dir", "data_root", "resume_from_checkpoint"),
}


def _make_trainee(args: Arguments, corpora: list[Corpus]) -> Trainee:
    if args.method is None:
        return BartTrainee(args)
    return LstmTrainee(args, corpora) if args.method == "lstm-attention" else BTSortTrainee(args, corpora)


class Run:
    """One run of training, in one of its processes."""

    def __init__(self, args: Arguments, accelerator: Accelerator) -> None:
        self.args, self.accelerator = args, accelerator
        trains, validations = open_datasets(args)
        self.epoch_size = sum(map(len, trains))
        self.validation_sets = dict(zip(args.dataset, map(validation_documents, validations), strict=True))

        torch.manual_seed(args.seed)
        self.trainee = trainee = _make_trainee(args, trains)
        rank, world = accelerator.process_index, accelerator.num_processes
        self.stream = BatchStream(trains, args, trainee, rank, world)
        self.peak_rate = trainee.default_rate if args.learning_rate is None else args.learning_rate
        self.weights = list(trainee.parameters.values())
        fast = {name: x for name, x in trainee.parameters.items() if args.lora_plus_ratio and name.endswith(UP)}
        matrices = [x for name, x in trainee.parameters.items() if x.dim() > 1 and name not in fast]
        groups = [
            {"params": matrices, "weight_decay": args.weight_decay},
            {"params": [weight for weight in self.weights if weight.dim() <= 1], "weight_decay": 0.0},
            {"params": list(fast.values()), "weight_decay": args.weight_decay, "ratio": args.lora_plus_ratio or 1},
        ]
        self.model = accelerator.prepare(trainee.model)
        self.optimizer = accelerator.prepare(
            torch.optim.AdamW(groups, fused=accelerator.device.type in ("cpu", "cuda"))
        )

        settings = {key: value for key, value in asdict(args).items() if key not in FREE_ON_RESUME}
        self.progress = Progress({**settings, "num_processes": world, "train_documents": self.epoch_size})
        self.best_weights: dict[str, torch.Tensor] = {}

    def resume(self, folder: Path) -> None:
        checkpoint = Checkpoint.read(folder)
        for key, now in self.progress.settings.items():
            if (before := checkpoint.progress.settings.get(key)) != now:  # a newer flag's default is None
                raise InputError(
                    f"'{folder}' is from a run with {key} {before}, and this one has {now}. Give the same settings "
                    "to resume it, or another --output_dir to start afresh."
                )
        self.progress, self.best_weights = checkpoint.progress, checkpoint.best_weights
        self.trainee.set_weights(checkpoint.weights)
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": checkpoint.optimizer})
        self.stream.drawn = list(self.progress.drawn[self.accelerator.process_index])
        if self.accelerator.scaler and self.progress.scaler:
            self.accelerator.scaler.load_state_dict(self.progress.scaler)

    def train(self) -> dict[str, Any]:
        """Train to the first limit, leave the best weights in the model, and return their figures."""
        args, progress = self.args, self.progress
        hidden = not self.accelerator.is_main_process
        with tqdm(total=args.max_train_steps, initial=progress.step, unit="step", disable=hidden, mininterval=1) as bar:
            while not self._finished():
                epoch = progress.documents // self.epoch_size
                self._step()
                bar.set_postfix_str(f"{self._share_done():.0%} done, loss {progress.loss:.3f}", refresh=False)
                bar.update()
                new_epoch = progress.documents // self.epoch_size > epoch
                due = progress.step % args.eval_steps == 0 if args.eval_steps else new_epoch
                if due or self._finished():
                    self._validate()
                if progress.step % args.checkpointing_steps == 0 or self._finished():
                    self._save_checkpoint()
        if progress.best is None:  # resumed with a limit that had been passed already
            self._validate()
        assert progress.best is not None
        self.trainee.set_weights(self.best_weights)
        return progress.history[progress.best]

    def _share_done(self) -> float:
        """How far the run is towards the nearest of its limits, from 0 to 1."""
        args, progress = self.args, self.progress
        limits = (
            (progress.step, args.max_train_steps),
            (progress.documents / self.epoch_size, args.num_train_epochs),
            (progress.seconds / 60, args.max_train_minutes),
        )
        return min(1.0, max(used / limit for used, limit in limits if limit))

    def _finished(self) -> bool:
        patience, progress = self.args.early_stopping_patience, self.progress
        stalled = (
            patience is not None and progress.best is not None and len(progress.history) - progress.best > patience
        )
        return stalled or self._share_done() >= 1

    def _rate(self) -> float:
        done, warmup = self._share_done(), self.args.warmup_ratio
        if done < warmup:
            # Look one step ahead, so that the first step is not wasted at a rate of 0.
            step = done / self.progress.step if self.progress.step else 1 / (self.args.max_train_steps or 1000)
            return self.peak_rate * min(1.0, (done + step) / warmup)
        return self.peak_rate * ((1 - done) / (1 - warmup) if self.args.lr_scheduler_type == "linear" else 1)

    def _sum(self, *values: float) -> list[float]:
        """Totals over the processes. Every decision is taken on these, so that all take the same."""
        return self.accelerator.reduce(torch.tensor(values, device=self.accelerator.device).float(), "sum").tolist()

    def _step(self) -> None:
        args, accelerator, progress = self.args, self.accelerator, self.progress
        started, world = time.monotonic(), accelerator.num_processes
        # Dropout is seeded by the step, so a checkpoint needs no generator's state.
        torch.manual_seed(random.Random(f"{args.seed} {accelerator.process_index} {progress.step}").getrandbits(63))
        batches = [self.stream.next_batch() for _ in range(args.gradient_accumulation_steps)]
        examples = [example for batch in batches for example in batch]
        documents, tokens = self._sum(len(examples), sum(map(self.trainee.tokens, examples)))

        own_loss = 0.0
        for batch in batches:
            with nullcontext() if batch is batches[-1] else accelerator.no_sync(self.model):
                # Every document of the step weighs the same, whichever batch or process has it.
                part = self.trainee.loss(self.model, batch) * (len(batch) / documents)
                accelerator.backward(part * world)
            own_loss += part.item()
        if args.max_grad_norm:
            accelerator.clip_grad_norm_(self.weights, args.max_grad_norm)
        rate = self._rate()
        for group in self.optimizer.param_groups:
            group["lr"] = rate * group.get("ratio", 1)
        self.optimizer.step()
        self.optimizer.zero_grad()

        loss, seconds = self._sum(own_loss, (time.monotonic() - started) / world)
        if not math.isfinite(loss):
            raise PassageOrderingError(f"The loss is {loss} at step {progress.step + 1}. Lower --learning_rate.")
        progress.step += 1
        progress.documents += round(documents)
        progress.tokens += round(tokens)
        progress.seconds += seconds
        progress.loss = (
            loss if progress.loss is None else progress.loss + (loss - progress.loss) / min(progress.step, 50)
        )
        if progress.step % args.logging_steps == 0:
            accelerator.log({"train_loss": loss, "learning_rate": rate}, step=progress.step)

    def _validate(self) -> None:
        progress, metric = self.progress, self.args.metric_for_best_model
        figures = validate(self.accelerator, self.trainee, self.validation_sets, metric == "loss")
        progress.history.append({"step": progress.step, **figures})
        merit = [entry[f"eval_{metric}"] * (-1 if metric == "loss" else 1) for entry in progress.history]
        if progress.best is None or merit[-1] > merit[progress.best]:
            progress.best, self.best_weights = len(merit) - 1, self.trainee.copy_weights()
        means = {key: value for key, value in figures.items() if isinstance(value, float)}
        self.accelerator.log(means, step=progress.step)
        if self.accelerator.is_main_process:
            report = ", ".join(f"{key} {value:.4f}" for key, value in means.items())
            tqdm.write(f"step {progress.step}: {report}", file=sys.stderr)

    def _save_checkpoint(self) -> None:
        self.progress.drawn = gather_object([list(self.stream.drawn)])
        self.progress.scaler = self.accelerator.scaler.state_dict() if self.accelerator.scaler else None
        if self.accelerator.is_main_process:
            moments = self.optimizer.state_dict()["state"]
            checkpoint = Checkpoint(self.progress, self.trainee.copy_weights(), self.best_weights, moments)
            checkpoint.save(Path(self.args.output_dir))
