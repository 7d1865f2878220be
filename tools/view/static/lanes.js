// The operands and the result of the current instruction as rows of cells, with arrows for lanes that moved.

const LABEL_REM = 7.5;
const COLUMN_GAP = 3;
const [SMALLEST_SCALE, LARGEST_SCALE] = [0.74, 1.3];
const NO_VALUES = 'This run was recorded without lanes, memory or locals; record="values" keeps them.';
let lanesInView = 1;

/** The row that lane numbers count in: the picked one, or else the result, unless an operand is longer. */
function leadingTrack(tracks) {
  const picked = tracks.find((track) => track.row.index === view.row);
  const vectors = tracks.filter((track) => !track.isSpread);
  const longest = Math.max(...vectors.map((track) => track.length));
  const candidates = vectors.filter((track) => track.length === longest);
  return picked ?? candidates.find((track) => track.row.isResult) ?? candidates[0] ?? tracks[0];
}

function pickLane(by) {
  const lead = leadingTrack(layoutOf(currentStep()).tracks);
  if (!lead) return;
  const lane = view.lane === null && Math.abs(by) === 1 ? 0 : (view.lane ?? 0) + by;
  change({ lane: clamp(lane, 0, lead.row.count - 1), row: lead.row.index });
}

function drawLanes() {
  const step = currentStep();
  const section = byId("lanes");
  const { tracks, links } = layoutOf(step);
  if (!tracks.length) return fill(section, !run.hasValues && remark(NO_VALUES));
  const lead = leadingTrack(tracks);
  const picked = view.lane === null ? null : Math.min(view.lane, lead.row.count - 1);
  const related = relatedLanes(tracks, links, lead, picked);
  const { columns, width, scale } = fitColumns(tracks, lead.columnOf(picked ?? 0), links.length > 0);
  lanesInView = columns;
  const page = Math.floor(lead.columnOf(picked ?? 0) / columns) * columns;
  const longest = Math.max(...tracks.map((track) => track.length));
  const pages = !links.length && longest === 2 * columns && tracks.length <= 4 ? [0, columns] : [page];
  const staves = pages.map((first) => {
    const starts = new Map(tracks.map((track) => [track, firstColumn(track, lead, first, columns, links, related)]));
    return stave(tracks, starts, columns, related, links);
  });
  const style = { "--columns": columns, "--width": `${width}px`, "--label": `${LABEL_REM}rem`, "--cell-size": `${scale}rem` };
  const figure = el("div.figure", { style }, staves);
  fill(section, figure, pages.length * columns < lead.length && overview(lead, page, columns), inspector(tracks, lead, picked, related));
  if (links.length) drawArrows(staves[0], tracks, links, picked === null ? null : related);
  if (figure.querySelector(".left-out")) section.append(leftOutRemark());
  if (step.isRough) section.append(remark("Which lane came from which is not known for this instruction."));
  else if (step.reads.some((read) => read.links && !run.holdsAll(read.links))) {
    section.append(remark(`The arrows of ${links.length ? "later lanes" : "this instruction"} were left out. A narrower `, el("code", null, "--range"), " keeps more."));
  }
}

/** All the lanes on one line if small type allows it, and otherwise a power of two of them. */
function fitColumns(tracks, around, hasArrows) {
  const room = stageWidth() - LABEL_REM * remInPixels();
  const longest = Math.max(...tracks.map((track) => track.length));
  const near = (track) => {
    const first = clamp(around - (around % 64), 0, Math.max(0, track.length - 64));
    return range(first, Math.min(track.length, first + 64)).map((column) => track.laneAt(column));
  };
  const needed = columnWidth(present(tracks.map(near)), view.format);
  const fitting = (scale) => Math.max(1, Math.floor(room / (needed * scale + COLUMN_GAP)));
  const columns = longest <= fitting(hasArrows ? SMALLEST_SCALE : 0.82) ? longest : 2 ** Math.floor(Math.log2(fitting(0.82)));
  const each = room / columns - COLUMN_GAP;
  const scale = clamp(each / needed, SMALLEST_SCALE, columns > 16 ? 1 : LARGEST_SCALE);
  return { columns, scale, width: Math.min(each, Math.max(needed * scale, 6 * remInPixels())) };
}

