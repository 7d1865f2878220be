// The numbers of element types. A kernel compares them with ORIG_DTYPE_X in `#if`, and the host writes ge::DT_FLOAT.
// A sum serves both, since the preprocessor takes an unknown name for 0.
#pragma once
#pragma clang system_header

namespace ge {

enum DataType : int { lanescope_dt };

constexpr DataType operator+(DataType first, int number) { return DataType(int(first) + number); }

}  // namespace ge

using ge::lanescope_dt;

#define DT_FLOAT lanescope_dt + 0
#define DT_FLOAT16 lanescope_dt + 1
#define DT_INT8 lanescope_dt + 2
#define DT_INT32 lanescope_dt + 3
#define DT_UINT8 lanescope_dt + 4
#define DT_INT16 lanescope_dt + 6
#define DT_UINT16 lanescope_dt + 7
#define DT_UINT32 lanescope_dt + 8
#define DT_INT64 lanescope_dt + 9
#define DT_UINT64 lanescope_dt + 10
#define DT_DOUBLE lanescope_dt + 11
#define DT_BOOL lanescope_dt + 12
#define DT_COMPLEX64 lanescope_dt + 16
#define DT_BF16 lanescope_dt + 27
#define DT_UNDEFINED lanescope_dt + 28
#define DT_INT4 lanescope_dt + 29
#define DT_COMPLEX32 lanescope_dt + 33
#define DT_HIFLOAT8 lanescope_dt + 34
#define DT_FLOAT8_E5M2 lanescope_dt + 35
#define DT_FLOAT8_E4M3FN lanescope_dt + 36
