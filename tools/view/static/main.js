// Opens the run, and draws every part of the page from `view`.

function draw() {
  document.body.classList.toggle("with-bits", view.format === "hex" || view.format === "binary");
  drawInstruction();
  drawFindings();
  drawState();
  drawListing();
  drawLocals();
  drawTimeline();
  drawControls();
  drawSource();
  drawLanes();
  drawBuffer();
  drawRegisters();
  drawMemory();
  document.body.dataset.position = view.position;
}

function drawHeader() {
  document.title = `${run.kernel} · Lanescope`;
  byId("kernel").textContent = run.kernel;
  const counts = groupBy(run.findings, (finding) => finding.severity);
  const verdicts = [...counts].map(([severity, findings]) => [
    " · ",
    el(`button.link.verdict.${severity}`, { onclick: KEYS.f.act }, `${SIGNS[severity]} ${counted(findings.length, severity)}`),
  ]);
  fill(byId("facts"), run.facts.join(" · "), verdicts);
  if (run.first > 0 || run.stop < run.length) {
    const held = `This page is a window: instructions ${grouped(run.first)} to ${grouped(run.stop - 1)} of ${grouped(run.length)}. `;
    fill(byId("window"), held, el("code", null, "lanescope view --range FIRST-LAST"), " picks another.");
  }
}

const run = await RecordedRun.unpack(byId("run").textContent);
drawHeader();
connectControls();
followLink();
