"""sortbench.sort, argsort and topk on NumPy's and CuPy's arrays, against NumPy's stable sort."""

import tracemalloc
from typing import Any

import ml_dtypes
import numpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from layouts import FLOATS, INTEGERS, UNSIGNED, Layout, layouts

import sortbench


def stable_order(x: Any, axis: int, descending: bool) -> Any:
    with numpy.errstate(invalid="ignore"):
        keys = x.astype("float32") if x.dtype == ml_dtypes.bfloat16 else x
    if not descending:
        return numpy.argsort(keys, axis, kind="stable")
    backwards = numpy.argsort(numpy.flip(keys, axis), axis, kind="stable")
    return numpy.flip(x.shape[axis] - 1 - backwards, axis)


def assert_same(actual: Any, expected: Any) -> None:
    if hasattr(actual, "get"):  # as integers, since CuPy compiles a copy for each type
        actual = actual.view(f"i{actual.itemsize}").get().view(actual.dtype)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


@pytest.fixture(scope="module", params=["numpy", "cupy"])
def xp(request: pytest.FixtureRequest) -> Any:
    return numpy if request.param == "numpy" else request.getfixturevalue("cupy")


@pytest.mark.parametrize("dtype", [*INTEGERS, *UNSIGNED, *FLOATS, "bfloat16"])
@settings(max_examples=30)
@given(layout=layouts(backwards=True), descending=st.booleans(), share=st.floats(0, 1))
def test_any_layout(xp: Any, dtype: str, layout: Layout, descending: bool, share: float) -> None:
    memory = layout.memory(dtype)
    host, axis = layout.view(memory.view(dtype)), layout.axis
    x = layout.view(xp.asarray(memory.copy()).view(dtype))
    order = stable_order(host, axis, descending)
    keys = numpy.take_along_axis(host, order, axis)
    assert_same(sortbench.sort(x, axis, descending), keys)
    assert_same(sortbench.argsort(x, axis, descending), order)

    first = numpy.arange(round(share**2 * host.shape[axis]))
    best, indices = sortbench.topk(x, len(first), axis, descending)
    assert type(best) is type(indices) is xp.ndarray
    assert_same(best, keys.take(first, axis))
    assert_same(indices, order.take(first, axis))
    _, unordered = sortbench.topk(x, len(first), axis, descending, sorted=False)
    assert_same(sortbench.sort(unordered, axis), numpy.sort(order.take(first, axis), axis))
    assert_same(x, host)


def test_cupy_s_current_stream(cupy: Any) -> None:
    host = numpy.random.default_rng(1).permutation(2**20).astype("int32")
    source, x = cupy.asarray(host), cupy.zeros(2**20, "int32")
    idle = cupy.RawKernel(
        'extern "C" __global__ void idle() { for (int i = 0; i < 20; i++) __nanosleep(1000000); }',
        "idle",
    )
    with cupy.cuda.Stream(non_blocking=True):
        for _ in range(2):  # loading a kernel may wait for the whole GPU
            x.fill(0)
            cupy.cuda.runtime.deviceSynchronize()
            idle((1,), (1,), ())
            x[...] = source
            assert_same(sortbench.sort(x), numpy.sort(host))


def test_float_orders() -> None:
    x = numpy.array([0.0, numpy.nan, -0.0, -numpy.nan])
    assert sortbench.argsort(x).tolist() == [0, 2, 1, 3]
    assert sortbench.argsort(x, float_order="zeros-equal").tolist() == [3, 0, 2, 1]
    assert sortbench.argsort(x, float_order="total").tolist() == [3, 2, 0, 1]


def test_broadcast_and_unaligned_arrays() -> None:
    wide = numpy.broadcast_to(numpy.array([3, 1, 2]), (2, 3))
    assert sortbench.topk(wide, 2)[0].tolist() == [[3, 2], [3, 2]]
    assert sortbench.argsort(wide, 0).tolist() == [[0, 0, 0], [1, 1, 1]]
    packed = numpy.array([(0, 3), (0, 1), (0, 2)], "u1,i4")["f1"]
    assert sortbench.sort(packed).tolist() == [1, 2, 3]


@pytest.mark.parametrize("layout", ["transposed", "pitched"])
def test_rows_that_lie_apart_are_not_copied(layout: str) -> None:
    memory = numpy.zeros((1000, 1000), "float32")
    x, axis = (memory.T, 0) if layout == "transposed" else (memory[:, :900], 1)
    tracemalloc.start()
    sortbench.topk(x, 1, axis)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < memory.nbytes / 10


def test_refusals_name_the_cause() -> None:
    x = numpy.zeros(3)
    with pytest.raises(TypeError, match="complex64"):
        sortbench.sort(x.astype("complex64"))
    with pytest.raises(TypeError, match="byte order"):
        sortbench.sort(x.astype(x.dtype.newbyteorder()))
    with pytest.raises(TypeError, match="not list"):
        sortbench.sort([2, 1])
    with pytest.raises(TypeError, match="mask"):
        sortbench.sort(numpy.ma.masked_equal(x, 0))
    with pytest.raises(IndexError, match="axis 1"):
        sortbench.sort(x, 1)
    with pytest.raises(ValueError, match="k is 4"):
        sortbench.topk(x, 4)
    sortbench.topk(x, 1, 0)  # a call that is remembered must not vouch for its look-alikes
    with pytest.raises(TypeError, match="float"):
        sortbench.topk(x, 1.0, 0)  # type: ignore[arg-type]
    with pytest.raises(TypeError, match="float"):
        sortbench.topk(x, 1, 0.0)  # type: ignore[arg-type]
    with pytest.raises(ValueError, match="'ieee'"):
        sortbench.sort(x, float_order="ieee")  # type: ignore[arg-type]
