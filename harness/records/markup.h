#include "harness/records/junit.h"
