"""A RISC-V hardware thread: its scalar registers, and the loop that runs its code."""

from collections import deque
from collections.abc import Callable
from itertools import groupby, pairwise
from typing import ClassVar, NoReturn

from ...emulator.chips.rvv import RvvChip
from ...emulator.core import Core, current_state
from ...emulator.findings import Halt, Related
from ...emulator.sites import Site
from ...emulator.timing.rvv.work import FIRST_F
from ...emulator.undefined import Origin
from ..rvv.state import FloatState, VectorState
from .image import Image
from .memory import NULL_PAGE, GuestMemory
from .scalar.arithmetic import ALL
from .scalar.blocks import LONGEST_BLOCK, AnyStep, Block, DecodedCode, Step, names_for_translated_code
from .scalar.calls import Calls
from .scalar.decoding import decode
from .scalar.definition import Unusual
from .scalar.flow import Marks
from .scalar.integer_forms import Jump
from .scalar.journal import RegisterJournal
from .scalar.refusals import refuse
from .scalar.registers import CSR_NAMES, NAMES, RA, SP
from .vector import VectorUnit

RETURN_ADDRESS = 0x7FFF_FFFF_FFFF_FFF0  # No memory lies there.
_DEEPEST_STACK_SHOWN = 64
_MOST_CALLERS_NOTED = 8


