// One group of blocks waits until another has arrived.
#pragma once
#pragma clang system_header

#include "basics.h"
#include "resource.h"

namespace AscendC {

template <PipeMode pipeMode>
class GroupBarrier : lanescope::Resource {
  public:
    LANESCOPE_INLINE GroupBarrier(GM_ADDR groupWorkspace, uint32_t arriveSizeIn, uint32_t waitSizeIn)
        : object_(made_as("GroupBarrier", pipeMode, groupWorkspace, arriveSizeIn, waitSizeIn)) {}

    LANESCOPE_INLINE void Arrive(uint32_t arriveIndex) { lanescope::call("GroupBarrier.Arrive", object_, arriveIndex); }
    LANESCOPE_INLINE void Wait(uint32_t waitIndex) { lanescope::call("GroupBarrier.Wait", object_, waitIndex); }

    LANESCOPE_INLINE uint64_t GetWorkspaceLen() {
        return lanescope::call<uint64_t>("GroupBarrier.GetWorkspaceLen", object_);
    }

  private:
    lanescope::Handle object_;
};

}  // namespace AscendC
