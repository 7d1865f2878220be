// How a C++ queue, buffer or pool refers to the Python object that holds its state. See handles.py.
#pragma once
#pragma clang system_header

#include "wire.h"

namespace lanescope {

struct Handle {
    Word number;
};

// The Python object is made at first use, so that a global or an unused member costs nothing. Copies share it.
class Resource {
  public:
    template <class... Arguments>
    LANESCOPE_INLINE Handle made_as(const char* kind, const Arguments&... arguments) const {
        if (!handle_.number) handle_ = call<Handle>("make", Text{kind}, Word(this), arguments...), maker_ = this;
        return handle_;
    }

    // A copy that is given memory of its own no longer shares its original's.
    LANESCOPE_INLINE void part_from_original() {
        if (maker_ != this) handle_ = {0};
    }

  private:
    mutable Handle handle_ = {0};
    mutable const Resource* maker_ = nullptr;
};

}  // namespace lanescope

LANESCOPE_WORD(lanescope::Handle, "object", AsBits<lanescope::Handle, uint64_t>);
