// One 3Dmol.js viewer. Geometry is built once for each molecule and style, with every vertex
// coloured by its residue's index. Recolouring then rewrites colours in place, and opening the
// book moves whole objects, so neither rebuilds anything.

function library() {
  // Once a page: each copy of 3Dmol.js would take a WebGL context of its own.
  if (!globalThis.gcnviz3Dmol) {
    const holder = { exports: {} };
    // It has no ambient light, so a face seen at a slant is black whatever its colour means.
    const lit = LIBRARY.replaceAll("max( dotProduct, 0.0 )", "0.42 + 0.58 * max( dotProduct, 0.0 )");
    new Function("module", "exports", lit)(holder, holder.exports);
    globalThis.gcnviz3Dmol = holder.exports;
  }
  return globalThis.gcnviz3Dmol;
}

const colorfunc = (atom) => atom.residue;

function* geometries(object) {
  if (object?.geometry) yield object.geometry;
  for (const child of object?.children ?? []) yield* geometries(child);
}

class Pane {
  constructor(element) {
    this.element = element;
    this.viewer = library().createViewer(element, { antialias: true, upscale: false, disableFog: true });
  }

  load(molecule) {
    this.viewer.clear();
    this.molecule = molecule;
    this.style = this.edges = this.links = this.sticks = this.surfaces = null;
    this.residues = [];
    this.models = molecule.pdb.map((text, side) => {
      const model = this.viewer.addModel(text, "pdb");
      const start = this.residues.length;
      for (const label of molecule.labels[side]) this.residues.push({ side, label, atoms: [] });
      for (const atom of model.selectedAtoms({})) {
        const residue = this.residues[(atom.residue = start + atom.resi)];
        residue.atoms.push(atom);
        if (atom.atom === "CA") residue.alpha = atom;
      }
      return model;
    });
  }

  place(point, side) {
    const { angle, shift } = this.marks.book[side];
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    return {
      x: cos * point.x + sin * point.z + shift[0],
      y: point.y + shift[1],
      z: cos * point.z - sin * point.x + shift[2],
    };
  }

  position(index) {
    return this.place(this.residues[index].alpha, this.residues[index].side);
  }

  // Fit the structure, as it now lies, into the frame.
  frame() {
    const points = this.residues.map((_, index) => this.position(index));
    const span = (axis) => points.reduce(
      ([low, high], p) => [Math.min(low, p[axis]), Math.max(high, p[axis])], [1e9, -1e9]);
    const [x, y, z] = ["x", "y", "z"].map(span);
    const aspect = this.element.clientWidth / Math.max(this.element.clientHeight, 1) || 1;
    const half = Math.max((x[1] - x[0] + 14) / aspect, (y[1] - y[0] + 10) * 1.12) / 2;
    const distance = half / Math.tan((Math.PI / 360) * this.viewer.fov) + (z[1] - z[0]) / 4;
    const centre = [x, y, z].map(([low, high]) => -(low + high) / 2);
    this.viewer.setSlab(-5000, 5000);
    this.viewer.setView([...centre, this.viewer.CAMERA_Z - distance, 0, 0, 0, 1], true);
    this.fitted = String(this.viewer.getView());
  }

  untouched() {
    return this.fitted === String(this.viewer.getView());
  }

  restyle(style) {
    this.style = style;
    for (const model of this.models) {
      model.setStyle({}, style === "cartoon" ? { cartoon: { colorfunc, arrows: true } } : {});
      if (style === "graph") model.setStyle({ atom: "CA" }, { sphere: { colorfunc, radius: 1.1 } });
    }
  }

  // Web workers do this, and the last style stays on screen meanwhile.
  async addSurfaces() {
    const { viewer } = this;
    viewer.render = () => {}; // or each finished piece would be shown in its index colours
    try {
      const jobs = this.models.map((model) => viewer.addSurface("MS", { colorfunc }, { model }, { model }));
      await Promise.all(jobs);
      this.surfaces = jobs.map((job) => viewer.getSurface(job.surfid)[0]);
    } finally {
      delete viewer.render;
    }
  }

  // Edges are the bonds of a pseudo-molecule, which builds far faster than a shape for each.
  link(edges) {
    this.edges = edges;
    this.links?.forEach((model) => this.viewer.removeModel(model));
    this.links = null;
    if (!edges.length) return;
    const sizes = this.molecule.labels.map((labels) => labels.length);
    const nodes = this.residues.map(({ alpha: { x, y, z }, side }, residue) => (
      { x, y, z, residue, index: residue - side * sizes[0], elem: "C", bonds: [], bondOrder: [] }));
    for (let k = 0; k < edges.length; k += 2) {
      for (const [from, to] of [[edges[k], edges[k + 1]], [edges[k + 1], edges[k]]]) {
        nodes[from].bonds.push(nodes[to].index);
        nodes[from].bondOrder.push(1);
      }
    }
    this.links = [nodes.slice(0, sizes[0]), nodes.slice(sizes[0])].map((atoms) => {
      const model = this.viewer.addModel();
      model.addAtoms(atoms);
      model.setStyle({}, { line: { colorfunc, opacity: 0.45 } });
      return model;
    });
  }

