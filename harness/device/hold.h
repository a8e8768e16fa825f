/* A kernel that holds a stream until the host lets go. Work queued behind it then runs back to
 * back, so a measurement leaves out the time that the host took to queue it. */
#ifndef SB_HARNESS_DEVICE_HOLD_H
#define SB_HARNESS_DEVICE_HOLD_H

#include <stdint.h>

/* Lives in pinned memory. The host sets it afresh before each launch. */
typedef struct sb_hold {
    uint32_t brief;              /* it waits this many times 0.3 ms at most, instead of 40 */
    volatile uint32_t released;  /* by the host */
    volatile uint32_t expired;   /* by the kernel, when it has waited too long */
    volatile uint32_t clock_mhz; /* by the kernel; stays 0 where it cannot tell */
} sb_hold;

#ifdef __cplusplus
extern "C" {
#endif

/* Both return the runtime's error code. Loading fails if the build has no code for this GPU. */
int sb_load_hold(void);
int sb_launch_hold(sb_hold *hold, void *stream);

#ifdef __cplusplus
}
#endif

#endif
