from types import SimpleNamespace


def accounted(run):
    """Each event's name, pipe, operands, start and end, with its account."""
    recording = run.trace._recording
    numbers = (row[7] for row in recording.all_rows())
    names = ("name", "pipe", "operands", "start", "end")
    return [
        SimpleNamespace(account=recording.accounts[number], **{name: getattr(event, name) for name in names})
        for event, number in zip(run.trace, numbers, strict=True)
    ]