  annotate() {
    const { viewer, marks } = this;
    viewer.removeAllShapes();
    viewer.removeAllLabels();
    if (this.sticks) viewer.removeModel(this.sticks);
    const shapes = {}; // a shape has one colour
    for (const { ends, colour, dashed, radius } of [...marks.pairs, ...marks.spokes]) {
      const [start, end] = ends.map((index) => this.position(index));
      const shape = (shapes[colour] ??= viewer.addShape({ color: colour }));
      const cylinder = { start, end, radius, dashLength: 0.9, gapLength: 0.6 };
      if (dashed) shape.addDashedCylinder(cylinder);
      else shape.addCylinder(cylinder);
    }
    this.sticks = viewer.addModel();
    for (const index of marks.selected) {
      const { atoms, side, label } = this.residues[index];
      this.sticks.addAtoms(atoms.map((atom) => ({ ...atom, ...this.place(atom, side) })));
      // A label leans towards the middle of its protein: clear of the interface, and in the frame.
      const position = this.position(index);
      const xs = this.residues.flatMap((other, k) => (other.side === side ? this.position(k).x : []));
      const right = position.x < xs.reduce((sum, x) => sum + x) / xs.length;
      viewer.addLabel(label, {
        position, fontSize: 12, fontColor: "white", inFront: true,
        backgroundColor: marks.accent, backgroundOpacity: 0.92,
        alignment: right ? "bottomLeft" : "bottomRight", screenOffset: { x: right ? 14 : -14, y: 14 },
      }, undefined, true);
    }
    const radius = this.style === "surface" ? 1.9 : 0.45;
    this.sticks.setStyle({}, { stick: { color: marks.accent, radius: 0.35 }, sphere: { color: marks.accent, radius } });
  }

  objects(side) {
    const surface = this.style === "surface" && this.surfaces[side].lastGL;
    return [this.models[side].renderedMolObj, this.links?.[side].renderedMolObj, surface].filter(Boolean);
  }

  paint(colours) {
    this.marks.book.forEach(({ angle, shift }, side) => {
      for (const object of this.objects(side)) {
        object.rotation.y = angle;
        object.position.set(...shift);
        for (const geometry of geometries(object)) {
          for (const group of geometry.geometryGroups) {
            const rgb = group.colorArray;
            if (!rgb) continue;
            group.owners ??= Int32Array.from({ length: group.vertices }, (_, v) => (
              [0, 1, 2].reduce((code, k) => code * 256 + Math.round(255 * rgb[3 * v + k]), 0)));
            for (let v = 0; v < group.owners.length; v++) {
              for (let k = 0; k < 3; k++) rgb[3 * v + k] = colours[3 * group.owners[v] + k] / 255;
            }
          }
          geometry.colorsNeedUpdate = true;
        }
      }
    });
  }

  async draw(molecule, edges, colours, marks) {
    const { viewer } = this;
    const fresh = molecule !== this.molecule;
    const before = this.marks;
    if (fresh) this.load(molecule);
    if (marks.style === "surface" && !this.surfaces) await this.addSurfaces();
    this.marks = marks;
    // Several 3Dmol.js calls draw a frame as a side effect; one at the end is enough.
    viewer.show = () => {};
    try {
      if (marks.style !== this.style) this.restyle(marks.style);
      if (edges !== this.edges) this.link(edges);
      if (marks.background !== before?.background) viewer.setBackgroundColor(marks.background);
      if (fresh || marks !== before) this.annotate();
      // A camera that the user has moved stays put; an untouched one keeps the open book in sight.
      const opened = JSON.stringify(marks.book) !== JSON.stringify(before?.book);
      if (fresh || (opened && this.untouched())) this.frame();
      viewer.render();
      for (const surface of this.surfaces ?? []) surface.lastGL.visible = marks.style === "surface";
      this.paint(colours);
    } finally {
      delete viewer.show;
    }
    viewer.show();
  }

  // The residue under a point of the page, or -1: the nearest to it, favouring those in front.
  pick(pageX, pageY) {
    const { viewer } = this;
    const solid = this.style === "surface";
    const atoms = this.residues.flatMap((residue) => (solid ? residue.atoms : [residue.alpha]));
    const points = atoms.map((atom) => this.place(atom, this.residues[atom.residue].side));
    const [, , , zoom, qx, qy, qz, qw] = viewer.getView();
    const towards = [2 * (qx * qz - qw * qy), 2 * (qy * qz + qw * qx), 1 - 2 * (qx * qx + qy * qy)];
    const visible = 2 * (viewer.CAMERA_Z - zoom) * Math.tan((Math.PI / 360) * viewer.fov);
    const pixels = this.element.clientHeight / visible; // for each Å
    let [best, lowest] = [-1, Infinity];
    viewer.modelToScreen(points).forEach(({ x, y }, k) => {
      const off = Math.hypot(x - pageX, y - pageY) / pixels;
      const height = towards[0] * points[k].x + towards[1] * points[k].y + towards[2] * points[k].z;
      const cost = off - height * (solid ? 1 : 0.04);
      if (off < Math.max(2.3, 4 / pixels) && cost < lowest) [best, lowest] = [atoms[k].residue, cost];
    });
    return best;
  }
}
