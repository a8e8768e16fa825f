"""sortbench.torch against PyTorch's own calls, on the CPU and on a GPU if there is one."""

from collections.abc import Callable
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from layouts import FLOATS, INTEGERS, Layout, layouts

torch = pytest.importorskip("torch")
from torch.fx.experimental.proxy_tensor import make_fx  # noqa: E402

import sortbench.torch as ours  # noqa: E402
from sortbench import _native, sort, topk  # noqa: E402

needs_gpu = pytest.mark.skipif(not (_native.GPU and torch.cuda.is_available()), reason="no GPU")
on_each_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])


def assert_same(actual: Any, expected: Any) -> None:
    assert (actual.dtype, actual.device) == (expected.dtype, expected.device)
    bits = getattr(torch, f"int{8 * actual.element_size()}")
    assert torch.equal(actual.view(bits), expected.view(bits))


@on_each_device
@pytest.mark.parametrize("dtype", [*INTEGERS, *FLOATS, "bfloat16"])
@settings(max_examples=40)
@given(layout=layouts(backwards=False), descending=st.booleans(), share=st.floats(0, 1))
def test_any_layout(
    device: str, dtype: str, layout: Layout, descending: bool, share: float
) -> None:
    memory = torch.from_numpy(layout.memory(dtype)).view(getattr(torch, dtype))
    x, dim = layout.view(memory.to(device)), layout.axis
    plain = x.view(torch.uint8) if dtype == "bool" else x  # PyTorch lacks some calls for bool
    order = torch.argsort(plain, dim=dim, descending=descending, stable=True)
    bits = x.view(getattr(torch, f"int{8 * x.element_size()}"))
    result = ours.sort(x, dim, descending)
    assert_same(result.indices, order)
    assert_same(result.values, bits.gather(dim, order).view(x.dtype))
    assert_same(ours.argsort(x, dim, descending), order)
    assert result.values.is_contiguous()

    # PyTorch's top-k leaves ties open, so its stable sort on the CPU says which keys are due.
    k = round(share**2 * x.shape[dim])
    order = torch.argsort(plain.cpu(), dim=dim, descending=descending, stable=True)
    best = ours.topk(x, k, dim, descending)
    assert_same(best.indices, order.narrow(dim, 0, k).to(device))
    assert_same(best.values, bits.gather(dim, best.indices).view(x.dtype))
    numbers = plain.nan_to_num()
    assert torch.equal(
        ours.topk(numbers, k, dim, descending).values, numbers.topk(k, dim, descending).values
    )


@needs_gpu
@pytest.mark.parametrize("dtype", ["bfloat16", "float32", "int64"])
def test_long_rows_and_many_rows(dtype: str) -> None:
    for shape in [(2**22 + 1,), (5, 131072), (70_000, 33)]:
        x = (1000 * torch.randn(shape, device="cuda")).to(getattr(torch, dtype))
        expected = torch.sort(x, descending=True, stable=True)
        for actual, wanted in zip(ours.sort(x, descending=True), expected, strict=True):
            assert_same(actual, wanted)
        assert_same(ours.argsort(x, descending=True), expected.indices)
        assert_same(ours.topk(x, 20).indices, expected.indices[..., :20])


@on_each_device
def test_gradients(device: str) -> None:
    x = torch.randn(3, 5, dtype=torch.float64, device=device, requires_grad=True)
    calls: list[Callable[[Any], Any]] = [
        lambda x: ours.sort(x, 0, True).values,
        lambda x: ours.topk(x, 2).values,
        lambda x: sort(x, 0),
        lambda x: topk(x, 2)[0],
    ]
    for call in calls:
        assert torch.autograd.gradcheck(call, x, check_forward_ad=True)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
