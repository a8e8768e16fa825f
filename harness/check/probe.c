#include "harness/check/probe.h"

#include <string.h>

static void fill_zero_one(const sb_probe *probe, sb_keys *keys) {
    const unsigned bytes = sb_key_bytes(keys->type);
    const uint64_t one = UINT64_C(1) << (8 * bytes - 2); /* 2.0 in every float format */
    const sb_segment_spec segments = probe->axes.segments;
    const uint64_t length = segments.form == SB_FORM_NONE ? keys->count : segments.length;
    for (uint64_t i = 0; i < keys->count; i++) {
        const uint64_t word = probe->word + i / length;
        sb_store_bits(keys->data, bytes, i, (word >> i % length % 64 & 1) * one);
    }
}

static void replace_nans(sb_keys *keys) {
    const sb_ranking plain = sb_plain_ranking(keys->type);
    for (uint64_t i = 0; i < keys->count; i++) {
        const uint64_t key = sb_load_bits(keys->data, plain.bytes, i);
        if (sb_is_nan(&plain, key))
            sb_store_bits(keys->data, plain.bytes, i, (key & plain.middle) | plain.infinity);
    }
}

bool sb_probe_keys(const sb_probe *probe, sb_keys *keys, sb_error *error) {
    const sb_case *axes = &probe->axes;
    if (probe->keys || probe->zero_one) {
        if (!sb_allocate_keys(axes->key, axes->n, keys, error))
            return false;
        if (probe->keys)
            memcpy(keys->data, probe->keys, axes->n * sb_key_bytes(axes->key));
        else
            fill_zero_one(probe, keys);
        return true;
    }
    if (!sb_generate_keys(axes->distribution, axes->key, axes->n, axes->seed, keys, error))
        return false;
    if (probe->without_nans)
        replace_nans(keys);
    return true;
}
