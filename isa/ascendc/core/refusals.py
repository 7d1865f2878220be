"""What the vendor's manual has and Lanescope lacks, with the reason. A name that Lanescope defines is never refused."""

import re
from collections.abc import Collection

# Those with brackets are functions that a C++ kernel may mention in code that is never used.
_NAMES = {
    "belongs to the cube unit, which Lanescope does not model": """
        Mmad() MmadWithSparse() MmadParams Fixpipe() FixpipeParamsV220 FixpipeConfig SetFixPipeConfig()
        SetFixpipeNz2ndFlag() SetFixpipePreQuantFlag() LoadData() LoadDataWithTranspose() LoadDataWithSparse()
        LoadDataUnzip() LoadUnzipIndex() LoadData2DParams LoadData2dTransposeParams LoadData3DParamsV1
        LoadData3DParamsV2 LoadData3DParamsV2Pro LoadImageToLocal() SetAippFunctions() InitConstValue() SetFmatrix()
        SetLoadDataBoundary() SetLoadDataRepeat() SetLoadDataPaddingValue() SetHF32Mode() SetHF32TransMode()
        SetMMLayoutTransform() SetMMRowMajor() SetMMColumnMajor() BroadCastVecToMM() DataCopyCO12DstParams Matmul
        MatmulType REGIST_MATMUL_OBJ Gemm() Conv2D() Conv3D TSCM CubeResGroupHandle CreateCubeResGroup()
        CubeGroupMsgHead CubeMsgState KfcWorkspace PIPE_M PIPE_MTE1 PIPE_FIX HardEvent.MTE2_MTE1 HardEvent.MTE1_MTE2
        HardEvent.MTE1_M HardEvent.M_MTE1 HardEvent.M_V HardEvent.V_M HardEvent.MTE3_MTE1 HardEvent.MTE1_MTE3
        HardEvent.MTE1_V HardEvent.V_MTE1 HardEvent.MTE2_M HardEvent.M_MTE2 HardEvent.M_FIX HardEvent.FIX_M
        HardEvent.MTE2_FIX HardEvent.FIX_MTE2 HardEvent.FIX_S HardEvent.M_S HardEvent.FIX_MTE3 HardEvent.MTE3_FIX
        HardEvent.MTE1_FIX HardEvent.FIX_MTE1 HardEvent.FIX_FIX HardEvent.FIX_V HardEvent.V_FIX TPosition.TSCM
        TPosition.C2PIPE2GM TPosition.C2PIPE2LOCAL pipe_t.PIPE_M pipe_t.PIPE_MTE1 pipe_t.PIPE_FIX CubeFormat
    """,
    "exists only on the Ascend 950, which Lanescope does not model": """
        MicroAPI Reg RegTensor MaskReg AddrReg UnalignReg CreateMask UpdateMask LoadAlign StoreAlign LoadUnAlign
        StoreUnAlign LocalMemBar VF_CALL asc_vf_call GetVecLen Simt Subs Divs Neg Ands Ors Prelu Mull AbsSub ExpSub
        MulsCast Truncate Interleave DeInterleave AtomicAdd AtomicMax AtomicMin AtomicCas AtomicExch Mutex AllocMutexID
        ReleaseMutexID Nop GetUBSizeInBytes GetRuntimeUBSize GetSsbufBaseAddr NdDmaDci NdDmaConfig SetLoopModePara
        ResetLoopModePara LoopModeParams NumericLimits GetSpr ClearSpr MarkStamp BitwiseAnd BitwiseNot BitwiseOr
        BitwiseXor Clamp Fma Hypot IsFinite IsInf IsNan LogicalAnd LogicalAnds LogicalNot LogicalOr LogicalOrs
        LogicalXor Rint SinCos Where Quantize Dequantize AntiQuantize PhiloxRandom SortConfig SortType
    """,
    "belongs to the high-level library, and is not modelled by Lanescope": """
        Erfc() Digamma() Lgamma() FmodAlgo FmodConfig DEFAULT_FMOD_CONFIG ReduceAll() ReduceAny() ReduceProd()
        ReduceXorSum() Pattern FasterGeluV2() ReGlu() SoftmaxFlash() SoftmaxFlashV3() SoftMaxParams
        IsBasicBlockInSoftMax() SOFTMAX_DEFAULT_CFG BatchNorm() BatchNormTiling DeepNorm() DeepNormTiling GroupNorm()
        GroupNormTiling LayerNormGrad() LayerNormGradTiling LayerNormGradShapeInfo LayerNormGradBeta()
        LayerNormGradBetaTiling Normalize() NormalizeConfig NormalizePara WelfordUpdate() WelfordUpdateConfig
        WelfordUpdateParam WelfordFinalize() WelfordFinalizeConfig WelfordFinalizePara Pad() PadParams PadTiling UnPad()
        UnPadParams UnPadTiling TransData() TransDataConfig TransDataParams ConfusionTranspose()
        ConfusionTransposeTiling BroadcastTiling DropOut() DropOutShapeInfo SelectWithBytesMask()
        SelectWithBytesMaskShapeInfo TopKConfig TopKOrder Hccl ASCEND_QUANT_DEFAULT_CFG WFUPDATE_DEFAULT_CFG
        WFFINALIZE_DEFAULT_CFG
    """,
    "belongs to the host or the build, which Lanescope does not model: pass plain Python values to the kernel": """
        GET_TILING_DATA GET_TILING_DATA_MEMBER GET_TILING_DATA_WITH_STRUCT GET_TILING_DATA_PTR_WITH_STRUCT
        COPY_TILING_WITH_ARRAY COPY_TILING_WITH_STRUCT REGISTER_TILING_DEFAULT REGISTER_TILING_FOR_TILINGKEY
        REGISTER_NONE_TILING TILING_KEY_IS TILING_KEY_LIST KERNEL_TASK_TYPE KERNEL_TASK_TYPE_DEFAULT KernelMetaType
        GmAlloc GmFree ICPU_RUN_KF ICPU_SET_TILING_KEY SetKernelMode PlatformAscendC PlatformAscendCManager SocVersion
        CoreMemType TensorShape TensorDataType
    """,
    "is not modelled by Lanescope": """
        GetArchVersion() GetProgramCounter() GetICachePreloadStatus() ResetCtrlSpr() SetStoreAtomicConfig()
        GetStoreAtomicConfig() AtomicDtype AtomicOp CheckLocalMemoryIA() CheckLocalMemoryIAParam PrintTimeStamp()
        MetricsProfStart() MetricsProfStop() TRACE_START TRACE_STOP asc_dump() asc_prof_start() asc_prof_stop()
        asc_time_stamp() clock SyncAllConfig Async() EngineType DataCopyEnhancedParams BlockMode DeqScale
        SetSysWorkSpace() SetSysWorkspace TQueConfig TBuffAddr EXTERN_IMPL_BUFPOOL TensorTrait MakeTensorTrait
        is_tensorTrait Layout MakeLayout is_layout Shape MakeShape Stride MakeStride Coord MakeCoord Crd2Idx Std
        DEFAULT_BLK_NUM DEFAULT_SYNC_ALL_CONFIG event_t TPipe.InitSpmBuffer TPipe.ReadSpmBuffer TPipe.WriteSpmBuffer
        TPipe.GetBaseAddr TPipe.GetAbsAddr TQue.InitBufHandle TQue.InitStartBufHandle TQueBind.InitBufHandle
        TQueBind.InitStartBufHandle LocalTensor.Print LocalTensor.ToFile TPosition.SPM TPosition.MAX HardEvent.MAX
    """,
    "is a reserved field, which Lanescope leaves at its default": """
        UnaryRepeatParams.blockNumber UnaryRepeatParams.repeatStrideMode UnaryRepeatParams.strideSizeMode
        BinaryRepeatParams.blockNumber BinaryRepeatParams.repeatStrideMode BinaryRepeatParams.strideSizeMode
    """,
}
_REASONS = {name.removesuffix("()"): reason for reason, names in _NAMES.items() for name in names.split()}
FUNCTIONS = [name.removesuffix("()") for names in _NAMES.values() for name in names.split() if name.endswith("()")]

