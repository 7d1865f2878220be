// What the host asks about the high-level calls. The functions are generated from host/tiling.py.
#pragma once
#pragma clang system_header

#include <vector>

#include "lanescope/basics.h"
#include "lanescope/data_types.h"
#include "lanescope/values.h"
#include "platform/platform_ascendc.h"
#include "register/tilingdata_base.h"
#include "securec.h"

namespace ge {

class Shape {
  public:
    Shape() = default;
    explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}

    size_t GetDimNum() const { return dims_.size(); }
    int64_t GetDim(size_t index) const { return index < dims_.size() ? dims_[index] : 0; }
    std::vector<int64_t> GetDims() const { return dims_; }

    int64_t GetShapeSize() const {
        int64_t size = !dims_.empty();
        for (int64_t each : dims_) size *= each;
        return size;
    }

    lanescope::Span<int64_t, 25> span_() const { return {dims_.data(), dims_.size()}; }

  private:
    std::vector<int64_t> dims_;
};

}  // namespace ge

namespace lanescope {
using Sizes = List<uint32_t, 2>;
}

namespace AscendC {
using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;
}  // namespace AscendC

#include "lanescope/host_functions.h"
