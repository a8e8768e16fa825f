#include "harness/records/store.h"

#include <jansson.h>

enum { CHUNK_WORDS = 1 << 17 };

typedef struct chunk {
    struct chunk *previous;
    size_t words_left;
    double words[];
} chunk;

struct sb_record_store {
    json_t *texts; /* a set: only the keys matter, and they never move */
    chunk *last;
};

sb_record_store *sb_store_create(void) {
    sb_record_store *store = calloc(1, sizeof *store);
    if (store && (store->texts = json_object()))
        return store;
    free(store);
    return NULL;
}

void *sb_store_allocate(sb_record_store *store, size_t bytes) {
    const size_t words = (bytes + sizeof(double) - 1) / sizeof(double);
    if (!store->last || store->last->words_left < words) {
        const size_t capacity = words > CHUNK_WORDS ? words : CHUNK_WORDS;
        chunk *fresh = calloc(1, sizeof *fresh + capacity * sizeof(double));
        if (!fresh)
            return NULL;
        fresh->previous = store->last;
        fresh->words_left = capacity;
        store->last = fresh;
    }
    store->last->words_left -= words;
    return store->last->words + store->last->words_left;
}

const char *sb_store_text(sb_record_store *store, const char *text) {
    void *entry = json_object_iter_at(store->texts, text);
    if (!entry && json_object_set_new_nocheck(store->texts, text, json_null()) == 0)
        entry = json_object_iter_at(store->texts, text);
    return json_object_iter_key(entry);
}

void sb_store_free(sb_record_store *store) {
    if (!store)
        return;
    while (store->last) {
        chunk *previous = store->last->previous;
        free(store->last);
        store->last = previous;
    }
    json_decref(store->texts);
    free(store);
}
