// One frame of a run, on the network.

const SCENE = { width: 600, height: 470 };

/**
 * The color of each value that a variable takes in the film, and a legend for them.
 * Hues are used only where the values are written out too.
 */
function palette(film, variable, isWritten) {
  const values = [...new Set(film.states.map((state) => state[variable]))];
  const numeric = (value) =>
    value
      .split("/")
      .map(parseFloat)
      .reduce((above, below) => above / below);
  values.sort(
    (a, b) => (b === "none") - (a === "none") || numeric(a) - numeric(b) || (a < b ? -1 : 1),
  );
  const hasHues = isWritten && values.length <= TINTS.length;
  const color = (at) =>
    hasHues ? { fill: TINTS[at], text: DARK } : shade(at / Math.max(1, values.length - 1));
  const colors = new Map(values.map((value, at) => [value, color(at)]));
  const listed =
    values.length <= TINTS.length
      ? values
      : range(5).map((at) => values[Math.round((at * (values.length - 1)) / 4)]);
  const swatch = (value) => (x, y) =>
    marker(1, x, y, 8, { fill: colors.get(value).fill, stroke: "var(--link)" });
  return { colors, entries: listed.map((value) => [swatch(value), shortened(value, 12)]) };
}

/** For where there is little room. */
const abbreviated = (value) =>
  ({ true: "T", false: "F", none: "–" })[/^(true|false|none)$/.exec(value)?.[0]] ?? value;

const star = (x, y, radius) =>
  svg("path", {
    class: "critical",
    d: polygon(x, y, radius, 5, 0.45 * radius),
    fill: "var(--star)",
    stroke: DARK,
    "stroke-width": Math.min(1.3, radius / 7),
    "stroke-linejoin": "round",
  });

const halo = (x, y, radius) =>
  svg("circle", {
    class: "moved",
    cx: x,
    cy: y,
    r: radius,
    fill: "none",
    stroke: ACCENT,
    "stroke-width": clamp(radius / 10, 1.3, 3),
    "stroke-dasharray": `${tidy(radius / 4)} ${tidy(radius / 6)}`,
  });

function arrow(sketch, from, to) {
  const [origin, angle] = [sketch.points[from], sketch.heading(from, to)];
  const gap = Math.min(sketch.unit, distance(origin, sketch.points[to])) - 2 * sketch.radius;
  const [tip, size] = [
    toward(origin, angle, sketch.radius + Math.max(0.5 * gap, 3)),
    clamp(0.4 * gap, 3, 16),
  ];
  const head = [tip, ...[0.45, -0.45].map((turn) => toward(tip, angle + Math.PI + turn, size))];
  return svg(
    "g",
    { class: "pointer" },
    stroke(outline([origin, toward(tip, angle, -size / 2)]), INK, size / 4),
    svg("path", { d: `${outline(head)}Z` }),
  );
}

class Scene {
  constructor(film) {
    this.film = film;
    this.sketch = new Sketch(film.drawing, SCENE.width, SCENE.height, this.margins());
    /** On a crowded ring a halo would cover the neighbors, so a dot stands for it. */
    this.isCrowded = film.drawing.shape === "circle" && this.sketch.radius < 12;
    this.places = new Map(film.drawing.nodes.map((node, at) => [node.name, at]));
  }

  /** Room for the captions, which name the other variables only in a small network. */
  margins() {
    const { drawing, variables } = this.film;
    this.namesOthers =
      drawing.nodes.length <= 12 && variables.length <= 3 && drawing.shape !== "grid";
    const lines = 2 + (this.namesOthers ? variables.length - 1 : 0);
    return drawing.shape === "grid" || drawing.nodes.length > 16
      ? [76, 64]
      : [116, 44 + 17 * lines];
  }

  /** Picks the variable that gives the colors. */
  choose(variable) {
    this.variable = variable;
    this.palette = palette(this.film, variable, this.sketch.radius >= 8.5);
  }

  draw(frame) {
    const { film, sketch, variable } = this;
    const nodes = film.drawing.nodes.map((_, at) =>
      this.node(at, film.states[frame.states[at]], film.roles[frame.roles[at]]),
    );
    const signs = [
      [(x, y) => marker(0, x, y, 7, { fill: "none", stroke: INK, "stroke-width": 3 }), "enabled"],
      [
        (x, y) => (this.isCrowded ? marker(0, x, y, 3, { fill: ACCENT }) : halo(x, y, 9)),
        "just moved",
      ],
      ...(film.has_critical ? [[(x, y) => star(x, y, 10), "critical"]] : []),
    ];
    const name = shortened(film.variables[variable] ?? "", 20);
    const values = film.pointers[variable]
      ? []
      : this.palette.entries.map(([sign, text], at) => [
          sign,
          at === 0 ? `${name} = ${text}` : text,
        ]);
    const first = legend(signs, SCENE.width, SCENE.height);
    const second = legend(values, SCENE.width, SCENE.height + first.height);
    return picture(
      SCENE.width,
      SCENE.height + first.height + second.height,
      `the network after step ${frame.step}`,
      sketch.links(),
      ["pointers", "body", "marks"].map((layer) => nodes.map((node) => node[layer])),
      label(2, 12, `step ${grouped(frame.step)}`, {
        size: 17,
        anchor: "start",
        "font-weight": "bold",
      }),
      label(SCENE.width - 2, 8, partNote(film.drawing), { size: 13, anchor: "end", fill: MUTED }),
      first.group,
      second.group,
    );
  }

