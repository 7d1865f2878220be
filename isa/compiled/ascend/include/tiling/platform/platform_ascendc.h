// What host code may ask about the chip. The answers come from the chip file of the machine that runs it.
#pragma once
#pragma clang system_header

#include "../../lanescope/wire.h"

enum class NpuArch : uint32_t { DAV_1001 = 1001, DAV_2002 = 2002, DAV_2201 = 2201, DAV_3002 = 3002, DAV_3510 = 3510 };

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
enum class SocVersion { ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND910_93, ASCEND950, RESERVED_VERSION };

class PlatformAscendC {
public:
    explicit PlatformAscendC(const void* = nullptr) {}

    uint32_t GetCoreNum() const { return figure("vector cores"); }
    uint32_t GetCoreNumAiv() const { return figure("vector cores"); }
    uint32_t GetCoreNumAic() const { return figure("AI cores"); }
    uint32_t GetLibApiWorkSpaceSize() const { return figure("workspace"); }
    NpuArch GetCurNpuArch() const { return NpuArch(figure("architecture")); }
    SocVersion GetSocVersion() const {
        return GetCurNpuArch() < NpuArch::DAV_2201 ? SocVersion::ASCEND310P : SocVersion::ASCEND910B;
    }

    // Neither the 310P's extra vector cores nor vector registers are modelled.
    uint32_t GetCoreNumVector() const { return 0; }
    uint32_t GetVecRegLen() const { return 0; }

    void ReserveLocalMemory(ReservedSize size) { reserved_ = 8192 << int(size); }
    void GetCoreMemSize(const CoreMemType& type, uint64_t& size) const {
        size = lanescope::call<uint64_t>("GetCoreMemSize", int(type)) - reserved_;
    }

    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const {
        return lanescope::call<uint32_t>("CalcTschNumBlocks", slices, cube_cores, vector_cores);
    }

private:
    static uint32_t figure(const char* name) { return lanescope::call<uint32_t>("ChipFigure", lanescope::Text{name}); }

    uint32_t reserved_ = 0;
};

struct PlatformAscendCManager {
    static PlatformAscendC* GetInstance(const char* = nullptr) {
        static PlatformAscendC platform;
        return &platform;
    }
};

}  // namespace platform_ascendc
