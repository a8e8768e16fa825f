/* Makes every operation out of a device-wide sort that follows CUB's convention, in which a call
 * with null scratch only reports the bytes that it needs. An argsort is a sort of keys with their
 * indices, and a top-k is an argsort into scratch, of which the first K are then copied.
 *
 * A reference supplies a struct with:
 *
 *     keys, values, orders    the sets of sb_key, sb_value and sb_order to compile
 *     other_form              the sb_buffers that it has a call for, besides keeping the input
 *     takes_counter           whether a Counter<T> can stand for the values of an array
 *     DoubleBuffer<T>, current(DoubleBuffer<T> &)
 *     call<DESCENDING, PAIRS>(scratch, bytes, problem, arrays...)
 *
 * The arrays are the keys and then any values. Each is an input and an output pointer, or in the
 * other form one DoubleBuffer or one pointer. */
#pragma once

#include "algos/reference/segments.cuh"

namespace sb::reference {

template <class Sort>
class DeviceSort {
public:
    /* A sort that keeps its input suits a caller with double buffers too. */
    static constexpr uint32_t buffers =
        SB_BIT(SB_BUFFERS_KEEP) | SB_BIT(SB_BUFFERS_DOUBLE) | SB_BIT(Sort::other_form);

    static size_t scratch_bytes(const sb_problem *problem) {
        size_t bytes = 0;
        return query(*problem, bytes) == SB_OK ? bytes : 0;
    }

    static sb_status run(const sb_problem *problem) {
        size_t bytes = 0;
        if (const sb_status status = query(*problem, bytes))
            return status;
        if (bytes && (!problem->scratch || problem->scratch_bytes < bytes))
            return SB_SHORT_SCRATCH;
        if (problem->buffers == SB_BUFFERS_DOUBLE)
            *problem->result_in_input = false;
        if (sb_row_count(problem) == 0)
            return SB_OK;

        const Plan plan(*problem);
        return with_buffers<Sort::keys, Sort::values>(plan.sort, [&](auto io) {
            return run_plan(*problem, plan, io, bytes - plan.own_bytes);
        });
    }

private:
    /* The sort that does a problem's work, and the scratch that its buffers take. */
    struct Plan {
        sb_problem sort;
        size_t own_bytes = 0;
        bool writes_indices = false;

        explicit Plan(const sb_problem &problem) : sort(problem) {
            if (problem.buffers != Sort::other_form)
                sort.buffers = SB_BUFFERS_KEEP;
            if (problem.op == SB_OP_SORT)
                return;
            if (sb_op_is_topk(problem.op) || problem.indices_only)
                sort.keys_out = reserve(sb_key_bytes(problem.key));
            if (sb_op_is_topk(problem.op))
                sort.values_out = reserve(sb_value_bytes(problem.value));
            writes_indices = sort.buffers != SB_BUFFERS_KEEP || !Sort::takes_counter;
            if (sort.buffers == SB_BUFFERS_IN_PLACE)
                sort.values_in = sort.values_out;
            else if (sort.buffers == SB_BUFFERS_KEEP && writes_indices)
                sort.values_in = reserve(sb_value_bytes(problem.value));
        }

        void *free_scratch() const { return static_cast<char *>(sort.scratch) + own_bytes; }

    private:
        void *reserve(size_t element_bytes) {
            constexpr size_t unit = SB_SCRATCH_ALIGNMENT;
            void *const start = sort.scratch ? free_scratch() : nullptr;
            own_bytes += (sort.count * element_bytes + unit - 1) / unit * unit;
            return start;
        }
    };

    static sb_status query(const sb_problem &problem, size_t &bytes) {
        if (problem.count == 0 || sb_row_count(&problem) == 0)
            return SB_OK;
        if (sb_row_count(&problem) > INT32_MAX)
            return SB_UNSUPPORTED;
        Plan plan(problem);
        /* rocPRIM takes a null buffer to mean that there is no double buffer. */
        plan.sort.keys_in = plan.sort.keys_out = &plan;
        const sb_status status = with_buffers<Sort::keys, Sort::values>(
            plan.sort, [&](auto io) { return call(nullptr, bytes, plan, io); });
        bytes += plan.own_bytes;
        return status;
    }

    template <class Key, class Value>
    static sb_status run_plan(const sb_problem &problem, const Plan &plan, Buffers<Key, Value> io,
                              size_t bytes) {
        sb_status status = SB_OK;
        if constexpr (has_values<Value>) {
            if (problem.count && plan.writes_indices)
                status = write_indices(problem, const_cast<Value *>(io.values_in));
        }
        if (problem.count && status == SB_OK)
            status = call(plan.free_scratch(), bytes, plan, io);
        if constexpr (has_values<Value>) {
            if (sb_op_is_topk(problem.op) && status == SB_OK)
                status = take_first(problem, io.keys_out, io.values_out);
        }
        return status;
    }

    template <class Key, class Value>
    static sb_status call(void *scratch, size_t &bytes, const Plan &plan, Buffers<Key, Value> io) {
        return with_member<Sort::orders>(plan.sort.order, [&](auto order) {
            constexpr bool descending = decltype(order)::value == SB_DESCENDING;
            return call_in_form<descending>(scratch, bytes, plan, io) ? SB_DEVICE_ERROR : SB_OK;
        });
    }

    /* Inputs lose their const, since pointers of one type let all the forms share their kernels. */
    template <bool DESCENDING, class Key, class Value>
    static auto call_in_form(void *scratch, size_t &bytes, const Plan &plan,
                             Buffers<Key, Value> io) {
        const sb_problem &problem = plan.sort;
        const auto keys_in = const_cast<Key *>(io.keys_in);
        const auto values_in = const_cast<Value *>(io.values_in);
        const auto sort = [&](auto &&...arrays) {
            return Sort::template call<DESCENDING, has_values<Value>>(scratch, bytes, problem,
                                                                      arrays...);
        };
        const auto sort_either = [&](auto &keys, auto &values) {
            if constexpr (has_values<Value>)
                return sort(keys, values);
            else
                return sort(keys);
        };

        if constexpr (Sort::other_form == SB_BUFFERS_DOUBLE) {
            if (problem.buffers == SB_BUFFERS_DOUBLE) {
                typename Sort::template DoubleBuffer<Key> keys(keys_in, io.keys_out);
                typename Sort::template DoubleBuffer<Value> values(values_in, io.values_out);
                const auto error = sort_either(keys, values);
                if (scratch)
                    *problem.result_in_input = Sort::current(keys) == keys_in;
                return error;
            }
        } else if constexpr (Sort::other_form == SB_BUFFERS_IN_PLACE) {
            if (problem.buffers == SB_BUFFERS_IN_PLACE)
                return sort_either(io.keys_out, io.values_out);
        }
        if constexpr (has_values<Value> && Sort::takes_counter) {
            if (problem.op != SB_OP_SORT)
                return sort(keys_in, io.keys_out, typename Sort::template Counter<Value>(0),
                            io.values_out);
        }
        if constexpr (has_values<Value>)
            return sort(keys_in, io.keys_out, values_in, io.values_out);
        else
            return sort(keys_in, io.keys_out);
    }
};

} // namespace sb::reference
