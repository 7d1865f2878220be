// Arrows from the lanes of operands to the lanes of the result that they became.

const fieldColour = ({ field }) => (field === undefined ? "" : `var(--${["read", "other", "write", "muted"][field % 4]})`);

/** A lane that is out of view is reached from the edge on its side. `related`, if given, are the lanes to stress. */
function drawArrows(stave, tracks, links, related) {
  const frame = stave.getBoundingClientRect();
  const room = stave.querySelector(".arrow-room")?.getBoundingClientRect();
  if (!room) return;
  const ends = new Map(tracks.map((track) => [track.row.index, endsOf(stave, track, frame)]));
  const rows = new Map(tracks.map(({ row }) => [row.index, row]));
  const picture = svg("svg", { class: related ? "arrows with-pick" : "arrows" });
  const [top, bottom] = [room.top - frame.top, room.bottom - frame.top];
  const head = 0.32 * remInPixels();
  for (const link of links) {
    const [source, target] = [ends.get(link.fromRow)(link.from), ends.get(link.toRow)(link.to)];
    if (!target.isShown) continue;
    const isStressed = related?.get(link.fromRow).has(link.from) && related.get(link.toRow).has(link.to);
    const arrow = svg("g", { class: isStressed ? "stressed" : "", "data-from": link.from, "data-to": link.to });
    const tuple = [link.fromRow, link.toRow].map((index) => rows.get(index)).find((row) => row.fields);
    if (tuple && !isStressed) arrow.style.color = fieldColour(tuple);
    const [x, y, middle] = [target.x, target.top - 1, (top + bottom) / 2];
    const opening = source.isShown ? `M${source.x},${source.bottom} V${top}` : `M${source.x},${top + head}`;
    const curve = `${opening} C${source.x},${middle} ${x},${middle - head} ${x},${bottom - 2 * head} V${y - head}`;
    arrow.append(svg("path", { d: curve, class: source.isShown ? "" : "from-afar" }));
    arrow.append(svg("polygon", { points: `${x},${y} ${x - head},${y - 1.7 * head} ${x + head},${y - 1.7 * head}` }));
    picture.append(arrow);
  }
  stave.prepend(picture);
}

function endsOf(stave, track, frame) {
  const cells = [...stave.querySelectorAll(`[data-row="${track.row.index}"] [data-column]`)];
  const boxes = new Map(cells.map((each) => [Number(each.dataset.column), each.getBoundingClientRect()]));
  const [first] = boxes.keys();
  const { field = 0, fields = 1 } = track.row;
  const across = (field + 1) / (fields + 1); // The arrows of a tuple's fields run side by side.
  return (lane) => {
    const box = boxes.get(track.columnOf(lane));
    if (!box) return { isShown: false, x: track.columnOf(lane) < first ? (LABEL_REM - 1) * remInPixels() : frame.width };
    return { isShown: true, x: box.x + box.width * across - frame.x, top: box.top - frame.top, bottom: box.bottom - frame.top };
  };
}
