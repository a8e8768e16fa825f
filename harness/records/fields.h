#include "harness/records/record.h"

extern const sb_field sb_axis_fields[];
