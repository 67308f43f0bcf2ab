"""Generates scenes, renders them, trains the denoiser and writes its weights."""

import argparse
import json
import shlex
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from .export import read_weights, write_example, write_weights
from .trainer import BATCH, Trainer
from .validation import validate
from .views import HELD_OUT, render_views


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    weights = Path(__file__).parents[1] / "src/render/post/neural/trained"
    parser.add_argument("--output", type=Path, default=weights, help="the folder to write to")
    parser.add_argument("--start-from", type=Path, help="weights to go on from, not random ones")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--views", type=int, default=2500, help="each takes 10 MB on the device")
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--batch", type=int, default=BATCH, help="crops in each step")
    parser.add_argument("--render-seconds", type=float, default=150, help="cuts --views short")
    parser.add_argument("--train-seconds", type=float, default=270, help="cuts --steps short")
    arguments = parser.parse_args()
    if arguments.views < 2 or min(arguments.steps, arguments.batch) < 1:
        parser.error("it takes two views, one step and one crop at least")
    if arguments.start_from and not arguments.start_from.is_file():
        parser.error(f"there is no file {arguments.start_from}")
    return arguments


def prepare(arguments: argparse.Namespace, device: torch.device) -> tuple[Trainer, Tensor]:
    """A trainer with its views, and those held out. They are rendered while it compiles."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as thread:
        limits = (arguments.views, arguments.render_seconds)
        rendering = thread.submit(render_views, Path(folder), arguments.seed, *limits)
        trainer = Trainer(arguments.views, arguments.batch, device)
        if arguments.start_from:
            read_weights(trainer.model, arguments.start_from)
        views = rendering.result()
        if len(views) < 2:
            raise SystemExit("too few views were rendered; raise --render-seconds")
        held_out = min(HELD_OUT, len(views) // 2)
        for place, view in zip(trainer.dataset.views, views[held_out:], strict=False):
            place.copy_(torch.from_numpy(view))
        trainer.dataset.count.fill_(len(views) - held_out)
        return trainer, torch.from_numpy(np.stack(views[:held_out])).to(device)


def main() -> None:
    arguments = parse_arguments()
    arguments.output.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(arguments.seed)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    trainer, held_out = prepare(arguments, device)
    count = int(trainer.dataset.count) + len(held_out)
    print(f"rendered {count} views", flush=True)
    steps = trainer.train(arguments.steps, arguments.train_seconds)

    write_weights(trainer.model, arguments.output / "weights.f16")
    write_example(trainer.model, held_out, arguments.output / "example.f32")
    record = {
        "command": shlex.join(["python", "-m", "training", *sys.argv[1:]]),
        "seed": arguments.seed,
        "views": count,
        "steps": steps,
        "device": torch.cuda.get_device_name() if device.type == "cuda" else "CPU",
        "torch": torch.__version__,
        "held_out": validate(trainer.model, held_out),
    }
    text = json.dumps(record, indent=2)
    (arguments.output / "record.json").write_text(text + "\n")
    print(text)


if __name__ == "__main__":
    main()
