// What needs none of the generated enums: element types, traits and tuples.
#pragma once
#pragma clang system_header

#include "qualifiers.h"
#include "traits.h"
#include "tuple.h"
#include "wire.h"

LANESCOPE_WORD(half, "float16", AsBits<half, uint16_t>);
LANESCOPE_WORD(bfloat16_t, "bfloat16", AsBits<bfloat16_t, uint16_t>);
LANESCOPE_WORD(int4b_t, "int4", AsInteger<int4b_t>);
