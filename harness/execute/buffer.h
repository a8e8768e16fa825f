/* Memory for a sort to work in. Guard zones on both sides show a stray write, and an unmapped page
 * in place of one of them shows a stray read. A buffer only grows, so it serves many inputs. */
#ifndef SB_HARNESS_EXECUTE_BUFFER_H
#define SB_HARNESS_EXECUTE_BUFFER_H

#include "harness/execute/executor.h"

typedef struct sb_queue {
    const sb_device *device;
    void *stream;
    bool exact;    /* no guards and no reuse: a sanitizer watches the ends of each allocation */
    bool captured; /* a graph holds the buffers' addresses, so even exact ones must stay */
} sb_queue;

/* In place of a byte to fill with: what the last run left, or nothing, for a sanitizer to watch. */
enum { SB_AS_LEFT = -1, SB_UNWRITTEN = -2 };

typedef struct sb_contents {
    size_t width; /* of an element; 0 if the buffer is not used */
    size_t bytes;
    size_t alignment;
    size_t shift; /* bytes past a round address */
    sb_fence fence;
    const void *source; /* on the host; if null, it gets `fill` */
    int fill;
    bool is_result; /* the sort may write it, and all of it is fetched */
} sb_contents;

typedef struct sb_allocation {
    uint8_t *start;
    size_t bytes;
} sb_allocation;

/* Start one with its first three fields. */
typedef struct sb_buffer {
    const sb_queue *queue;
    const char *name;
    uint8_t guard; /* each has its own, as a sort that overruns may copy one guard to another */

    sb_contents contents;
    uint8_t *data;        /* null if it is not used */
    size_t before, after; /* the guards */
    bool intact;          /* it is known to hold its source still */

    sb_allocation plain, fenced;
    sb_allocation mirror; /* of a GPU's buffer: a guard, the first `window` bytes, and a guard */
    size_t window;
    sb_allocation backup; /* of the source, on a GPU */
} sb_buffer;

/* Places the buffer, and queues its guards and contents. */
bool sb_buffer_load(sb_buffer *buffer, const sb_contents *contents, sb_error *error);

/* Once it has been backed up, a loaded buffer can be restored without the host's help. */
bool sb_buffer_back_up(sb_buffer *buffer, sb_error *error);
bool sb_buffer_restore(const sb_buffer *buffer, void *stream, sb_error *error);

/* Queues the copy to the host that the next two need. */
bool sb_buffer_fetch(const sb_buffer *buffer, sb_error *error);
void *sb_buffer_fetched(const sb_buffer *buffer);

/* Convicts of a write to a guard, or to a source that is no result. */
bool sb_buffer_inspect(sb_buffer *buffer, sb_verdict *verdict, sb_error *error);

void sb_buffer_free(sb_buffer *buffer);

#endif
