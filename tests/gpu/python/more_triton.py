import torch
import triton
import triton.language as tl


@triton.jit
def matmul(a, b, c, N: tl.constexpr, TILE: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, N, TILE):
        k = start + tl.arange(0, TILE)
        total += tl.dot(tl.load(a + rows[:, None] * N + k), tl.load(b + k[:, None] * N + columns))
    tl.store(c + rows[:, None] * N + columns, total.to(c.dtype.element_ty))


@triton.jit
def norm(x, y, rows_done, n, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * n + tl.arange(0, BLOCK)
    inside = tl.arange(0, BLOCK) < n
    row = tl.load(x + offsets, mask=inside, other=0).to(tl.float32)
    centred = tl.where(inside, row - tl.sum(row, 0) / n, 0.0)
    scaled = centred * tl.rsqrt(tl.sum(centred * centred, 0) / n + 1e-5)
    tl.store(y + offsets, scaled * tl.sigmoid(scaled) + tl.cumsum(scaled, 0), mask=inside)
    tl.atomic_add(rows_done, 1)


@triton.jit
def by_offset(base, out, distance):
    tl.store(out + tl.arange(0, 32), tl.load(base + distance + tl.arange(0, 32)))


torch.manual_seed(1)
for dtype in (torch.float16, torch.bfloat16, torch.float32):
    a, b = (torch.randn(32, 32, device="cuda").to(dtype) for _ in range(2))
    matmul[(2, 2)](a, b, torch.zeros_like(a), N=32, TILE=16)
a, b = (torch.randn(64, 64, device="cuda").half() for _ in range(2))
matmul[(1, 1)](a, b, torch.zeros_like(a), N=64, TILE=64)
x = torch.randn(2, 1008, device="cuda").bfloat16()
norm[(2,)](x, torch.zeros_like(x), torch.zeros(1, dtype=torch.int32, device="cuda"), 1008, BLOCK=1024)
first, second, out = (torch.randn(32, device="cuda") for _ in range(3))
by_offset[(1,)](first, out, (second.data_ptr() - first.data_ptr()) // 4)
print("sum", out.sum().item())
