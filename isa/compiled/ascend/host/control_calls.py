"""The ACL calls for the device, contexts, streams, events and errors."""

import re

from ...scalar.arithmetic import signed
from .platform import figures_of
from .runtime import Runtime, answers
from .streams import Stream

_ON_THE_HOST = 1
_ATTRIBUTES = {101: "AI cores", 102: "AI cores", 201: "vector cores", 204: "unified buffer", 601: "architecture"}
_TYPE_SIZES = {0: 4, 1: 2, 2: 1, 3: 4, 4: 1, 6: 2, 7: 2, 8: 4, 9: 8, 10: 8, 11: 8, 12: 1, 16: 8, 17: 16, 27: 2}


@answers("aclInit aclFinalize")
def _nothing_to_do(runtime: Runtime) -> None:
    """The file that aclInit may name sets up dumps and profiling, which change no result."""


@answers("aclrtGetLastError aclrtPeekAtLastError")
def _last_error(runtime: Runtime) -> int:
    code, message = runtime.error
    runtime.error = (0 if runtime.call == "aclrtGetLastError" else code), message
    return code


@answers("aclGetRecentErrMsg")
def _last_message(runtime: Runtime) -> int:
    code, message = runtime.error
    runtime.error = code, ""
    return runtime.text(message) if message else 0


@answers("aclDataTypeSize")
def _size_of_type(runtime: Runtime, kind: int) -> int:
    return _TYPE_SIZES.get(kind, 0)


@answers("aclrtSetDevice")
def _set_device(runtime: Runtime, word: int) -> int | None:
    """Whichever number a program first asks for is the machine's."""
    if (device := signed(word, 64)) < 0:
        return runtime.decline(f"there is no device {device}")
    if runtime.device not in (None, device):
        message = f"{runtime.call} asks for device {device} after device {runtime.device}, and only one is modelled"
        runtime.core.fail("unsupported", message, "use one device")
    runtime.device = device
    runtime.context = runtime.context or runtime.new_handle("context", None)
    return None


@answers("aclrtGetDevice")
def _get_device(runtime: Runtime, result: int) -> int | None:
    if runtime.device is None:
        return runtime.decline("no device is set")
    return runtime.give(result, runtime.device, "int32")


@answers("aclrtGetDeviceCount")
def _count_devices(runtime: Runtime, result: int) -> None:
    runtime.give(result, 1, "uint32")


@answers("aclrtGetDeviceInfo")
def _describe_device(runtime: Runtime, attribute: int, result: int) -> None:
    if attribute not in _ATTRIBUTES:
        runtime.core.fail("unsupported", f"attribute {attribute} of {runtime.call} is not modelled")
    runtime.give(result, figures_of(runtime.chip)[_ATTRIBUTES[attribute]])


@answers("aclrtGetSocName")
def _name_chip(runtime: Runtime) -> int:
    model = re.match(r"Ascend ?(\w+)", runtime.chip.description)
    return runtime.text(f"Ascend{model[1]}" if model else runtime.chip.name)


@answers("aclrtGetRunMode")
def _run_mode(runtime: Runtime, result: int) -> None:
    runtime.give(result, _ON_THE_HOST, "uint32")


@answers("aclrtSynchronizeDevice aclrtSynchronizeDeviceWithTimeout aclrtResetDevice aclrtResetDeviceForce")
def _synchronise_device(runtime: Runtime) -> None:
    runtime.synchronise(*runtime.streams)


@answers("aclrtCreateContext")
def _create_context(runtime: Runtime, result: int, device: int) -> int | None:
    if error := _set_device(runtime, device):
        return error
    runtime.context = runtime.new_handle("context", None)
    return runtime.give(result, runtime.context)


@answers("aclrtDestroyContext")
def _destroy_context(runtime: Runtime, context: int) -> int | None:
    return runtime.destroy("context", context) if context else runtime.decline("the context is null")


@answers("aclrtSetCurrentContext")
def _set_context(runtime: Runtime, context: int) -> None:
    runtime.find("context", context)
    runtime.context = context


@answers("aclrtGetCurrentContext")
def _get_context(runtime: Runtime, result: int) -> int | None:
    return runtime.give(result, runtime.context) if runtime.context else runtime.decline("no device is set")


@answers("aclrtCreateStream aclrtCreateStreamWithConfig")
def _create_stream(runtime: Runtime, result: int) -> None:
    runtime.streams.append(Stream())
    runtime.give(result, runtime.new_handle("stream", runtime.streams[-1]))


@answers("aclrtDestroyStream")
def _destroy_stream(runtime: Runtime, handle: int) -> int | None:
    if not handle:
        return runtime.decline("the stream is null")
    runtime.streams.remove(stream := runtime.destroy("stream", handle))
    return runtime.synchronise(stream)


@answers("aclrtSynchronizeStream aclrtSynchronizeStreamWithTimeout")
def _synchronise_stream(runtime: Runtime, stream: int) -> None:
    runtime.synchronise(runtime.stream(stream))


@answers("aclrtStreamQuery")
def _query_stream(runtime: Runtime, stream: int, result: int) -> None:
    _synchronise_stream(runtime, stream)
    runtime.give(result, 0, "uint32")


@answers("aclrtStreamWaitEvent")
def _wait_for_event(runtime: Runtime, stream: int, event: int) -> None:
    runtime.stream(stream).wait_for(runtime.find("event", event))


@answers("aclrtCreateEvent aclrtCreateEventWithFlag aclrtCreateEventExWithFlag")
def _create_event(runtime: Runtime, result: int) -> None:
    runtime.give(result, runtime.new_handle("event", Stream()))


@answers("aclrtDestroyEvent")
def _destroy_event(runtime: Runtime, event: int) -> int | None:
    if not event:
        return runtime.decline("the event is null")
    runtime.destroy("event", event)
    return None


@answers("aclrtRecordEvent aclrtResetEvent")
def _record_event(runtime: Runtime, handle: int, stream: int) -> None:
    event, recorded = runtime.find("event", handle), runtime.stream(stream)
    event.seen, event.cycles = {}, 0
    if runtime.call == "aclrtRecordEvent":
        event.wait_for(runtime.ordering.host)
        event.wait_for(recorded)


@answers("aclrtSynchronizeEvent aclrtSynchronizeEventWithTimeout")
def _synchronise_event(runtime: Runtime, event: int) -> None:
    runtime.synchronise(runtime.find("event", event))


@answers("aclrtQueryEventStatus")
def _query_event(runtime: Runtime, event: int, result: int) -> None:
    _synchronise_event(runtime, event)
    runtime.give(result, 1, "uint32")


@answers("aclrtEventElapsedTime")
def _elapsed_time(runtime: Runtime, result: int, start: int, end: int) -> None:
    cycles = runtime.find("event", end).cycles - runtime.find("event", start).cycles
    runtime.give(result, cycles / runtime.chip.clock_mhz / 1000, "float32")
