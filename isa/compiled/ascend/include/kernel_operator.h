// Lanescope's AscendC API. Every call goes to its definition in Python.
#pragma once
#pragma clang system_header

// In the order in which they need each other. values.h and calls.h are generated: see header.py.
#include "lanescope/basics.h"
#include "lanescope/values.h"
#include "lanescope/classes.h"
#include "lanescope/calls.h"
#include "lanescope/operators.h"
#include "lanescope/outputs.h"
#include "lanescope/patterns.h"
#include "lanescope/printing.h"
#include "lanescope/tiling.h"
