// The tiling structs of the high-level calls.
#pragma once
#pragma clang system_header

#include "lanescope/tiling_structs.h"