  node(at, state, role) {
    const { film, sketch, variable } = this;
    const [[x, y], radius, { name }] = [sketch.points[at], sketch.radius, film.drawing.nodes[at]];
    const [value, enabled] = [state[variable] ?? "", role.enabled.length > 0];
    const { fill, text } = (!film.pointers[variable] && this.palette.colors.get(value)) || {
      fill: TINTS[0],
      text: DARK,
    };
    const lead = film.pointers[variable] && value !== "none" ? "→" : "";
    const assignments = film.variables.map((each, index) => `${each} = ${state[index]}`);
    const facts = [
      name,
      film.landmarks[at],
      ...assignments,
      enabled && `enabled: ${role.enabled.join(", ")}`,
      role.moved && `moved by ${role.moved}`,
      role.critical && "critical",
    ];
    const body = svg(
      "g",
      { class: enabled ? "node enabled" : "node" },
      svg("title", {}, facts.filter(Boolean).join("\n")),
      enabled &&
        marker(0, x, y, 1.02 * radius, {
          fill: PAPER,
          stroke: INK,
          "stroke-width": Math.max(0.15 * radius, 1.3),
        }),
      marker(0, x, y, 0.85 * radius, {
        fill,
        stroke: "var(--link)",
        "stroke-width": 0.04 * radius,
      }),
      (radius > 22 && sketch.inscription(at, lead + value, { fill: text })) ||
        sketch.inscription(at, lead + abbreviated(value), { fill: text }),
    );

    const others = this.namesOthers ? assignments.filter((_, index) => index !== variable) : [];
    const landmark = film.landmarks[at] === `id ${name}` ? "" : film.landmarks[at];
    const lines = [
      [shortened(name, 10) + (landmark && ` (${landmark})`), { fill: MUTED }],
      ...others.map((line) => [shortened(line.replace(" = ", "="), 12), { size: 13 }]),
      ...(role.moved ? [[shortened(role.moved, 13), { fill: ACCENT, "font-weight": "bold" }]] : []),
    ];
    // Beside a node that is too small to carry it, the star stands in the open.
    const badge =
      radius < 12 && !sketch.captioned
        ? toward([x, y], sketch.free[at], radius + 9)
        : toward([x, y], sketch.free[at] - 1.25, 1.25 * radius);
    const marks = [
      role.moved && !this.isCrowded && halo(x, y, 1.3 * radius),
      role.moved &&
        this.isCrowded &&
        marker(0, ...toward([x, y], sketch.free[at], -radius - 6), clamp(radius / 2, 1.3, 3), {
          class: "moved",
          fill: ACCENT,
        }),
      role.critical && star(...badge, Math.max(8, 0.55 * radius)),
      sketch.captioned && sketch.caption(at, lines, 0.35 * radius + 3),
    ];
    const targets = state
      .filter((_, index) => film.pointers[index])
      .map((target) => this.places.get(target));
    return {
      body,
      marks,
      pointers: targets.map((to) => to !== undefined && arrow(sketch, at, to)),
    };
  }
}

/** A column for each process that is drawn. Values that differ from `before` stand out. */
function processTable(film, frame, before) {
  const row = (heading, cell) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, heading),
      film.drawing.nodes.map((_, at) => cell(at)),
    );
  const role = (describe) => (at) => html("td", {}, describe(film.roles[frame.roles[at]]));
  const value = (variable) => (at) => {
    const [now, old] = [frame, before ?? frame].map(
      ({ states }) => film.states[states[at]][variable],
    );
    return html("td", { class: now === old ? undefined : "changed" }, now);
  };
  return html(
    "table",
    { class: "processes" },
    row("process", (at) => html("th", { scope: "col" }, film.drawing.nodes[at].name)),
    film.landmarks.some(Boolean) && row("is", (at) => html("td", {}, film.landmarks[at])),
    film.variables.map((name, variable) => row(name, value(variable))),
    row(
      "moved by",
      role(({ moved }) => moved),
    ),
    row(
      "enabled",
      role(({ enabled }) => enabled.join(", ")),
    ),
    film.has_critical &&
      row(
        "critical",
        role(({ critical }) => critical && "★"),
      ),
  );
}
