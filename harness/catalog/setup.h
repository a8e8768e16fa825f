#include "harness/catalog/catalog.h"
