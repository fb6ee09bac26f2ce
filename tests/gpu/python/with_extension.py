from pathlib import Path

import torch
from torch.utils.cpp_extension import load

load("checks", [str(Path(__file__).with_name("extension.cu"))], is_python_module=False)
torch.manual_seed(1)
x = torch.randn(300, device="cuda")
for step in range(5):
    y = torch.zeros_like(x)
    torch.ops.checks.smooth_into(x, y, 1.0 + step)
    x = torch.tanh(y)
print("sum", x.sum().item())
