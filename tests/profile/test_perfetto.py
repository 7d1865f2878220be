"""The export, as Perfetto's own classes read it."""

from collections import Counter, defaultdict

import profile_kernels as k
import pytest
from google.protobuf.message import Message
from google.protobuf.unknown_fields import UnknownFieldSet
from lanescope.emulator import Machine
from lanescope.tools import write_perfetto
from lanescope.tools.profile import perfetto
from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace, TrackEvent
from profile_kernels import ones


def assert_known(message):
    assert not len(UnknownFieldSet(message))
    for field, value in message.ListFields():
        for part in ([value] if isinstance(value, Message) else value) if field.message_type else []:
            assert_known(part)


def read(run, tmp_path):
    """The names from each track up to the root, and the events in the order in which the viewer takes them."""
    write_perfetto(run, tmp_path / "run.pftrace")
    trace, names, events = Trace.FromString((tmp_path / "run.pftrace").read_bytes()), {0: ()}, []
    for packet in trace.packet:
        assert_known(packet)
        assert packet.trusted_packet_sequence_id
        if packet.HasField("track_descriptor"):
            track = packet.track_descriptor
            assert track.uuid not in names
            names[track.uuid] = (*names[track.parent_uuid], track.name)
        else:
            assert packet.track_event.track_uuid in names
            events.append((packet.timestamp, packet.track_event))
    return names, sorted(events, key=lambda each: each[0])


def number_of(event):
    return int({each.name: each.string_value for each in event.debug_annotations}["event"])


def tiles(chip="ascend910b"):
    return Machine(chip).run(k.exp_tiles, (0, 4096, 6144), ones(6144), ones(6144), 512, 2, blocks=2)


@pytest.mark.parametrize("make", [tiles, lambda: Machine("spacemit-x60").run(k.scale, 100, ones(100), 1)])
def test_each_instruction_lies_on_its_core_and_pipe(make, tmp_path):
    run = make()
    names, events = read(run, tmp_path)
    found, open_on = {}, {}
    for time, event in events:
        track = event.track_uuid
        if event.type == TrackEvent.TYPE_SLICE_BEGIN:
            assert track not in open_on
            open_on[track] = time, event
        elif event.type == TrackEvent.TYPE_SLICE_END:
            start, begun = open_on.pop(track)
            found[number_of(begun)] = (begun.name, *names[track][1:], start, time)
        else:
            found.setdefault(number_of(event), (event.name, *names[track][1:], time, time))
    assert not open_on
    assert found == {e.number: (e.name, f"core {e.core}", e.pipe, e.start, e.end) for e in run.trace}


def test_an_arrow_leads_from_each_flag_to_its_wait(tmp_path, monkeypatch):
    monkeypatch.setattr("lanescope.emulator.core.BATCH", 7)  # So that the cores' events interleave.
    run = tiles()
    started, arrows = {}, set()
    for _, event in read(run, tmp_path)[1]:
        started |= dict.fromkeys(event.flow_ids, event)
        arrows |= {(number_of(started.pop(each)), number_of(event)) for each in event.terminating_flow_ids}
    raised, expected = defaultdict(list), set()
    for event in run.trace:
        if "event" in event.operands:
            flag = raised[event.block, event.operands["event"], event.operands["eventID"]]
            if event.name in ("EnQue", "FreeTensor"):
                flag.append(event.number)
            else:
                expected.add((flag.pop(0), event.number))
    assert arrows == expected and not started
    assert Counter(run.trace[wait].name for _, wait in arrows)["DeQue"] == 2 * 12


def test_the_caveat_is_in_the_title(tmp_path):
    run = tiles("ascend310p")
    assert run.caveat in read(run, tmp_path)[0][1][0]


def test_a_failed_export_leaves_the_old_file(tmp_path, monkeypatch):
    def fails(run):
        yield b"half"
        raise KeyboardInterrupt

    (tmp_path / "run.pftrace").write_bytes(b"old")
    monkeypatch.setattr(perfetto, "_packets", fails)
    with pytest.raises(KeyboardInterrupt):
        write_perfetto(tiles(), tmp_path / "run.pftrace")
    assert [(each.name, each.read_bytes()) for each in tmp_path.iterdir()] == [("run.pftrace", b"old")]
