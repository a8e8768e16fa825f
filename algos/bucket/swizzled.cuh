/* An array in shared memory, its vectors shuffled within each line so that the threads of a warp
 * can each move a chunk with no bank conflict. */
#ifndef SB_ALGOS_BUCKET_SWIZZLED_CUH
#define SB_ALGOS_BUCKET_SWIZZLED_CUH

#include "algos/primitives/arithmetic.cuh"

namespace sb::SB_TARGET {

constexpr int chunk = 16; /* the items of one network */

template <class Element>
struct Swizzled {
    char *memory;

    /* Elements this far apart are shuffled alike. */
    static constexpr int period = 128;

    SB_DEVICE Element &operator[](uint32_t place) const {
        return *reinterpret_cast<Element *>(memory + offset_of(place * unsigned{sizeof(Element)}));
    }

    /* `first` is a multiple of half a chunk. */
    SB_DEVICE Array<Element, chunk> read(int first) const {
        return bit_cast<Array<Element, chunk>>(
            generate<vectors>([&](int i) { return vector(first, i); }));
    }

    SB_DEVICE void write(int first, const Array<Element, chunk> &elements) const {
        const auto packed = bit_cast<Array<Vector, vectors>>(elements);
        repeat<vectors>([&](int i) { vector(first, i) = packed[i]; });
    }

private:
    static constexpr int vector_bytes = sizeof(Vector);
    static constexpr int vectors = chunk * sizeof(Element) / vector_bytes;

    SB_DEVICE static uint32_t offset_of(uint32_t byte) {
        return byte ^ (byte >> 3 & (vectors - 1) * vector_bytes);
    }

    SB_DEVICE Vector &vector(int first, int i) const {
        constexpr int half = vectors / 2;
        const auto byte = unsigned(first + i / half * (chunk / 2)) * unsigned{sizeof(Element)};
        return *reinterpret_cast<Vector *>(memory +
                                           (offset_of(byte) ^ unsigned(i % half * vector_bytes)));
    }
};

} // namespace sb::SB_TARGET

#endif
