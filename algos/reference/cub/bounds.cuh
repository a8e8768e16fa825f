/* The begins or ends of a problem's segments, as the iterator that CUB's segmented sorts take. */
#pragma once

#include "algos/reference/device_sort.cuh"

#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

namespace sb::reference {

inline auto cub_iterator(SegmentBound bound) {
    return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), bound);
}

} // namespace sb::reference
