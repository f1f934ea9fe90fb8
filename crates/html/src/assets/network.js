// The geometry that all pictures of a network share.

const distance = ([ax, ay], [bx, by]) => Math.hypot(ax - bx, ay - by);
const toward = ([x, y], angle, length) => [
  x + length * Math.cos(angle),
  y + length * Math.sin(angle),
];
const bearing = ([ax, ay], [bx, by]) => Math.atan2(by - ay, bx - ax);

/** Up to so many nodes, each has a caption. */
const MOST_CAPTIONED = 40;

/** A drawing, fitted into a box with these margins for captions. */
class Sketch {
  constructor(drawing, width, height, margins) {
    this.drawing = drawing;
    this.captioned = drawing.nodes.length <= MOST_CAPTIONED;
    const spans = [0, 1].map((axis) => extent(drawing.nodes.map((node) => node.at[axis])));
    const room = [width, height].map(
      (size, axis) => size - 2 * (this.captioned ? margins[axis] : 40),
    );
    this.unit = Math.min(300, ...spans.map(([low, high], axis) => room[axis] / (high - low)));
    const place = (value, axis) =>
      [width, height][axis] / 2 + (value - (spans[axis][0] + spans[axis][1]) / 2) * this.unit;
    this.points = drawing.nodes.map((node) => node.at.map(place));

    const nearest = (point, at) =>
      extent(this.points.map((other, to) => (at === to ? 300 : distance(point, other))))[0];
    const gaps = this.points.map(nearest).sort((a, b) => a - b);
    this.radius = clamp(
      (this.captioned
        ? drawing.shape === "grid"
          ? 0.22
          : 0.3
        : drawing.shape === "circle"
          ? 0.42
          : 0.32) * gaps[Math.floor(gaps.length / 8)],
      1.8,
      28,
    );

    const taken = this.points.map(() => []);
    for (const [a, b] of drawing.edges) {
      taken[a].push(this.heading(a, b));
      taken[b].push(this.heading(b, a));
    }
    const outward = (point) => bearing([width / 2, height / 2], point);
    /** For each node, the direction with the most room. */
    this.free = this.points.map((point, at) => {
      if (drawing.shape === "circle") return outward(point);
      return drawing.shape === "grid" ? -Math.PI / 4 : widestGap(taken[at], outward(point));
    });
  }

  /** The link that wraps around a torus is bowed, so that it passes the nodes between its ends. */
  bow(a, b) {
    const [from, to] = [this.points[Math.min(a, b)], this.points[Math.max(a, b)]];
    if (this.drawing.shape !== "grid" || distance(from, to) < 1.5 * this.unit) return null;
    const middle = [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2];
    return toward(
      middle,
      from[1] === to[1] ? Math.PI / 2 : Math.PI,
      Math.min(0.85 * this.unit, 100),
    );
  }

  /** The direction in which the link to b leaves a. */
  heading(a, b) {
    return bearing(this.points[a], this.bow(a, b) ?? this.points[b]);
  }

  links() {
    const path = ([a, b]) => {
      const [from, bow, to] = [this.points[a], this.bow(a, b), this.points[b]].map((point) =>
        point?.map(tidy),
      );
      return bow ? `M${from}Q${bow} ${to}` : `M${from}L${to}`;
    };
    const width =
      this.drawing.edges.length > 4 * this.points.length ? 0.6 : clamp(this.radius / 10, 0.8, 2);
    const stub = (point, at) =>
      this.drawing.nodes[at].cut
        ? outline([point, toward(point, this.free[at], this.radius + 10)])
        : "";
    return [
      stroke(this.drawing.edges.map(path).join(""), "var(--link)", width, { class: "links" }),
      stroke(this.points.map(stub).join(""), MUTED, 1.5, { "stroke-dasharray": "2 2" }),
    ];
  }

  /** Lines of text beside a node, each with its attributes. */
  caption(at, lines, clearance) {
    const size = clamp(0.62 * this.radius, 11, 16);
    const [angle, leading] = [this.free[at], 1.15 * size];
    const [x, y] = toward(this.points[at], angle, this.radius + clearance);
    const anchor =
      Math.abs(Math.cos(angle)) < 0.3 ? "middle" : Math.cos(angle) > 0 ? "start" : "end";
    // The first line keeps its place, and the others go away from the node.
    const [first, onward] = [
      y + (Math.sin(angle) * leading) / 2,
      Math.sin(angle) < -0.1 ? -leading : leading,
    ];
    return lines.map(([text, attributes], line) =>
      haloed(x, first + line * onward, text, { size, anchor, ...attributes }),
    );
  }

  /** Text inside a node, if it can be read there. */
  inscription(at, text, attributes) {
    const size = Math.min(0.9 * this.radius, (1.5 * this.radius) / textWidth(text, 1));
    return (
      size >= 7.5 && label(...this.points[at], text, { size, "font-weight": "bold", ...attributes })
    );
  }
}

/** The middle of the widest gap between these directions. Of equal gaps, the nearest to `preferred`. */
function widestGap(angles, preferred) {
  const sorted = [...angles].sort((a, b) => a - b);
  const gaps = sorted.map((angle, at) => {
    const width = (sorted[at + 1] ?? sorted[0] + 2 * Math.PI) - angle;
    const middle = angle + width / 2;
    return { middle, merit: width + 0.1 * Math.cos(middle - preferred) - 0.01 * Math.sin(middle) };
  });
  return gaps.sort((a, b) => b.merit - a.merit)[0]?.middle ?? -Math.PI / 2;
}

function partNote({ nodes, total }) {
  return nodes.length < total ? `${nodes.length} of ${grouped(total)} processes are drawn` : "";
}
