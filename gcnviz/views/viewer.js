// The live 3D view, for Panel and for anywidget. Python decides what is shown (scene.py);
// this file draws it, and reports clicks.

const CSS = `
.gv-viewer { position: relative; display: flex; width: 100%; height: 100%; overflow: hidden;
  box-sizing: border-box; font: 11px Helvetica, Arial, sans-serif; border-radius: 6px; }
.gv-viewer > * { position: absolute; z-index: 1; }
.gv-viewer > .gv-pane { position: relative; z-index: 0; flex: 1 1 0; min-width: 0; }
.gv-title { position: absolute; z-index: 1; top: 4px; width: 100%; text-align: center; font-weight: 600; }
.gv-legend { left: 2px; bottom: 2px; pointer-events: none; border-radius: 4px; }
.gv-remark { left: 6px; top: 4px; right: 130px; pointer-events: none; }
.gv-tools { right: 4px; bottom: 4px; }
.gv-tools button { font: inherit; color: inherit; cursor: pointer; margin-left: 4px; padding: 2px 7px;
  background: var(--gv-card); border: 1px solid var(--gv-line); border-radius: 5px; }
.gv-hover { padding: 3px 6px; border-radius: 4px; color: #fff; background: #1c2230e6;
  pointer-events: none; white-space: nowrap; }`;

function add(parent, tag, className, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

function typed(Type, data) {
  if (!data) return new Type(0);
  const start = data.byteOffset ?? 0;
  return new Type((data.buffer ?? data).slice(start, start + data.byteLength));
}

function render({ model, el }) {
  el.style.height ||= "100%";
  add(el, "style", "", CSS);
  const root = add(el, "div", "gv-viewer");
  const legend = add(root, "canvas", "gv-legend");
  const remark = add(root, "div", "gv-remark");
  const tools = add(root, "div", "gv-tools");
  const hover = Object.assign(add(root, "div", "gv-hover"), { hidden: true });
  const panes = (root.panes = []);
  const shown = () => panes.filter((pane) => !pane.element.hidden);
  let [edges, values, stale, drawing, frames, gutter] = [null, null, false, false, 0, 0];

  function newPane() {
    const element = add(root, "div", "gv-pane");
    const pane = Object.assign(new Pane(element), { title: add(element, "div", "gv-title") });
    pane.viewer.setViewChangeCallback((view) => {
      for (const other of shown()) {
        const differs = other.viewer.getView().some((value, k) => value !== view[k]);
        if (other !== pane && differs && !drawing) other.viewer.setView(view, true);
      }
    });
    let pressed = null;
    element.addEventListener("pointerdown", (event) => { pressed = event; });
    element.addEventListener("pointerup", (event) => {
      if (event.button || !pressed || Math.hypot(event.x - pressed.x, event.y - pressed.y) > 4) return;
      const residue = pane.pick(event.pageX, event.pageY);
      model.set("click", { count: Date.now(), residue, extend: event.shiftKey });
      model.save_changes();
    });
    let timer = 0;
    const leave = () => { clearTimeout(timer); hover.hidden = true; };
    element.addEventListener("pointerleave", leave);
    element.addEventListener("pointermove", (event) => {
      leave();
      if (!event.buttons) timer = setTimeout(() => describe(pane, event), 40);
    });
    return pane;
  }

  function describe(pane, event) {
    const index = pane.residues ? pane.pick(event.pageX, event.pageY) : -1;
    if (index < 0) return;
    const { side, label } = pane.residues[index];
    const value = values[panes.indexOf(pane) * pane.residues.length + index];
    hover.textContent = `${["receptor", "ligand"][side]} ${label}${value === undefined ? "" : ` · ${value.toPrecision(2)}`}`;
    hover.hidden = false;
    const box = root.getBoundingClientRect();
    hover.style.left = `${Math.min(event.x - box.x + 12, box.width - hover.offsetWidth)}px`;
    hover.style.top = `${Math.max(event.y - box.y - 26, 0)}px`;
  }

  async function draw() {
    const [molecule, marks] = [model.get("molecule"), model.get("marks")];
    const colours = typed(Uint8Array, model.get("colours"));
    const size = 3 * (molecule.labels?.flat().length ?? 0);
    if (!size || colours.length !== size * marks.titles?.length) return; // the rest is on its way
    edges ??= typed(Int32Array, model.get("edges"));
    values = typed(Float32Array, model.get("values"));
    const camera = panes[0]?.molecule === molecule && shown().length === marks.titles.length;
    gutter = marks.titles[0] ? 170 : 0; // titled panes are small, and the legend would cover one
    root.style.paddingLeft = `${gutter}px`;
    while (panes.length < marks.titles.length) panes.push(newPane());
    panes.forEach((pane, k) => { pane.element.hidden = k >= marks.titles.length; });
    for (const [k, pane] of shown().entries()) {
      pane.title.textContent = marks.titles[k];
      if (marks.style === "surface") remark.textContent = "Computing the surface…";
      await pane.draw(molecule, edges, colours.subarray(k * size, (k + 1) * size), marks);
      if (!k && !camera && pane.untouched() && panes.length > 1) pane.frame(); // its width changed
      if (k && !camera) pane.viewer.setView(panes[0].viewer.getView(), true);
    }
    root.style.color = marks.ink;
    remark.textContent = marks.remark;
    drawLegend(legend, marks.legend, marks.ink, marks.background);
    root.dataset.frames = ++frames;
  }

  async function refresh() {
    stale = true;
    if (drawing) return;
    drawing = true;
    try {
      while (stale) {
        await new Promise((resume) => setTimeout(resume)); // changes arrive in bursts
        stale = false;
        if (root.clientWidth) await draw();
        else waiting = true;
      }
    } catch (error) {
      remark.textContent = `The 3D view needs WebGL 2 (${error.message ?? error})`;
      throw error;
    } finally {
      drawing = false;
    }
  }

  root.picture = () => {
    const sources = shown().map((pane) => (pane.viewer.show(), pane.viewer.getCanvas()));
    const picture = document.createElement("canvas");
    const scale = sources[0].height / root.clientHeight;
    picture.width = sources.reduce((sum, source) => sum + source.width, gutter * scale);
    picture.height = sources[0].height;
    const pen = picture.getContext("2d");
    pen.fillStyle = model.get("marks").background;
    pen.fillRect(0, 0, picture.width, picture.height);
    Object.assign(pen, { font: `${11 * scale}px Helvetica, Arial, sans-serif`, fillStyle: root.style.color });
    sources.reduce((x, source, k) => {
      pen.drawImage(source, x, 0);
      pen.fillText(panes[k].title.textContent || remark.textContent, x + 6 * scale, 15 * scale);
      return x + source.width;
    }, gutter * scale);
    const [width, height] = [legend.clientWidth * scale, legend.clientHeight * scale];
    pen.drawImage(legend, 0, picture.height - height, width, height);
    return picture.toDataURL("image/png");
  };
  add(tools, "button", "", "Fit").onclick = () => shown().forEach((pane) => pane.frame());
  add(tools, "button", "", "PNG").onclick = () => {
    Object.assign(document.createElement("a"), { href: root.picture(), download: "view.png" }).click();
  };

  let waiting = true; // until the element has a size
  const observer = new ResizeObserver(() => {
    if (waiting && root.clientWidth) { waiting = false; refresh(); }
  });
  observer.observe(root);
  model.on("change:edges", () => { edges = null; refresh(); });
  for (const name of ["molecule", "colours", "values", "marks"]) model.on(`change:${name}`, refresh);
  return () => observer.disconnect();
}

export default { render };
