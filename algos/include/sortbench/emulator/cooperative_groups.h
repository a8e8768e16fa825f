/* The block, and its tiles of up to a warp. The grid has ranks but no sync(). */
#ifndef SORTBENCH_EMULATOR_COOPERATIVE_GROUPS_H
#define SORTBENCH_EMULATOR_COOPERATIVE_GROUPS_H

#include "cuda_runtime.h"

namespace cooperative_groups {

class thread_group {
public:
    /* A width of 0 is the whole block. */
    explicit thread_group(unsigned width) : width(width) {}

    unsigned size() const { return width ? width : blockDim.x * blockDim.y * blockDim.z; }
    unsigned num_threads() const { return size(); }
    unsigned thread_rank() const { return sb_emu_thread_rank() % size(); }

    SB_INTRINSIC void sync(SB_HERE) const {
        width ? __syncwarp(lanes()) : __syncthreads(file, line);
    }

protected:
    unsigned first_lane() const { return sb_cuda::laneid() / width * width; }
    unsigned lanes() const { return ~0U >> (warpSize - width) << first_lane(); }

private:
    unsigned width;
};

struct thread_block : thread_group {
    thread_block() : thread_group(0) {}

    dim3 group_index() const { return blockIdx; }
    dim3 thread_index() const { return threadIdx; }
    dim3 group_dim() const { return blockDim; }
    dim3 dim_threads() const { return blockDim; }
};

template <unsigned Size>
class thread_block_tile : public thread_group {
    static_assert(Size >= 1 && Size <= warpSize && (Size & (Size - 1)) == 0,
                  "on the emulator a tile has 1, 2, 4, 8, 16 or 32 threads");
    unsigned parent_rank, parent_size;

public:
    thread_block_tile(unsigned parent_rank, unsigned parent_size)
        : thread_group(Size), parent_rank(parent_rank), parent_size(parent_size) {}

    static constexpr unsigned size() { return Size; }
    static constexpr unsigned num_threads() { return Size; }
    unsigned meta_group_rank() const { return parent_rank / Size; }
    unsigned meta_group_size() const { return (parent_size + Size - 1) / Size; }

    template <class T>
    SB_INTRINSIC T shfl(T value, unsigned rank) const {
        return by_words(value,
                        [&](auto word) { return __shfl_sync(lanes(), word, int(rank), Size); });
    }

    template <class T>
    SB_INTRINSIC T shfl_up(T value, unsigned by) const {
        return by_words(value, [&](auto word) { return __shfl_up_sync(lanes(), word, by, Size); });
    }

    template <class T>
    SB_INTRINSIC T shfl_down(T value, unsigned by) const {
        return by_words(value,
                        [&](auto word) { return __shfl_down_sync(lanes(), word, by, Size); });
    }

    template <class T>
    SB_INTRINSIC T shfl_xor(T value, unsigned bits) const {
        return by_words(value,
                        [&](auto word) { return __shfl_xor_sync(lanes(), word, int(bits), Size); });
    }

    SB_INTRINSIC int any(int vote) const { return __any_sync(lanes(), vote); }
    SB_INTRINSIC int all(int vote) const { return __all_sync(lanes(), vote); }
    SB_INTRINSIC unsigned ballot(int vote) const {
        return __ballot_sync(lanes(), vote) >> first_lane();
    }

    template <class T>
    SB_INTRINSIC unsigned match_any(T value) const {
        return __match_any_sync(lanes(), value) >> first_lane();
    }

    template <class T>
    SB_INTRINSIC unsigned match_all(T value, int &same) const {
        return __match_all_sync(lanes(), value, &same) >> first_lane();
    }

private:
    template <class T, class Move>
    static SB_INTRINSIC T by_words(T value, Move move) {
        uint64_t words[(sizeof(T) + 7) / 8] = {};
        __builtin_memcpy(words, &value, sizeof value);
        for (uint64_t &word : words)
            word = move(word);
        __builtin_memcpy((void *)&value, words, sizeof value);
        return value;
    }
};

struct grid_group {
    uint64_t num_blocks() const { return uint64_t{gridDim.x} * gridDim.y * gridDim.z; }
    uint64_t block_rank() const {
        return (uint64_t{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    }
    uint64_t size() const { return num_blocks() * thread_block().size(); }
    uint64_t num_threads() const { return size(); }
    uint64_t thread_rank() const {
        return block_rank() * thread_block().size() + sb_emu_thread_rank();
    }
};

inline thread_block this_thread_block() {
    return {};
}
inline grid_group this_grid() {
    return {};
}

template <unsigned Size>
thread_block_tile<Size> tiled_partition(const thread_group &parent) {
    return {parent.thread_rank(), parent.size()};
}

SB_INTRINSIC thread_group tiled_partition(const thread_group & /*parent*/, unsigned size) {
    if (size < 1 || size > warpSize || (size & (size - 1)))
        sb_emu_refuse("tiled_partition() takes a power of two, up to 32");
    return thread_group(size);
}

SB_INTRINSIC void sync(const thread_group &group, SB_HERE) {
    group.sync(file, line);
}

} // namespace cooperative_groups

#endif
