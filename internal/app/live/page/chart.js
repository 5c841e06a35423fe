// Line and scatter charts on a canvas.

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);
const margin = { left: 36, right: 12, top: 10, bottom: 22 };

// An axis is {from, to, step}. chart clears the canvas and draws the grid.
export function chart(canvas, xAxis, yAxis, { square = false } = {}) {
  const scale = window.devicePixelRatio;
  canvas.width = canvas.clientWidth * scale;
  canvas.height = canvas.clientHeight * scale;
  const pen = canvas.getContext("2d");
  pen.scale(scale, scale);

  let width = canvas.clientWidth - margin.left - margin.right;
  let height = canvas.clientHeight - margin.top - margin.bottom;
  if (square) width = height = Math.min(width, height);
  const share = (axis, v) => (v - axis.from) / (axis.to - axis.from);
  const x = (v) => margin.left + width * share(xAxis, v);
  const y = (v) => margin.top + height * (1 - share(yAxis, v));

  pen.font = "11px system-ui, sans-serif";
  pen.fillStyle = colour("--faint");
  pen.strokeStyle = colour("--grid");
  pen.textBaseline = "middle";
  pen.textAlign = "center";
  for (const v of ticks(xAxis)) {
    pen.strokeRect(x(v), margin.top, 0, height);
    pen.fillText(v, x(v), margin.top + height + 13);
  }
  pen.textAlign = "right";
  for (const v of ticks(yAxis)) {
    pen.strokeRect(margin.left, y(v), width, 0);
    pen.fillText(v, margin.left - 6, y(v));
  }

  pen.rect(margin.left, margin.top, width, height);
  pen.clip();
  pen.fillStyle = pen.strokeStyle = colour("--trace");
  pen.lineWidth = 1.5;
  pen.lineJoin = "round";
  return {
    line(points) {
      pen.beginPath();
      for (const [u, v] of points) pen.lineTo(x(u), y(v));
      pen.stroke();
    },
    dots(points, size) {
      for (const [u, v] of points) pen.fillRect(x(u) - size / 2, y(v) - size / 2, size, size);
    },
  };
}

function* ticks({ from, to, step }) {
  for (let n = Math.ceil(from / step); n * step <= to; n++) yield n * step;
}

// levelAxis returns an axis of the given span in dB that holds the highest of
// the levels. It keeps the previous one while that fits, so the plot stays still.
export function levelAxis(previous, levels, span) {
  const peak = levels.length ? Math.max(...levels) : -10;
  if (previous && peak <= previous.to && peak > previous.to - 20) return previous;
  const to = 10 * Math.ceil((peak + 3) / 10);
  return { from: to - span, to, step: 10 };
}
