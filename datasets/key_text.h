#include "datasets/key_bits.h"
