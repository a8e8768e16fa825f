/* Which program this is. The build generates the definition. */
#ifndef SB_HARNESS_BUILD_H
#define SB_HARNESS_BUILD_H

typedef struct sb_build_info {
    const char *version;  /* "0.1.0" */
    const char *commit;   /* short, with "-dirty" after edits; "unknown" outside a git checkout */
    const char *identity; /* 16 hex digits, a hash of the sources, compilers and options */
    const char *compiler; /* "GNU 12.2.0" */
    const char *toolkit;  /* "CUDA 13.0.88", "HIP 5.2.21153" or "none" */
} sb_build_info;

extern const sb_build_info sb_build;

#endif