/** For each row, the lanes that have to do with the picked one: its sources, what it feeds, or its column. */
function relatedLanes(tracks, links, lead, picked) {
  const related = new Map(tracks.map((track) => [track.row.index, new Set()]));
  if (picked === null) return related;
  related.get(lead.row.index).add(picked);
  for (const link of links) {
    if (link.toRow === lead.row.index && link.to === picked) related.get(link.fromRow).add(link.from);
    if (link.fromRow === lead.row.index && link.from === picked) related.get(link.toRow).add(link.to);
  }
  const isLinked = ({ row }) => (row.links && !row.keeps) || links.some((link) => link.fromRow === row.index);
  const aligned = isLinked(lead) ? [] : tracks.filter((track) => !isLinked(track) && track.row.count === lead.row.count);
  for (const track of aligned) if (!track.isSpread) related.get(track.row.index).add(picked);
  return related;
}

/** A row that is too long for the line shows the part that the leading row's lanes come from or go to. */
function firstColumn(track, lead, page, columns, links, related) {
  const isShown = (lane) => lead.columnOf(lane) >= page && lead.columnOf(lane) < page + columns;
  const linked = links.flatMap((link) => {
    if (link.toRow === lead.row.index && link.fromRow === track.row.index && isShown(link.to)) return link.from;
    return link.fromRow === lead.row.index && link.toRow === track.row.index && isShown(link.from) ? link.to : [];
  });
  if (track.length <= columns) return 0;
  if (track === lead || !linked.length) return Math.min(page, Math.floor((track.length - 1) / columns) * columns);
  const lowest = linked.reduce((least, lane) => Math.min(least, track.columnOf(lane)), Infinity);
  const [wanted = lowest] = [...related.get(track.row.index)].map((lane) => track.columnOf(lane));
  return clamp(wanted < lowest + columns ? lowest : wanted - (columns >> 1), 0, track.length - columns);
}

/** Rows that arrows start from stand next to the result, so that the arrows cross as little as they can. Data is nearer than a mask. */
function stave(tracks, starts, columns, related, links) {
  const arrowsFrom = (row) => Math.min(links.filter((link) => link.fromRow === row.index).length, row.dtype === "bool" ? 0.5 : Infinity);
  const weight = ({ row }) => (row.isResult ? Infinity : arrowsFrom(row) - (row.count === 1) / 2);
  const ordered = tracks.toSorted((a, b) => (weight(a) === weight(b) ? 0 : weight(a) - weight(b)));
  const lines = ordered.map((track, order) => {
    const shown = range(starts.get(track), Math.min(track.length, starts.get(track) + columns));
    const above = ordered[order - 1];
    const follows = (same) => above && starts.get(above) === starts.get(track) && same(above) === same(track);
    const isFirstResult = track.row.isResult && above && !above.row.isResult;
    const isBelowArrows = links.length > 0 && track.row.isResult;
    const isAligned = follows((each) => each.isSpread) && !track.isSpread && above.length >= track.length;
    const captions = [
      (isBelowArrows ? order === ordered.length - 1 : !follows((each) => JSON.stringify(each.row.parts))) && partLine(track, shown),
      (isBelowArrows ? order === ordered.length - 1 || track.isSpread : !isAligned) && (track.isSpread || track.length > 1) && numberLine(track, shown),
    ];
    const cells = cellLine(track, shown, related.get(track.row.index));
    return [
      isFirstResult && el(links.length ? `div.arrow-room.${links.some((link) => link.from !== link.to) || tracks.some((each) => each.isSpread && each.length > each.row.count) ? "tall" : ""}` : "div.equals"),
      isBelowArrows ? [cells, captions.reverse()] : [captions, cells],
    ];
  });
  return el("div.stave", null, lines);
}

function numberLine(track, shown) {
  const numbers = shown.map((column) => el("span", null, track.captionAt(column)));
  return el("div.lane-line.numbers", null, el("span.label", null, track.isSpread ? "element" : "lane"), numbers);
}

