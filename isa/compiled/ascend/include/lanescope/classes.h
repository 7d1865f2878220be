// The classes of the API. Each method is one call of the Python class of the same name.
#pragma once
#pragma clang system_header

#include "builtins.h"
#include "constants.h"
#include "group_barrier.h"
#include "helpers.h"
#include "layout.h"
#include "own_pool.h"
#include "pipe.h"
#include "queues.h"
#include "tensor_list.h"
#include "tensors.h"
