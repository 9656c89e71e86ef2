const FIELD = { width: 640, height: 300 };
const RED = "#ff3b1f";
const BLUE = "#3d8bff";

// Random places that never overlap: one jittered point in each of some cells of a grid.
function places(count, left, side) {
  const across = 12;
  const cell = (side - 16) / across;
  const cells = Array.from({ length: across * across }, (_, k) => [Math.random(), k]).sort((a, b) => a[0] - b[0]);
  const jitter = () => 8 + cell * (0.3 + 0.4 * Math.random());
  const top = (FIELD.height - side) / 2;
  return cells.slice(0, count).map(([, k]) => [left + (k % across) * cell + jitter(), top + Math.floor(k / across) * cell + jitter()]);
}

function drawDot(pen, x, y, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, 4.5, 0, 2 * Math.PI);
  pen.fill();
}

function drawText(pen, text, x, y, size, colour = "#fff") {
  Object.assign(pen, { fillStyle: colour, font: `${size}px sans-serif`, textAlign: "center", textBaseline: "middle" });
  pen.fillText(text, x, y);
}

function drawStimulus(pen, { task, counts }) {
  const side = 280;
  const lefts = task === "dot number" ? [20, FIELD.width - 20 - side] : [(FIELD.width - side) / 2];
  pen.strokeStyle = "#777";
  for (const left of lefts) pen.strokeRect(left, (FIELD.height - side) / 2, side, side);
  if (task === "dot number") {
    lefts.forEach((left, box) => places(counts[box], left, side).forEach(([x, y]) => drawDot(pen, x, y, "#fff")));
    return;
  }
  places(counts[0] + counts[1], lefts[0], side).forEach(([x, y], k) => {
    if (task === "letters") drawText(pen, k < counts[0] ? "X" : "O", x, y, 15);
    else drawDot(pen, x, y, k < counts[0] ? RED : BLUE);
  });
}
