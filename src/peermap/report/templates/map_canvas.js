// The points: drawing, zooming, panning, and finding the one under the pointer.

const GLIDE_MILLISECONDS = 450;
const MARGIN = 36;
const MOST_COMPANY_LABELS = 70;
// "Banks (JPM, BAC)" is labelled "Banks". A bare code keeps them, or it would pass for a group number.
const MEMBERS_IN_NAME = /(?<=\p{L}.*) \(.*/u;

class MapCanvas {
  constructor(canvas, onHover, onPick) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
    this.camera = { zoom: 1, x: 0, y: 0 };
    this.places = new Map();
    let pressed = null;
    canvas.onpointerdown = (event) => {
      pressed = { x: event.offsetX, y: event.offsetY, camera: { ...this.camera } };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!pressed) return onHover(this.companyAt(event.offsetX, event.offsetY), event);
      const [dx, dy] = [event.offsetX - pressed.x, event.offsetY - pressed.y];
      pressed.isDrag ||= Math.hypot(dx, dy) > 4;
      if (!pressed.isDrag) return;
      this.look(this.camera.zoom, pressed.camera.x + dx, pressed.camera.y + dy);
    };
    canvas.onpointerup = (event) => {
      if (pressed && !pressed.isDrag) onPick(this.companyAt(event.offsetX, event.offsetY));
      pressed = null;
    };
    canvas.onpointercancel = () => (pressed = null);
    canvas.onpointerleave = () => onHover(null);
    canvas.onwheel = (event) => {
      if (event.deltaY > 0 && this.camera.zoom === 1) return; // the page scrolls instead
      event.preventDefault();
      const x = event.offsetX - canvas.clientWidth / 2;
      const y = event.offsetY - canvas.clientHeight / 2;
      this.zoomBy(Math.exp(-event.deltaY / 400), x, y);
    };
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  // Zoom about a place, given in pixels from the centre.
  zoomBy(factor, x = 0, y = 0) {
    const zoom = Math.min(Math.max(this.camera.zoom * factor, 1), 60);
    const step = zoom / this.camera.zoom;
    if (zoom === 1) this.look(1, 0, 0);
    else this.look(zoom, x - (x - this.camera.x) * step, y - (y - this.camera.y) * step);
  }

  look(zoom, x, y) {
    this.camera = { zoom, x, y };
    this.canvas.classList.toggle("zoomed", zoom > 1);
    this.draw();
  }

  // Glide each company from where it is to where the view puts it.
  show(view) {
    const from = this.places;
    const reach = (axis) => Math.max(0.05, ...view.all.map(({ point }) => Math.abs(point[axis])));
    const isElsewhere = ({ id, point }) => from.has(id) && String(from.get(id)) !== String(point);
    const glides = view.all.some(isElsewhere) && !matchMedia("(prefers-reduced-motion)").matches;
    const start = performance.now();
    Object.assign(this, { view, reach: [reach(0), reach(1)] });
    cancelAnimationFrame(this.frame);
    const step = () => {
      const time = glides ? Math.min((performance.now() - start) / GLIDE_MILLISECONDS, 1) : 1;
      const left = (1 - time) ** 3;
      this.places = new Map();
      for (const { id, point } of view.all) {
        const old = from.get(id) ?? point;
        this.places.set(id, [0, 1].map((axis) => point[axis] + left * (old[axis] - point[axis])));
      }
      this.draw();
      if (time < 1) this.frame = requestAnimationFrame(step);
    };
    step();
  }

  // Where each company is, in pixels.
  measure() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const [wide, high] = this.reach;
    const fit = Math.min((width / 2 - MARGIN) / wide, (height / 2 - MARGIN) / high);
    const { zoom, x, y } = this.camera;
    this.pixels = new Map();
    for (const [id, [across, up]] of this.places) {
      this.pixels.set(id, [width / 2 + x + across * fit * zoom, height / 2 + y - up * fit * zoom]);
    }
  }

  companyAt(x, y) {
    let [nearest, distance] = [null, 14];
    for (const [id, pixel] of this.pixels) {
      const gap = Math.hypot(pixel[0] - x, pixel[1] - y);
      if (gap < distance) [nearest, distance] = [this.view.companies.get(id), gap];
    }
    return nearest;
  }

  draw() {
    const { canvas, pen, view } = this;
    if (!view) return;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    this.measure();
    const radius = Math.min(Math.max(100 * Math.sqrt(this.camera.zoom / view.all.length), 2.4), 8);
    const dot = (company, size, outline, width) => {
      pen.beginPath();
      pen.arc(...this.pixels.get(company.id), size, 0, 2 * Math.PI);
      Object.assign(pen, { fillStyle: colourOf(company), strokeStyle: outline, lineWidth: width });
      pen.stroke();
      pen.fill();
    };
    pen.globalAlpha = view.lit ? 0.16 : 1;
    for (const company of view.all) dot(company, radius, "white", 1.2);
    pen.globalAlpha = 1;
    for (const company of view.lit ?? []) dot(company, radius + 0.5, "white", 1.2);
    if (view.selected) dot(view.selected, radius + 3, "#111", 5);
    this.drawLabels(radius);
  }

  // A label that would cover an earlier one is left out, so the most useful come first.
  drawLabels(radius) {
    const { canvas, pen, view } = this;
    const taken = [];
    Object.assign(pen, { textAlign: "center", lineJoin: "round", lineWidth: 3.5 });
    Object.assign(pen, { strokeStyle: "rgb(255 255 255 / 0.9)", fillStyle: "#1d2430" });
    const label = (fullText, x, y, font) => {
      const text = shortened(fullText, canvas.clientWidth < 600 ? 13 : 24);
      pen.font = font + " system-ui, sans-serif";
      const half = pen.measureText(text).width / 2 + 2;
      x = Math.min(Math.max(x, half), canvas.clientWidth - half);
      const covers = (old) => Math.abs(old.x - x) < old.half + half && Math.abs(old.y - y) < 14;
      if (taken.some(covers)) return;
      taken.push({ x, y, half });
      pen.strokeText(text, x, y);
      pen.fillText(text, x, y);
    };
    const isVisible = (company) => {
      const [x, y] = this.pixels.get(company.id);
      return x > 0 && y > 0 && x < canvas.clientWidth && y < canvas.clientHeight;
    };
    const labelCompany = ({ id }, font) => {
      const [x, y] = this.pixels.get(id);
      label(id, x, y - radius - 5, font);
    };
    if (view.selected && isVisible(view.selected)) labelCompany(view.selected, "700 13px");
    const visible = (view.lit ?? view.all).filter(isVisible);
    if (visible.length <= MOST_COMPANY_LABELS * (view.lit ? 2 : 1)) {
      return visible.forEach((company) => labelCompany(company, "11px"));
    }
    const nameOf = (company) =>
      state.colour === "industry"
        ? company.industry
        : view.groups.get(company.group).name.replace(MEMBERS_IN_NAME, "");
    const keyOf = (company) => (state.colour === "industry" ? company.industry : company.group);
    for (const members of collect(visible, keyOf).values()) {
      const median = (axis) =>
        members.map(({ id }) => this.pixels.get(id)[axis]).sort((a, b) => a - b)[members.length >> 1];
      const [x, y] = [median(0), median(1)];
      const gap = ([across, down]) => Math.hypot(across - x, down - y);
      // At the member nearest the middle, since the middle of a scattered group may be empty.
      const pixels = members.map(({ id }) => this.pixels.get(id));
      label(nameOf(members[0]), ...pixels.reduce((a, b) => (gap(a) < gap(b) ? a : b)), "600 12px");
    }
  }
}
