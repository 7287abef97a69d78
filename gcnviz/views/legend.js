// The legend is drawn on a canvas, so that a saved picture carries the same one.

function drawLegend(canvas, { title, ramps = [], swatches = [], low, high, lines = [] }, ink, paper) {
  const scale = 2;
  const pen = canvas.getContext("2d");
  const font = "11px Helvetica, Arial, sans-serif";
  pen.font = font;
  const measure = (text) => pen.measureText(text).width;
  const indent = Math.max(0, ...ramps.map(([name]) => (name ? measure(name) + 6 : 0)));
  const along = (items, gap) => items.reduce((sum, [name]) => sum + measure(name) + gap, 0);
  const width = 12 + Math.max(measure(title) * 1.1, ramps.length ? indent + 110 : 0, along(swatches, 22), along(lines, 30));
  const rows = 1 + ramps.length + [ramps, swatches, lines].filter((items) => items.length).length;
  const height = 8 + 14 * rows;
  Object.assign(canvas, { width: width * scale, height: height * scale });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  canvas.setAttribute("aria-label", ramps.length ? `${title}: ${low} to ${high}` : title);
  pen.scale(scale, scale);
  pen.fillStyle = `${paper}d0`;
  pen.fillRect(0, 0, width, height);
  let y = 15;
  const write = (text, x, weight = "") => {
    Object.assign(pen, { fillStyle: ink, font: weight + font }).fillText(text, x, y);
    return x + measure(text) + 8;
  };
  write(title, 6, "600 ");
  for (const [name, colours] of ramps) {
    y += 14;
    write(name, 6);
    const gradient = pen.createLinearGradient(6 + indent, 0, 116 + indent, 0);
    colours.forEach((colour, k) => gradient.addColorStop(k / (colours.length - 1), colour));
    Object.assign(pen, { fillStyle: gradient }).fillRect(6 + indent, y - 9, 110, 10);
  }
  if (ramps.length) {
    y += 14;
    write(low, 6 + indent);
    write(high, 116 + indent - measure(high));
  }
  for (const items of [swatches, lines].filter((list) => list.length)) {
    y += 14;
    items.reduce((x, [name, colour, dashed]) => {
      pen.fillStyle = colour;
      if (items === swatches) pen.fillRect(x, y - 9, 10, 10);
      else for (const [from, length] of dashed ? [[0, 7], [11, 7]] : [[0, 18]]) pen.fillRect(x + from, y - 5, length, 3);
      return write(name, x + (items === swatches ? 14 : 22));
    }, 6);
  }
}