class Hart:
    """Runs compiled code on `core`. Registers are numbered x 0-31 and f 32-63.

    x, f: the registers, as unsigned 64-bit numbers. Narrow floats are NaN-boxed.
    undefined: for each register that has undefined bits, a mask of them for each origin.
    journal: what notes registers when values are recorded. `write` does so by itself.
    hooks: functions that run in place of the guest function at an address, which then returns.
    on_ecall: answers system calls. It, or a hook, may end the program by raising an exception.
    note_address: tells the caches where a load or store goes, if the chip has any.
    vector: the vector unit. A hart has one only on an RVV chip.
    """

    pipe: ClassVar[str] = "scalar"

    def __init__(self, core: Core, image: Image, memory: GuestMemory, code: DecodedCode | None = None) -> None:
        self.core = core
        self.image = image
        self.memory = memory
        self.x = [0] * 32
        self.f = memoryview(bytearray(8 * 32)).cast("Q")
        self.pc = image.entry
        self.undefined: dict[int, Marks] = {}
        self.journal = core.journal and RegisterJournal(core.journal, self)
        self.reserved: int | None = None
        self.calls = Calls(image, memory)
        self.hooks: dict[int, Callable[[Hart], None]] = {}
        self.on_ecall: Callable[[Hart], None] | None = None
        chip = core.launch.chip
        self.state = current_state(VectorState, "compiled RISC-V code") if isinstance(chip, RvvChip) else FloatState()
        self.code = code or DecodedCode()
        self._in_instruction = False
        self._steps = self.code.steps
        self._emit_stretch = core.emit_stretch
        self._blocks: dict[int, Block] = {}
        self._basic_blocks: dict[int, Block] = {}
        self._site_numbers: dict[int, int] = {}
        core.guest = self
        self.note_address: Callable[[int], None] = deque[int](maxlen=0).append
        self.vector: VectorUnit | None = None
        if isinstance(chip, RvvChip):
            core.timing = clock = chip.compiled_timing_model(core.launch.options.vlen)
            clock.warm(core.launch.array_bytes)
            self.note_address = clock.note_address
            self.vector = VectorUnit(self, clock.heeds_addresses)
        self.names_for_translated_code = names_for_translated_code(self)

    @property
    def vector_state(self) -> VectorState:
        assert isinstance(self.state, VectorState)
        return self.state

    def shows(self, pc: int) -> bool:
        """Whether the instruction at `pc` is traced and timed."""
        return True

    def read(self, number: int) -> tuple[int, Marks]:
        """A register and its undefined bits, for an instruction that carries them on."""
        return self.x[number] if number < FIRST_F else self.f[number - FIRST_F], self.undefined.get(number, {})

    def use(self, number: int, use: str, bits: int = ALL) -> int:
        """A register whose `bits` must be defined. `use` completes "undefined bits of a0 ..."."""
        value, marks = self.read(number)
        for origin, unknown in marks.items():
            if unknown & bits:
                self.report_use(origin, number, use)
        return value

    def report_use(self, origin: Origin, number: int, use: str) -> None:
        library = self.calls.library_function(self.pc)
        origin.report(self.core, f"undefined bits of {NAMES[number]} {use}{f' in `{library}`' if library else ''}")

    def write(self, number: int, value: int, undefined: Marks | None = None, dtype: str = "") -> None:
        """`dtype` says how tools should show the value."""
        if not number:
            return
        if number < FIRST_F:
            self.x[number] = value & ALL
        else:
            self.f[number - FIRST_F] = value & ALL
        if undefined:
            self.undefined[number] = undefined
        else:
            self.undefined.pop(number, None)
        if self.journal is not None:
            self.journal.wrote(number, dtype, self._in_instruction)

    def call(self, address: int) -> None:
        """Run the function at `address` until it returns. `pc` is then that of the instruction that left it."""
        blocks, undefined, emit = self._blocks, self.undefined, self._emit_stretch
        self.write(RA, RETURN_ADDRESS)
        self._in_instruction = True
        pc = came_from = address
        while pc != RETURN_ADDRESS:
            block = blocks.get(pc)
            if block is None:
                pc, came_from = self._leave_known_code(pc, came_from)
                continue
            self.pc, steps = pc, block.steps
            if undefined and not block.registers.isdisjoint(undefined):
                block = block.before_using(undefined)
            if block.quick is None:
                pc, came_from = self._execute_any(steps[0]), pc
                continue
            try:
                pc, done = block.quick()
            except Unusual as unusual:
                self._emit_first(block, done := block.stopped_at(unusual))
                pc, came_from = self._execute_any(steps[done]), steps[done].pc
                continue
            except Halt as halt:  # A vector instruction reports its faults from inside the block.
                self._emit_first(block, block.stopped_at(halt))
                raise
            if block.runs_until_hot:
                self._warm(block, pc)
            if block.passes is None:
                stretch, work, came_from = block.beginnings[done]
                self.pc = came_from
                emit(stretch, work)
            else:
                self.pc = came_from = steps[done - 1].pc
                block.passes.emit(done)
        self.pc, self._in_instruction = self.calls.last_tail_call or came_from, False
        self.memory.forget_padding()

    def forget_translations(self) -> None:
        self.code.forget()
        for known in (self._blocks, self._basic_blocks):
            known.clear()

    def site_number(self) -> int:
        number = self._site_numbers.get(self.pc)
        if number is None:
            number = self.core.launch.number_of_site(self.calls.user_site(self.pc))
            if self.image.is_user_code(self.pc):
                self._site_numbers[self.pc] = number
        return number

    def call_stack(self) -> list[tuple[str, Site]]:
        return self.calls.stack(self.pc, _DEEPEST_STACK_SHOWN)

    def callers(self) -> tuple[Related, ...]:
        """The call stack, as notes for a finding. A recursion is noted once."""
        stack = self.call_stack()
        if not stack[0][1].line and self.image.debug.functions:  # Only the library is left, as while it exits.
            return ()
        notes = [
            Related.at(site, f"`{callee}` was called from `{caller}`")
            for (callee, _), (caller, site) in pairwise(stack)
        ]
        if library := self.calls.library_function(self.pc):
            notes.insert(0, Related.at(stack[0][1], f"it happens in `{library}`, which is called from here"))
        return tuple(note for note, _ in groupby(notes))[:_MOST_CALLERS_NOTED]

    def _warm(self, block: Block, follower: int) -> None:
        block.follower = follower
        block.runs_until_hot -= 1
        if not block.runs_until_hot:
            self._blocks[block.steps[0].pc] = block.grown(self._basic_blocks)

    def _emit_first(self, block: Block, count: int) -> None:
        if count and block.passes is not None:
            block.passes.emit(count)
        elif count:
            self._emit_stretch(*block.beginnings[count][:2])

    def _execute_any(self, step: AnyStep) -> int:
        return self._execute(step) if isinstance(step, Step) else step.run_alone()

    def _execute(self, step: Step) -> int:
        """Run one instruction with every check, and give the next pc."""
        instruction = step.instruction
        definition, self.pc = instruction.definition, instruction.pc
        if self.journal is not None:
            self.journal.read_operands(instruction)
        target = definition.execute(self, instruction)
        stretch, work = step.alone
        if self.core.keeps_lanes and step.is_shown:
            self.core.emit(step.operation, work, step.details)
        else:
            self._emit_stretch(stretch, work)
        if target is None:
            return instruction.next_pc
        if isinstance(definition, Jump):
            definition.note_in_calls(self, instruction, target)
        return target

    def _leave_known_code(self, pc: int, came_from: int) -> tuple[int, int]:
        """Run a hook, or decode new code. Gives the next `pc` and `came_from`."""
        if hook := self.hooks.get(pc):
            return self._run_hook(hook, came_from), came_from
        if steps := self.code.basic_blocks.get(pc):
            self._blocks[pc] = self._basic_blocks[pc] = Block(self, steps)
            return pc, came_from
        word = self._fetch(pc)
        if word is None:
            self._wild_jump(pc, came_from)
        self.pc = pc
        if steps := self._steps_from(pc):
            self.code.basic_blocks[pc] = steps
        elif instruction := decode(word, pc):
            self._blocks[pc] = Block(self, [Step(self, instruction)])
        else:
            if self.vector and word & 3 == 3:
                self.vector.refuse_if_reserved(word)
            refuse(self.core, word)
        return pc, came_from

    def _run_hook(self, hook: Callable[["Hart"], None], came_from: int) -> int:
        """It counts as part of the jump that reached it."""
        self.calls.take_back(came_from)
        self.pc, return_address = came_from, self.x[RA]
        self._in_instruction = False
        hook(self)
        self._in_instruction = True
        step = self._steps.get(came_from)
        if step is not None and not step.destination:  # A tail call, so this is its caller's return.
            self.calls.jump(return_address, self.x[SP], through_ra=True)
        return return_address

    def _steps_from(self, pc: int) -> list[AnyStep]:
        """A basic block. An instruction that is not to be translated makes one by itself."""
        steps: list[AnyStep] = []
        while len(steps) < LONGEST_BLOCK and pc not in self.hooks and (step := self._step_at(pc)):
            if step.lines is None:
                return steps or [step]
            steps.append(step)
            if step.ends_block:
                break
            pc = step.next_pc
        return steps

    def _step_at(self, pc: int) -> AnyStep | None:
        if pc not in self._steps:
            word = self._fetch(pc)
            self._steps[pc] = None if word is None else self._decode(word, pc)
        return self._steps[pc]

    def _decode(self, word: int, pc: int) -> AnyStep | None:
        """The vector unit has CSRs of its own."""
        instruction = decode(word, pc)
        if instruction and ("csr" not in instruction.operands or instruction.operands["csr"] in CSR_NAMES):
            return Step(self, instruction)
        return self.vector.decode(word, pc) if self.vector and word & 3 == 3 else None

    def _fetch(self, pc: int) -> int | None:
        region = self.memory.region_at(pc)
        if region is None or pc % 2 or not self.image.code_at(pc, 1):
            return None
        code = region.data[pc - region.address :][:4]
        size = 4 if code[0] & 3 == 3 else 2
        return int.from_bytes(code[:size], "little") if len(code) >= size else None

    def _wild_jump(self, target: int, came_from: int) -> NoReturn:
        self.calls.take_back(came_from)
        self.pc = came_from
        step, region = self._steps.get(came_from), self.memory.region_at(target)
        if not isinstance(step, Step) or (step.next_pc == target and not isinstance(step.instruction.definition, Jump)):
            self.core.fail("out-of-bounds", "the program runs off the end of its code", "end the function with `ret`")
        if region is not None:
            where = f"into {region.buffer.describe()}, which is not code"
        else:
            where = f"to {'a null pointer, ' * (target < NULL_PAGE)}address {target:#x}, where there is no code"
        if step.instruction.reads == (RA,) and not step.instruction.destination:
            help = "the return address was overwritten: look for an overrun of a local array, or `ra` not being saved"
            self.core.fail("out-of-bounds", f"the function returns {where}", help)
        help = "check the function pointer" + "; code that is made at run time is not modelled" * (region is not None)
        self.core.fail("out-of-bounds", f"{step.instruction.definition.name} jumps {where}", help)
