/* One column of a table as keys. */
#ifndef SB_DATASETS_TEXT_COLUMN_H
#define SB_DATASETS_TEXT_COLUMN_H

#include "datasets/file_bytes.h"
#include "datasets/key_file.h"

/* As sb_read_text(), for text that agrees with ASCII and has no byte-order mark and no NUL. */
bool sb_read_column(const sb_file_bytes *text, const sb_key_source *source, const sb_key *type,
                    sb_key_file *file, sb_error *error);

#endif
