// Lists the instances of a kernel template for the vendor's build. Here a launch names the instance that it wants.
#pragma once
#pragma clang system_header

#define ASCENDC_TPL_ARGS_DECL(...) static_assert(true)
#define ASCENDC_TPL_SEL(...) static_assert(true)
