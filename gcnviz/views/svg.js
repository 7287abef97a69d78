// Plots as they stand, as one SVG. Each is drawn once more, off screen, with Bokeh's SVG backend.

export async function plotsAsSvg(plots, paper) {
  const { build_view } = Bokeh.require("core/build_views");
  const parts = [];
  for (const plot of plots) {
    const box = Bokeh.index.find_one(plot)?.el.getBoundingClientRect();
    if (!box?.width) continue;
    const holder = document.body.appendChild(document.createElement("div"));
    holder.style.cssText = `position:fixed;left:-9999px;display:flex;width:${box.width}px;height:${box.height}px`;
    plot.setv({ output_backend: "svg" }, { sync: false, silent: true });
    const copy = await build_view(plot, { parent: null });
    plot.setv({ output_backend: "canvas" }, { sync: false, silent: true });
    copy.render_to(holder);
    await new Promise((resume) => setTimeout(resume, 100));
    await copy.ready;
    parts.push({ box, svg: copy.export("svg", false).ctx.get_serialized_svg(true) });
    copy.remove();
    holder.remove();
  }
  if (!parts.length) return "";
  const edge = (pick, side) => pick(...parts.map(({ box }) => box[side]));
  const [left, top] = [edge(Math.min, "left"), edge(Math.min, "top")];
  const size = `width="${edge(Math.max, "right") - left}" height="${edge(Math.max, "bottom") - top}"`;
  const placed = parts.map(({ box, svg }) => `<g transform="translate(${box.left - left},${box.top - top})">${svg}</g>`);
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} style="image-rendering:pixelated">`
    + `<rect ${size} fill="${paper}"/>${placed.join("")}</svg>`;
}

export default async function ({ plots, name }, event) {
  const button = Bokeh.index.find_one(event.origin).el;
  const svg = await plotsAsSvg(plots, getComputedStyle(button).getPropertyValue("--gv-card") || "white");
  const href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
  Object.assign(document.createElement("a"), { href, download: `${name}.svg` }).click();
}
