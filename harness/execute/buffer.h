/* Memory for a sort to work in, between two guard zones that show a write outside it. */
#ifndef SB_HARNESS_EXECUTE_BUFFER_H
#define SB_HARNESS_EXECUTE_BUFFER_H

#include "harness/device/device.h"

typedef struct sb_queue {
    sb_device device;
    void *stream;
    bool exact; /* no guards and no reuse: a sanitizer watches the ends of each allocation */
} sb_queue;

/* Start one with its first three fields. */
typedef struct sb_buffer {
    const sb_queue *queue;
    uint8_t guard; /* each has its own, as a sort that overruns may copy one guard to another */
    bool opaque;   /* only its guards are fetched, and it is never shifted */
    uint8_t *block;
    uint8_t *mirror; /* the host's copy of a GPU's block */
    size_t capacity;
    size_t before, bytes, after;
} sb_buffer;

/* Makes room for `bytes`, starting `shift` bytes past an aligned address, and arms the guards. */
bool sb_buffer_place(sb_buffer *buffer, size_t bytes, size_t shift, sb_error *error);

static inline void *sb_buffer_data(const sb_buffer *buffer) {
    return buffer->block + buffer->before;
}

/* These three are queued. */
bool sb_buffer_fill(const sb_buffer *buffer, uint8_t byte, sb_error *error);
bool sb_buffer_upload(const sb_buffer *buffer, const void *from, sb_error *error);
bool sb_buffer_fetch(const sb_buffer *buffer, sb_error *error);

/* Once a fetch has finished: the contents, in host memory. */
void *sb_buffer_fetched(const sb_buffer *buffer);

/* Once a fetch has finished: the offset from the start of the contents of the nearest changed
 * byte of a guard, which is negative before them. False if the guards are intact. */
bool sb_buffer_breach(const sb_buffer *buffer, int64_t *offset);

void sb_buffer_free(sb_buffer *buffer);

#endif
