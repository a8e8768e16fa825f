/* What CUB's device-wide references share. */
#pragma once

#include "algos/reference/device_sort.cuh"

#include <cub/util_type.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace sb::reference {

/* For device_sort.cuh. */
struct CubSort {
    static constexpr uint32_t keys = built_keys(), values = built_values(), orders = both_orders;

    template <class T>
    using Counter = thrust::counting_iterator<T>;
    template <class T>
    using DoubleBuffer = cub::DoubleBuffer<T>;

    template <class T>
    static T *current(DoubleBuffer<T> &buffer) {
        return buffer.Current();
    }
};

/* An iterator over function(0), function(1), ... */
template <class Function>
auto cub_iterator(Function function) {
    return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), function);
}

} // namespace sb::reference