@pytest.mark.parametrize(
    "ascending",
    [
        lambda x: ours.sort(x).values,
        lambda x: ours.topk(x, 5, largest=False).values,
        lambda x: sort(x),
        lambda x: topk(x, 5, largest=False)[0],
    ],
)
def test_whatever_follows_a_call_sees_the_sort(ascending: Callable[[Any], Any]) -> None:
    x, other = torch.randn(2, 3, 5)
    followers: list[Callable[[Any], Any]] = [
        lambda f: torch.func.grad(lambda x: (f(x) * other).sum())(x),
        lambda f: torch.func.jvp(f, (x,), (other,))[1],
        lambda f: torch.vmap(f)(x),
        lambda f: make_fx(f)(other)(x),
        lambda f: torch.compile(f, backend="aot_eager", fullgraph=True)(x),
    ]
    if hasattr(torch.jit, "trace"):  # it is gone from PyTorch 2.16
        followers.append(lambda f: torch.jit.trace(f, other)(x))
    for follow in followers:
        assert torch.equal(follow(ascending), follow(lambda x: x.sort().values))


@on_each_device
def test_operators_keep_the_dispatcher_s_rules(device: str) -> None:
    x = torch.randn(5, 4, device=device).T.requires_grad_()
    operators = torch.ops.sortbench
    torch.library.opcheck(operators.sort, (x, 0, True, ""))
    torch.library.opcheck(operators.argsort, (x.detach(), -1, False, "total"))
    torch.library.opcheck(operators.topk, (x, 1, 2, True, True, ""))


@on_each_device
def test_compile(device: str) -> None:
    def model(library: Any, x: Any) -> Any:
        best = library.topk(x * 2, 3).values
        return library.sort(best, dim=0).values.sum(1) * library.argsort(x)[:, 0]

    backend = "inductor" if device == "cuda" else "aot_eager"
    compiled = torch.compile(
        lambda x: model(ours, x), backend=backend, fullgraph=True, dynamic=True
    )
    for shape in [(4, 9), (6, 20)]:
        x = torch.randn(shape, device=device, requires_grad=True)
        results = compiled(x), model(torch, x)
        torch.testing.assert_close(*results)
        torch.testing.assert_close(*(torch.autograd.grad(each.sum(), x) for each in results))


def test_odd_calls() -> None:
    x = torch.tensor([[2.0, 1.0], [0.0, 3.0]])
    assert ours.sort(torch.tensor(5)) == (5, 0)
    assert ours.topk(torch.tensor(5), 1) == (5, 0)
    assert torch.vmap(ours.argsort)(x).tolist() == [[1, 0], [0, 1]]
    assert ours.sort(x.to("meta")).indices.shape == (2, 2)
    assert sort(torch.complex(x, x).conj().imag).tolist() == [[-2, -1], [-3, 0]]
    out = torch.empty(0), torch.empty(0, dtype=torch.int64)
    assert ours.topk(x, 1, out=out).values is out[0]
    assert [each.tolist() for each in out] == [[[2], [3]], [[0], [1]]]
    assert ours.sort(x.T, 0).values.is_contiguous() and ours.sort(x.T).indices.is_contiguous()
    k = torch.tensor(1)
    assert [ours.topk(x, k).values.shape, ours.topk(x, k.add_(1)).values.shape] == [(2, 1), (2, 2)]
    with pytest.raises(TypeError, match="meta"):
        sort(x.to("meta"))
    with pytest.raises(TypeError, match="sparse"):
        sort(x.to_sparse())
    with pytest.raises(TypeError, match="float8"):
        ours.sort(x.to(torch.float8_e4m3fn))


@needs_gpu
def test_the_caller_s_stream() -> None:
    source, x = torch.randn(2**20, device="cuda"), torch.zeros(2**20, device="cuda")
    ours.sort(x)  # loading a kernel may wait for the whole GPU
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(20_000_000)
        result = ours.sort(x.copy_(source))
    torch.cuda.synchronize()
    assert torch.equal(result.values, source.sort().values)


@needs_gpu
def test_cuda_graph() -> None:
    x = torch.randn(8, 50_000, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        ordered, best = ours.sort(x), ours.topk(x, 50)
    for _ in range(2):
        x.normal_()
        graph.replay()
        assert torch.equal(ordered.indices, x.argsort(stable=True))
        assert torch.equal(best.values, x.topk(50).values)


@needs_gpu
def test_the_compiler_s_own_graphs() -> None:
    compiled = torch.compile(lambda x: ours.topk(x, 50), mode="reduce-overhead", fullgraph=True)
    for _ in range(4):  # it warms up, records, and replays
        x = torch.randn(8, 50_000, device="cuda")
        assert torch.equal(compiled(x)[0], x.topk(50).values)
