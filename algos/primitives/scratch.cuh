/* Divides a sort's scratch into arrays. The same code lays it out and measures it, so the size
 * query cannot disagree with the sort. */
#ifndef SB_ALGOS_PRIMITIVES_SCRATCH_CUH
#define SB_ALGOS_PRIMITIVES_SCRATCH_CUH

#include "algos/primitives/sort_args.cuh"

namespace sb::SB_TARGET {

class Scratch {
public:
    explicit Scratch(const sb_problem &problem)
        : base(reinterpret_cast<uintptr_t>(problem.scratch)), capacity(problem.scratch_bytes) {}

    template <class T>
    T *take(uint64_t count) {
        static_assert(std::has_unique_object_representations_v<T>,
                      "padding would be read unwritten");
        const uintptr_t start = base + used;
        used += round_up(count * sizeof(T), SB_SCRATCH_ALIGNMENT);
        needed = greater(needed, used);
        return reinterpret_cast<T *>(start); // NOLINT(performance-no-int-to-ptr): base may be null
    }

    /* Room for every key and value. */
    Destination take_copy(const sb_problem &problem) {
        return {take<char>(problem.count * sb_key_bytes(problem.key)),
                take<char>(problem.count * sb_value_bytes(problem.value))};
    }

    /* Gives a step of the sort the scratch that another sort needs for it. */
    void take_for(sb_problem &step, const sb_algo &sort) {
        step.scratch_bytes = sort.scratch_bytes(&step);
        step.scratch = take<char>(step.scratch_bytes);
    }

    /* Whatever `take_some` takes shares its memory with what is taken next. */
    template <class Take>
    void borrow(Take take_some) {
        const size_t mark = used;
        take_some();
        used = mark;
    }

    /* Layout's constructor takes what it needs. */
    template <class Layout>
    static size_t bytes_for(const sb_problem &problem) {
        Scratch scratch(problem);
        [[maybe_unused]] const Layout layout(problem, scratch);
        return scratch.bytes();
    }

    size_t bytes() const { return needed; }
    sb_status check() const { return needed <= capacity ? SB_OK : SB_SHORT_SCRATCH; }

private:
    uintptr_t base;
    size_t capacity;
    size_t used = 0, needed = 0;
};

/* A step of a sort that is itself a sort, of rows of unsigned words. */
template <class Word>
sb_problem sort_of_words(const Word *in, Word *out, uint64_t rows, uint64_t length, void *stream) {
    sb_problem step = {};
    step.size = sizeof step;
    step.count = rows * length;
    step.key = sizeof(Word) == sizeof(uint64_t) ? SB_U64 : SB_U32;
    step.keys_in = in;
    step.keys_out = out;
    step.layout = SB_ROWS;
    step.row_length = length;
    step.stream = stream;
    return step;
}

/* The two buffers between which a sort's passes move the keys, for any form of buffers. The result
 * belongs in `out`, which always has room for keys, wanted or not. */
struct Buffers {
    enum Start { apart, in_out, in_spare };

    Source in = {};
    Destination out = {}, spare = {};
    Start start = apart;
    bool needs_a_pass = false; /* even for equal keys: to move them, or to make their indices */

    Buffers() = default;

    /* For keys and values that already lie in `result`. */
    Buffers(Destination result, Destination other)
        : in(result.as_source()), out(result), spare(other), start(in_out) {}

    /* With double buffers, `out` is whichever of the two this many passes would end in. */
    Buffers(const sb_problem &problem, Scratch &scratch, int passes)
        : in(input_of(problem)), out(output_of(problem)),
          needs_a_pass(problem.buffers == SB_BUFFERS_KEEP || problem.op != SB_OP_SORT) {
        if (problem.buffers == SB_BUFFERS_DOUBLE) {
            const Destination input = {const_cast<void *>(problem.keys_in),
                                       const_cast<void *>(problem.values_in)};
            start = passes % 2 ? in_spare : in_out;
            spare = start == in_spare ? input : out;
            out = start == in_spare ? out : input;
            return;
        }
        if (problem.buffers == SB_BUFFERS_IN_PLACE)
            start = in_out;
        if (passes > 1 || start == in_out)
            spare = scratch.take_copy(problem);
        if (!sb_wants_keys(&problem))
            out.keys = scratch.take<char>(problem.count * sb_key_bytes(problem.key));
    }

    template <class Key>
    SortArgs<Key> args(const sb_problem &problem) const {
        return {problem, in, out};
    }

    void report_result(const sb_problem &problem) const {
        sb_report_result(&problem, start == in_out);
    }

    /* Of the set of passes in which digits differ, the set to make. */
    SB_DEVICE uint32_t passes_for(uint32_t varying) const { return greater(varying, needs_a_pass); }

    /* Passes from an input that lies apart can always be made to end in `out`. */
    SB_HOST_DEVICE bool ends_in_spare(int passes) const {
        return start != apart && (passes % 2 == 1) == (start == in_out);
    }
};

inline uint64_t input_bytes(const sb_problem &problem) {
    return problem.count * (sb_key_bytes(problem.key) + sb_value_bytes(problem.value));
}

/* The most scratch that `auto` may ask for a sort or an argsort. */
inline uint64_t promised_scratch(const sb_problem &problem) {
    const uint64_t input = input_bytes(problem);
    const uint64_t share = problem.buffers == SB_BUFFERS_DOUBLE ? input / 10 : input + input / 4;
    const uint64_t keys = sb_wants_keys(&problem) ? 0 : problem.count * sb_key_bytes(problem.key);
    return share + keys + (4 << 20);
}

/* The most bytes for one table, with double buffers. `auto` then promises at most a tenth of the
 * input in scratch, and 4 MiB. A sort has two large tables at a time, and a few small ones. */
inline uint64_t table_budget(const sb_problem &problem, const Gpu &gpu) {
    return input_bytes(problem) / 24 + uint64_t(lesser(gpu.sms, 112)) * 16 * 1024;
}

constexpr int clear_threads = 256;

template <class Word>
SB_KERNEL(clear_threads, 1)
void clear(Word *words, uint64_t count) {
    follow_previous_launch();
    const uint64_t i = uint64_t{block_index()} * clear_threads + unsigned(thread_index());
    if (i < count)
        words[i] = 0;
}

/* Zeroes the scratch from one array up to another. Unlike a memset, it can start a chain. */
static inline sb_status clear_words(void *begin, const void *end, void *stream,
                                    bool follows = false) {
    auto *words = static_cast<uint32_t *>(begin);
    const auto count = uint64_t(static_cast<const uint32_t *>(end) - words);
    return launch<clear<uint32_t>>(
        {stream, divide_up(count, clear_threads), clear_threads, 0, follows}, words, count);
}

} // namespace sb::SB_TARGET

#endif
