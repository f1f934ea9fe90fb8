// Classes of processes that look alike. Each has a color, a shape and a letter.

const letters = (number) =>
  (number < 26 ? "" : letters(Math.floor(number / 26) - 1)) +
  String.fromCharCode(65 + (number % 26));

/** `inside` gives the text in a node, and `beside` that next to it. */
function classPicture({ title, drawing, classes, ports }, [width, height], note, inside, beside) {
  const sketch = new Sketch(drawing, width, height, [56, 56]);
  sketch.radius = Math.min(sketch.radius, 19);
  const { points, radius } = sketch;
  const node = (kind, at) =>
    svg(
      "g",
      { class: "node" },
      svg("title", {}, drawing.nodes[at].name),
      marker(kind % 6, ...points[at], radius, {
        fill: TINTS[1 + (kind % (TINTS.length - 1))],
        stroke: INK,
        "stroke-width": radius / 14,
      }),
      sketch.inscription(at, inside(at), { fill: DARK }),
    );
  const port = (from, to, number) => {
    const where = toward(points[from], sketch.heading(from, to), 1.3 * radius + 9);
    return svg(
      "g",
      { class: "port" },
      haloed(...where, String(number), { size: 12, fill: ACCENT, "font-weight": "bold" }),
    );
  };
  const hasPorts = radius >= 10 && drawing.edges.length <= Math.min(60, 2.5 * points.length);
  const notes = [partNote(drawing), note, hasPorts && "Numbers on links are ports"].filter(Boolean);
  return picture(
    width,
    height + 44,
    title,
    label(width / 2, 10, shortened(title, width / 8.5), { "font-weight": "bold" }),
    svg(
      "g",
      { transform: "translate(0,22)" },
      sketch.links(),
      classes.map(node),
      hasPorts &&
        drawing.edges.map(([a, b], at) => [port(a, b, ports[at][0]), port(b, a, ports[at][1])]),
      sketch.captioned &&
        beside &&
        classes.map((_, at) =>
          sketch.caption(at, [[shortened(beside(at), 7), { fill: MUTED }]], 8),
        ),
    ),
    label(width / 2, height + 34, `${notes.join(". ")}.`, { size: 12, fill: MUTED }),
  );
}

function classGallery(all) {
  const one = (data) => {
    const drawn = classPicture(
      data,
      [400, 360],
      "Letters are classes",
      (at) => letters(data.classes[at]),
      (at) => data.drawing.nodes[at].name,
    );
    return pane("classes", [], html("div", {}, drawn));
  };
  return html("div", { class: "gallery" }, all.map(one));
}

function viewTree(data) {
  const [width, depth] = [0, 1].map(
    (axis) => extent(data.drawing.nodes.map((node) => node.at[axis]))[1],
  );
  const height = 112 + Math.min(60, 790 / Math.max(1, width)) * depth;
  const drawn = classPicture(
    data,
    [900, Math.min(height, 700)],
    "Each walk shows the node that it ends at",
    (at) => data.drawing.nodes[at].name,
  );
  return pane("view", [], html("div", {}, drawn));
}
