/* Where a problem's arrays, rows and segments lie, and the tiles into which kernels cut them.
 *
 * Offsets and a count on the device are the work of whatever ran before the sort. So the launch
 * that first reads them, or one before it, must not be chained. */
#ifndef SB_ALGOS_PRIMITIVES_RANGES_CUH
#define SB_ALGOS_PRIMITIVES_RANGES_CUH

#include "algos/primitives/arithmetic.cuh"

namespace sb::SB_TARGET {

/* Keys [begin, begin + length), few enough for one block. */
struct Range {
    uint64_t begin;
    int length;
};

/* The same, of any length. */
struct Extent {
    uint64_t begin, length;

    SB_DEVICE Range range() const { return {begin, int(length)}; }
};

/* A range of fewer than 2^16 keys, in a list. */
struct PackedRange {
    uint64_t word;

    SB_DEVICE static PackedRange of(Extent extent) { return {extent.begin << 16 | extent.length}; }
    SB_DEVICE Range range() const { return {word >> 16, int(word & 0xffff)}; }
};

/* Equal parts of some keys. The last may be short, and one past the last is empty. */
struct Tiles {
    uint64_t keys, length;

    SB_HOST_DEVICE uint64_t count() const { return divide_up(keys, length); }
    SB_DEVICE uint64_t begin(uint64_t tile) const { return lesser(tile * length, keys); }
    SB_DEVICE uint64_t length_of(uint64_t tile) const { return lesser(keys - begin(tile), length); }
    SB_DEVICE Range range(uint64_t tile) const { return {begin(tile), int(length_of(tile))}; }
};

/* A problem's rows; an array is one row. The last may be short, and one past the last is empty. */
struct Rows {
    uint64_t keys;   /* in each buffer, gaps included */
    uint64_t length; /* the most in a row */
    uint64_t pitch;
    const int64_t *device_count = nullptr;

    explicit Rows(const sb_problem &problem)
        : keys(problem.count), length(problem.count), pitch(problem.count) {
        if (problem.layout == SB_ROWS) {
            length = lesser(problem.row_length, keys);
            pitch = lesser(greater(problem.row_pitch, length), keys);
        } else if (problem.layout == SB_ARRAY && problem.use_device_count && keys > 0) {
            device_count = problem.device_count;
        }
    }

    SB_HOST_DEVICE uint64_t count() const { return keys ? divide_up(keys, pitch) : 0; }

    /* Where the last row ends. A count on the device is clamped to the buffers. */
    SB_DEVICE uint64_t end() const {
        return device_count ? lesser(uint64_t(greater(*device_count, 0)), keys) : keys;
    }

    SB_DEVICE Extent extent(uint64_t row) const {
        const uint64_t begin = lesser(row * pitch, keys);
        return {begin, lesser(keys - begin, device_count ? end() : length)};
    }

    SB_DEVICE Range range(uint64_t row) const { return extent(row).range(); }
};

/* The arrays, rows or segments of a problem of any layout. */
struct Segments {
    const int64_t *begins = nullptr, *ends = nullptr;
    Rows rows;
    uint64_t count;   /* an array with no keys is still one */
    uint64_t longest; /* as far as the host can tell */

    explicit Segments(const sb_problem &problem)
        : rows(problem), count(sb_row_count(&problem)), longest(rows.length) {
        if (problem.layout == SB_SEGMENTS && problem.count > 0) {
            begins = problem.begin_offsets;
            ends = problem.end_offsets;
        }
    }

    uint64_t most_longer_than(uint64_t length) const {
        return longest > length ? lesser(count, rows.keys / (length + 1)) : 0;
    }

    /* For i < count. */
    SB_DEVICE Extent operator[](uint64_t i) const {
        return begins ? Extent{uint64_t(begins[i]), uint64_t(ends[i] - begins[i])} : rows.extent(i);
    }
};

} // namespace sb::SB_TARGET

#endif
