// A stand-in for the depth figure while frames change faster than Plotly can redraw, which takes it most of a frame.
// It paints the same traces, ranges and ticks on a canvas: lines as steps, and markers.

export function sketch(canvas, { width, height }, margin, { data, layout }, xaxis, yaxis) {
  const ratio = devicePixelRatio;
  const pixels = [Math.round(width * ratio), Math.round(height * ratio)];
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
  const pen = canvas.getContext("2d");
  const [left, top, right, bottom] = [margin.l, margin.t, width - margin.r, height - margin.b];
  const scale =
    ([low, high], from, to) =>
    (value) =>
      from + ((value - low) / (high - low)) * (to - from);
  const [x, y] = [scale(xaxis.range, left, right), scale(yaxis.range, bottom, top)];
  pen.setTransform(ratio, 0, 0, ratio, 0, 0);
  pen.clearRect(0, 0, width, height);

  const { gridcolor, tickfont } = layout.xaxis;
  pen.fillStyle = gridcolor;
  for (const value of xaxis.tickvals) pen.fillRect(Math.round(x(value) - 0.5), top, 1, bottom - top);
  for (const value of yaxis.tickvals) pen.fillRect(left, Math.round(y(value) - 0.5), right - left, 1);
  Object.assign(pen, {
    fillStyle: tickfont.color,
    font: `${tickfont.size}px ${layout.font.family}`,
    textAlign: "center",
  });
  xaxis.tickvals.forEach((value, index) => pen.fillText(xaxis.ticktext[index], x(value), bottom + 14));
  pen.textAlign = "left";
  yaxis.tickvals.forEach((value, index) => pen.fillText(yaxis.ticktext[index], right + 3, y(value) + 4));

  pen.save();
  pen.beginPath();
  pen.rect(left, top, right - left, bottom - top);
  pen.clip();
  for (const trace of data.filter((trace) => trace.x.length)) {
    const points = trace.x.map((value, index) => [x(value), y(trace.y[index])]);
    if (trace.marker) sketchMarkers(pen, trace.marker, points);
    else sketchSteps(pen, trace, points, bottom);
  }
  pen.restore();
}

function sketchSteps(pen, { line, fillcolor }, points, floor) {
  Object.assign(pen, { strokeStyle: line.color, lineWidth: line.width, fillStyle: fillcolor });
  pen.beginPath();
  points.forEach(([x, y], index) => {
    if (index) pen.lineTo(x, points[index - 1][1]);
    pen.lineTo(x, y);
  });
  pen.stroke();
  pen.lineTo(points.at(-1)[0], floor);
  pen.lineTo(points[0][0], floor);
  pen.fill();
}

function sketchMarkers(pen, { symbol, size, color, line }, points) {
  Object.assign(pen, { strokeStyle: color, lineWidth: line.width, fillStyle: color });
  const reach = size * 0.65;
  pen.beginPath();
  for (const [x, y] of points) {
    if (symbol === "circle") {
      pen.moveTo(x + size / 2, y);
      pen.arc(x, y, size / 2, 0, 2 * Math.PI);
    } else if (symbol === "diamond") {
      pen.moveTo(x - reach, y);
      for (const corner of [
        [x, y - reach],
        [x + reach, y],
        [x, y + reach],
      ])
        pen.lineTo(...corner);
      pen.closePath();
    } else pen.rect(x - size / 2, y - size / 2, size, size);
  }
  if (!symbol.endsWith("open")) pen.fill();
  pen.stroke();
}
