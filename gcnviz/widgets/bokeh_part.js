// Draws a Bokeh document that lives in the kernel, and keeps the two in step.

function render({ model, el }) {
  const id = Math.random();
  const waiting = {};
  let doc = null;
  const ask = (what) => new Promise((resolve) => {
    waiting[what] = resolve;
    model.send({ ask: what, id });
  });

  model.on("msg:custom", (message, buffers) => {
    if (message.id === id) {
      if (message.answer === "document") doc = Bokeh.require("document").Document.from_json(JSON.parse(message.text));
      waiting[message.answer](message.text);
    } else if (message.patch && doc && message.from !== id) {
      const arrays = buffers.map((view) => view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength));
      doc.apply_json_patch(JSON.parse(message.patch), new Map(message.buffers.map((key, k) => [key, arrays[k]])));
    }
  });

  (async () => {
    globalThis.gcnvizBokeh ??= globalThis.Bokeh?.Tables ? true : ask("library").then((text) => (0, eval)(text));
    await globalThis.gcnvizBokeh;
    await ask("document");
    doc.on_change((event) => {
      if (event.sync) model.send({ patch: JSON.stringify(doc.create_json_patch([event])), id });
    });
    const holder = el.appendChild(document.createElement("div"));
    holder.style.cssText = "display:flex;width:100%;height:100%";
    await Bokeh.require("embed/standalone").add_document_standalone(doc, holder);
  })();
  return () => { doc = null; };
}

export default { render };
