"""Fixtures that run a test on every machine. pytest imports this at each start, so the emulator is imported late."""

from collections.abc import Callable, Generator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from .checking.fixture import MachineUnderTest
    from .checking.report import Report, Setting

_MACHINE = "lanescope_machine"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("lanescope")
    group.addoption("--lanescope-vlens", metavar="BITS", help="VLENs for tests that name none, such as 128,512")
    group.addoption("--lanescope-jobs", metavar="N", type=int, help="processes for each lanescope_check")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "lanescope(chip='rvv', vlens=, block_counts=, **options): the machines of lanescope_machine"
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if _MACHINE not in metafunc.fixturenames:
        return
    from .checking.fixture import machines_for

    marker = metafunc.definition.get_closest_marker("lanescope")
    args, options = (marker.args, marker.kwargs) if marker else ((), {})
    try:
        machines = machines_for(*args, usual_vlens=_usual_vlens(metafunc.config), **options)
    except (TypeError, ValueError) as error:
        problem = f"{metafunc.definition.nodeid}: {error}"
    else:
        metafunc.parametrize(_MACHINE, machines, indirect=True, ids=[_test_id(each.setting) for each in machines])
        return
    pytest.fail(problem, pytrace=False)


@pytest.fixture
def lanescope_machine(request: pytest.FixtureRequest) -> "MachineUnderTest":
    """A Machine. The test runs once for each VLEN, vl rule and agnostic fill, or each number of Ascend cores."""
    return request.param.fresh()


@pytest.fixture
def lanescope_check(request: pytest.FixtureRequest) -> "Callable[..., Report]":
    """`lanescope.tools.check`, but it fails the test with the report unless the kernel passes."""
    from ..emulator import Machine
    from .checking.api import check

    def check_or_fail(machine: Any, kernel: Callable[..., Any], *args: Any, **options: Any) -> "Report":
        machine = machine if isinstance(machine, Machine) else Machine(machine)
        marker = request.node.get_closest_marker("lanescope")
        marked = marker.kwargs if marker else {}
        if machine.isa == "rvv":
            options.setdefault("vlens", marked.get("vlens") or _usual_vlens(request.config))
        else:
            options.setdefault("block_counts", marked.get("block_counts"))
        if options.get("executor") is None:
            options.setdefault("jobs", request.config.getoption("lanescope_jobs"))
        report = check(machine, kernel, *args, **options)
        if not report:
            pytest.fail(str(report), pytrace=False)
        return report

    return check_or_fail


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    machine = getattr(item, "funcargs", {}).get(_MACHINE)
    if machine is not None and report.when == "call":
        account = machine.account() if report.failed else ""
        machine.forget()  # pytest keeps a failed test's variables until the end.
        if account:
            report.sections.append(("lanescope check", account))
    return report


def _usual_vlens(config: pytest.Config) -> list[int] | None:
    from .checking.matrix import numbers_in

    return numbers_in("--lanescope-vlens", config.getoption("lanescope_vlens"))


def _test_id(setting: "Setting") -> str:
    return f"cores{setting.blocks}" if setting.blocks else f"vlen{setting.vlen}-{setting.vl_rule}-{setting.agnostic}"