# Nearly every high-level call has a few of these, named after it.
_HOST_FUNCTION = re.compile(
    r"Get(\w+?)(?:MaxMin|Max|Min|ND|Only)?(?:TmpSize|TmpBufferFactorSize|TilingInfo)|(\w+)TilingFunc"
)
HOST_FUNCTIONS = "`Get...TmpSize`, `Get...TmpBufferFactorSize`, `Get...TilingInfo`, `...TilingFunc`"
ON_THE_HOST = "works out a size or a tiling on the host, and is not modelled by Lanescope"

_FORMS = {
    "DataCopy": "(dst, src, intriParams, enhancedParams)",
    "Select": "(dst, src0, src1, mask, sharedTmpBuffer, info) with a byte for each lane",
    "Transpose": "(dst, src, [sharedTmpBuffer,] transposeType, tiling)",
}


def refused_names(defined: Collection[str]) -> dict[str, str]:
    """The reason for each name, or `Class.member`, that is listed above and is not among `defined`."""
    return {name: reason for name, reason in _REASONS.items() if name not in defined}


def refusal(name: str, defined: Collection[str]) -> str | None:
    """The sentence that refuses a name, if it is the vendor's and is not among `defined`."""
    reason = _REASONS.get(name)
    if found := _HOST_FUNCTION.fullmatch(name):
        # The vendor's spelling varies: SoftmaxGrad has GetSoftMaxGradMaxTmpSize.
        calls = {each.lower() for each in (*defined, *_REASONS)}
        reason = ON_THE_HOST if (found[1] or found[2]).lower() in calls else None
    return f"AscendC's {name} {reason}" if reason and name not in defined else None


def lacking_forms(call: str) -> list[str]:
    return [f"The manual's {call}{_FORMS[call]} is not modelled."] if call in _FORMS else []
