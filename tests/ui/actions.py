"""What a user does with the mouse, and what can be read off the page."""

from playwright.sync_api import expect


def viewer(page, k=0):
    return page.locator(".gv-viewer[data-frames]").nth(k)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).filter(visible=True).first.click()


def sees(page, words):
    expect(page.get_by_text(words).filter(visible=True).first).to_be_visible()


def drawn(page, expression, k=0):
    """A value from the first pane of a 3D view."""
    return viewer(page, k).evaluate(
        f"(root) => {{ const pane = root.panes[0]; return {expression} }}"
    )


def until_drawn(page, condition, k=0):
    root = viewer(page, k).element_handle()
    page.wait_for_function(
        f"(root) => {{ const pane = root.panes[0]; return {condition} }}", arg=root
    )


def front_atom(page, side):
    """The label and place on the page of a partner's CA atom that is nearest the viewer."""
    viewer(page).scroll_into_view_if_needed()
    return drawn(
        page,
        f"""pane.residues.map((r, k) => ({{...r, at: pane.position(k)}}))
            .filter((r) => r.side == {side}).sort((a, b) => b.at.z - a.at.z).slice(0, 1)
            .map((r) => [r.label, pane.viewer.modelToScreen(r.at)])[0]""",
    )


def on_plot(page, condition, x, y):
    """The place on the page of a data point, in the plot ``m`` that meets the condition."""
    find = f"""([x, y]) => {{
      const plots = Bokeh.documents.flatMap((d) => [...d.all_models])
        .filter((m) => m.type == "Figure");
      const model = plots.find((m) => {condition});
      const view = model && Bokeh.index.find_one(model);
      if (!view?.has_finished()) return null;
      const box = view.el.getBoundingClientRect();
      return [box.x + view.frame.x_scale.compute(x), box.y + view.frame.y_scale.compute(y)];
    }}"""
    return page.wait_for_function(find, arg=[x, y]).json_value()


def upload(page, slot, path):
    page.locator("input[type=file]").nth(slot).set_input_files(path)