/** Brackets over the registers of a group, or over repeats. */
function partLine({ row, isSpread }, shown) {
  if (!row.parts || isSpread) return null;
  const parts = groupBy(shown, (lane) => Math.floor(lane / row.parts.lanes));
  const brackets = [...parts].map(([part, lanes]) => el("span", { style: { "grid-column": `span ${lanes.length}` } }, partName(row.parts, part)));
  return el("div.lane-line.parts", null, el("span.label"), brackets);
}

function cellLine(track, shown, related) {
  const { row } = track;
  const cells = shown.map((column) => {
    const lane = track.laneAt(column);
    const number = track.lanesAt(column).at(-1);
    if (lane.skipped) return el("span.skipped", { title: "Elements that are passed over" }, `+${lane.skipped}`);
    if (number === undefined) return cell(lane, view.format);
    const isPicked = view.lane === number && view.row === row.index;
    const onclick = () => change(isPicked ? { lane: null, row: null } : { lane: number, row: row.index });
    const made = cell(lane, view.format, { onclick, dataset: { lane: number, column } });
    made.classList.toggle("related", track.lanesAt(column).some((each) => related.has(each)));
    return made;
  });
  const name = !row.isResult && run.holds(row.value) ? el("button.link", { onclick: () => goTo(row.value), title: "Go to what made it" }, row.name) : row.name;
  const label = el("span.label", { title: `${row.role} ${row.name}: ${row.dtype}` }, el("b", { style: { color: fieldColour(row) } }, row.isOld && "old ", row.role), el("small", null, name));
  return el(`div.lane-line.cells.${row.isResult ? "written" : ""}`, { dataset: { row: row.index, role: row.role } }, label, cells);
}

/** The whole of a long row at a glance, with a frame around the lanes in view. */
function overview(lead, page, columns) {
  const { row } = lead;
  const stretches = [];
  const stride = Math.ceil(lead.length / 512);
  for (let column = 0; column < lead.length; column += stride) {
    const state = lead.laneAt(column).state ?? "i";
    if (stretches.at(-1)?.state === state) stretches.at(-1).length += stride;
    else stretches.push({ state, length: stride });
  }
  const partCount = row.parts && !lead.isSpread ? Math.ceil(row.count / row.parts.lanes) : 0;
  const names = partCount > 1 && partCount <= 8 && range(0, partCount).map((part) => el("span", null, partName(row.parts, part)));
  const onclick = (event) => change({ lane: Math.floor(fractionAcross(event) * row.count), row: row.index });
  const strip = el(
    `div.strip.${row.isResult ? "written" : ""}`,
    { onclick, title: "Click to see other lanes (< and >)" },
    stretches.map(({ state, length }) => el(`span.cell.${STATE_NAMES[state]}`, { style: { flex: length } })),
    el("div.frame", { style: { left: percent(page, lead.length), width: percent(Math.min(columns, lead.length - page), lead.length) } }),
  );
  const label = el("span.label", null, `all ${grouped(row.count)} lanes`);
  return el("div.overview", { style: { "--label": `${LABEL_REM}rem` } }, label, strip, names && [el("span"), el("div.names", null, names)]);
}

function inspector(tracks, lead, picked, related) {
  if (picked === null) return lead.length > 1 && legend();
  const named = (track, lane) => `${track.row.role} ${track.nameOf(lane)}`;
  const others = tracks
    .filter((track) => track !== lead && related.get(track.row.index).size)
    .map((track) => {
      const lanes = [...related.get(track.row.index)];
      const text = lanes.length > 1 ? `${lanes.length} lanes of ${track.row.role}` : `${named(track, lanes[0])} = ${describeLane(track.row.lane(lanes[0]))}`;
      return el("span", null, text);
    });
  return el("p.inspector", null, el("b", null, `${named(lead, picked)} = ${describeLane(lead.row.lane(picked))}`), others);
}

function legend() {
  const samples = [
    ["active", "", "active"],
    ["masked", "", "masked off"],
    ["tail", "", "tail"],
    ["idle", "", "not used"],
    ["active.undefined", "?", "undefined"],
    ["active.clamped", "", "did not fit"],
  ];
  return el("p.legend", null, samples.map(([classes, sign, name]) => el("span", null, el(`span.cell.${classes}`, null, sign), name)));
}
