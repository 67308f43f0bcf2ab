"""The training loop."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import torch

from .batches import draw_batch, unpack
from .dataset import Dataset
from .features import features
from .loss import loss
from .network import Denoiser
from .optimizer import Optimizer
from .reconstruction import reconstruct

BATCH = 24
LEARNING_RATE = 1.6e-3
WARM_UP_STEPS = 100
REPORT_STEPS = 2000
TEACHING = ((0.1, 0.6), (0.35, 0.8), (0.7, 0.8))
"""How far into training the network cleans the targets, and its share in them from then on."""


class Trainer:
    """Is made before the views exist, so that compiling and rendering take place at once."""

    def __init__(self, capacity: int, batch: int, device: torch.device) -> None:
        self.model = Denoiser().to(device)
        self.optimizer = Optimizer(self.model)
        self.dataset = Dataset(capacity, device)
        self.recent_loss = torch.zeros((), device=device)
        self.step = self.make_step(batch)

    def make_step(self, batch: int) -> Callable[[], None]:
        # Compiled as one, these would share kernels that compute the same values many times over.
        stages: Sequence[Callable[..., Any]]
        stages = [unpack, features, self.model.predict, reconstruct, loss]

        def step(stages: Sequence[Callable[..., Any]] = stages) -> None:
            unpack, features, predict, reconstruct, loss = stages
            snapshot, target = unpack(draw_batch(self.dataset, batch))
            value = loss(
                reconstruct(snapshot, predict(features(snapshot))).denoised, snapshot, target
            )
            self.optimizer.step(value)
            self.recent_loss.lerp_(value.detach(), 1 / 500)

        if not self.dataset.views.is_cuda:
            return step
        # The learning rate is still zero, so these steps change nothing. In the first, cuDNN times
        # its algorithms, before rendering gets going and disturbs that.
        torch.backends.cudnn.benchmark = True
        compiled = [torch.compile(stage, fullgraph=True, dynamic=False) for stage in stages]
        stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            step()
            step(compiled)
            step(compiled)
        with torch.cuda.graph(graph, stream=stream):
            step(compiled)
        return lambda: graph.replay()

    def train(self, steps: int, seconds: float) -> int:
        """Stops at whichever limit comes first, and says after how many steps."""
        self.dataset.make_targets()
        start, done, lessons = time.monotonic(), 0, list(TEACHING)
        while (progress := max(done / steps, (time.monotonic() - start) / seconds)) < 1:
            if lessons and progress >= lessons[0][0]:
                self.dataset.make_targets(self.model, share=lessons.pop(0)[1])
            done += 1
            self.optimizer.rate.fill_(LEARNING_RATE * min(done / WARM_UP_STEPS, 1 - progress))
            self.step()
            # Reading the loss also keeps the host's clock from running ahead of the device.
            if done % 50 == 0:
                recent = self.recent_loss.item()
                if done % REPORT_STEPS == 0:
                    print(f"step {done}, {progress:.0%}: loss {recent:.3f}", flush=True)
        return done
