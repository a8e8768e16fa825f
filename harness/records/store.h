/* Memory for what loaded records point to. It is all freed at once, and a string that a million
 * cases share is kept once. Each function returns null when memory runs out. */
#ifndef SB_HARNESS_RECORDS_STORE_H
#define SB_HARNESS_RECORDS_STORE_H

#include <stddef.h>

typedef struct sb_record_store sb_record_store;

sb_record_store *sb_store_create(void);

/* Zeroed, and aligned for a double or a pointer. */
void *sb_store_allocate(sb_record_store *store, size_t bytes);

/* Equal strings give the same pointer. */
const char *sb_store_text(sb_record_store *store, const char *text);

void sb_store_free(sb_record_store *store);

#endif
