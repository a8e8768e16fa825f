/* The references that this build left out, so that asking for one can be answered with the cause.
 * The build generates the definition. */
#ifndef SB_ALGOS_REFERENCE_ABSENT_H
#define SB_ALGOS_REFERENCE_ABSENT_H

typedef struct sb_absent_sort {
    const char *name;
    const char *reason; /* to follow "not in this program:", as in "it was built without nvcc" */
} sb_absent_sort;

/* Ends with a null name. */
extern const sb_absent_sort sb_absent_sorts[];

#endif
