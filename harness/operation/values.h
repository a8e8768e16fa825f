#include "harness/operation/operation.h"
