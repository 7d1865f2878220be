// How host code reaches Python, and what `kernel<<<blocks, size, stream>>>(...)` is rewritten to use.
#pragma once
#pragma clang system_header

#include "wire.h"

namespace lanescope {

// Pointers travel as plain addresses, since they may lead to either side's memory.
template <class... T>
LANESCOPE_INLINE long ask_host(const char* name, T... arguments) {
    return call<long>("Host", Text{name}, Word(arguments)...);
}

// While one lives, the next call of a `__global__` function is a launch. The size was once a reserved null pointer.
struct Launch {
    template <class Size = Word>
    Launch(uint32_t blocks, Size size = 0, void* stream = nullptr) {
        ask_host("<<<", blocks, size, stream);
    }
    ~Launch() { ask_host(">>>"); }
};

}  // namespace lanescope
