import torch
import triton
import triton.language as tl


@triton.jit
def softmax(out, x, columns, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * columns + tl.arange(0, BLOCK)
    inside = tl.arange(0, BLOCK) < columns
    row = tl.load(x + offsets, mask=inside, other=-float("inf"))
    powers = tl.exp(row - tl.max(row, axis=0))
    tl.store(out + offsets, powers / tl.sum(powers, axis=0), mask=inside)


torch.manual_seed(1)
for columns in (50, 200):
    x = torch.randn(4, columns, device="cuda")
    out = torch.zeros_like(x)
    softmax[(4,)](out, x, columns, BLOCK=triton.next_power_of_2(columns))
print("sum", out.sum().item())
