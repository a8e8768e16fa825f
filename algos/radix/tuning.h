#ifndef SB_LARGE_TILE_THREADS
#define SB_LARGE_TILE_THREADS 256
#endif
#ifndef SB_LARGE_TILE_KIB
#define SB_LARGE_TILE_KIB 64
#endif
#ifndef SB_LARGE_TILE_BATCH
#define SB_LARGE_TILE_BATCH 8
#endif
#ifndef SB_LOOK_BACK_WINDOW
#define SB_LOOK_BACK_WINDOW 4
#endif
#define SB_SMALL_WAVES_OF_PAIRS 1
#define SB_SMALL_WAVES_OF_KEYS 4
#ifndef X_L4
#define X_L4 3
#endif
#ifndef X_TOG
#define X_TOG 2
#endif
