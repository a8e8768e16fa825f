#include "harness/records/fields.h"
