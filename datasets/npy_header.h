/* The header of a .npy file: a magic string, a version, a length, and a Python dictionary. */
#ifndef SB_DATASETS_NPY_HEADER_H
#define SB_DATASETS_NPY_HEADER_H

#include "datasets/file_bytes.h"

#include <sortbench/problem.h>
#include <stdio.h>

typedef struct sb_npy_header {
    sb_key type;
    bool big_endian;
    bool fortran_order;
    bool has_rows; /* two dimensions; otherwise the keys are one row */
    uint64_t rows;
    uint64_t row_length;
    size_t size; /* of all that comes before the keys */
} sb_npy_header;

bool sb_is_npy(const sb_file_bytes *bytes);

/* Also refuses a header that promises more keys, or fewer, than the file holds. */
bool sb_parse_npy_header(const sb_file_bytes *bytes, sb_npy_header *header, sb_error *error);

/* Writes version 1, little-endian and in C order, whatever the header says of those. */
void sb_print_npy_header(FILE *stream, const sb_npy_header *header);

#endif
