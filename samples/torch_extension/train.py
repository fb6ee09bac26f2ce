"""A kernel of your own in a training loop, from an edit to the debugger.

1. F5, here or in softmax.cu, builds the extension and runs this file on a GPU.
2. In softmax.cu, delete `- largest` and press F5. A late step now fails.
3. Alt+7 lists the launches, with softmax_rows first. End goes to its last one,
   and c captures that.
4. It now replays on the CPU with its real inputs, and no GPU is held. In the
   debugger, b goes to the second block. Look there for a `power` that is inf.
5. Put `- largest` back and press F5. The replay has your edit, so it no longer
   gives the captured NaNs. Close the launch file, and F5 runs this file again.
"""

import sys
from pathlib import Path

import torch
from torch.utils.cpp_extension import load

if not torch.cuda.is_available():
    sys.exit("PyTorch finds no GPU here, and this sample needs one.")

source = Path(__file__).with_name("softmax.cu")
load("sample", [str(source)], is_python_module=False)

torch.manual_seed(0)
inputs = torch.randn(100, 16, device="cuda")
labels = torch.nn.functional.one_hot(inputs[:, :8].argmax(dim=1), 8).float()
weights = torch.zeros(16, 8, device="cuda")

for step in range(1, 201):
    scores = inputs @ weights
    guesses = torch.ops.sample.softmax(scores)
    if not torch.allclose(guesses, scores.softmax(dim=1), atol=1e-5):
        raise ArithmeticError(f"step {step}: PyTorch's softmax differs")
    # The scores grow with each step, as they may in a real run.
    weights = 1.03 * weights - 0.01 * inputs.T @ (guesses - labels)

right = (guesses.argmax(dim=1) == labels.argmax(dim=1)).sum().item()
print(f"PASS: 200 steps agree with PyTorch. {right} of 100 guesses are right")
