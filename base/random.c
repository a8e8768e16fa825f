#include "base/random.h"

#include <Random123/philox.h>

enum { WORDS_PER_BLOCK = 4 };

static philox4x64_ctr_t block_at_position(const sb_random *random) {
    const philox4x64_ctr_t counter = {{random->position / WORDS_PER_BLOCK}};
    const philox4x64_key_t key = {{random->seed, random->stream}};
    return philox4x64(counter, key);
}

uint64_t sb_random_next(sb_random *random) {
    const philox4x64_ctr_t block = block_at_position(random);
    return block.v[random->position++ % WORDS_PER_BLOCK];
}

void sb_random_fill(sb_random *random, uint64_t *words, size_t count) {
    for (size_t filled = 0; filled < count;) {
        const philox4x64_ctr_t block = block_at_position(random);
        do
            words[filled++] = block.v[random->position++ % WORDS_PER_BLOCK];
        while (filled < count && random->position % WORDS_PER_BLOCK);
    }
}

static void swap_bytes(unsigned char *a, unsigned char *b, size_t size) {
    for (size_t i = 0; i < size; i++) {
        const unsigned char held = a[i];
        a[i] = b[i];
        b[i] = held;
    }
}

/* Fisher and Yates. Drawing a batch ahead lets the swaps' cache misses overlap. */
void sb_shuffle(sb_random *random, void *items, size_t count, size_t size) {
    enum { BATCH = 64 };
    unsigned char *bytes = items;
    while (count > 1) {
        uint64_t words[BATCH];
        const size_t batch = count - 1 < BATCH ? count - 1 : BATCH;
        sb_random_fill(random, words, batch);
        for (size_t i = 0; i < batch; i++)
            __builtin_prefetch(bytes + sb_scale_word(words[i], count - i) * size);
        for (size_t i = 0; i < batch; i++, count--)
            swap_bytes(bytes + (count - 1) * size, bytes + sb_scale_word(words[i], count) * size,
                       size);
    }
}
