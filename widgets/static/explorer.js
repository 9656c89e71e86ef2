async function loadVega() {
  if (!globalThis.confidenceLabVega) {
    await new Promise((resolve) => addEventListener("confidence-lab-vega", resolve, { once: true }));
  }
  return globalThis.confidenceLabVega;
}

function toRows(columns) {
  const names = Object.keys(columns);
  return columns[names[0]].map((_, i) => Object.fromEntries(names.map((name) => [name, columns[name][i]])));
}

function sliderRow(slider, oninput) {
  const { low: min, high: max, step, name } = slider;
  const input = element("input", { type: "range", name, min, max, step, oninput, "aria-label": slider.label });
  const number = element("span", { className: "lab-number" });
  const digits = (String(step).split(".")[1] ?? "").length;
  const show = (value) => {
    input.value = value;
    number.textContent = value.toFixed(digits);
  };
  return { slider, input, show, node: element("label", {}, element("span", {}, slider.label), input, number) };
}

function render({ model, el }) {
  const { spec, title, sliders } = model.get("setup");
  let values = model.get("shown").values;
  let [inFlight, stale, closed] = [false, false, false];
  let view, slowTimer;

  // One request is out at a time. Moves made meanwhile collapse into the next one.
  function request() {
    stale = inFlight;
    if (inFlight) return;
    inFlight = true;
    slowTimer = setTimeout(() => (readout.textContent = "Waiting for the kernel. If it was restarted, run this cell again."), 4000);
    model.send(values);
  }

  function move(changes) {
    values = { ...values, ...changes };
    for (const { slider, show } of rows) {
      if (slider.at_most) values[slider.name] = Math.min(values[slider.name], values[slider.at_most]);
      show(values[slider.name]);
    }
  }

  function ask(changes) {
    move(changes);
    request();
  }

  async function paint() {
    const shown = model.get("shown");
    clearTimeout(slowTimer);
    if (!stale) move(shown.values);
    inFlight = false;
    if (stale) request();
    readout.textContent = shown.readout;
    code.textContent = shown.code;
    if (!view) return;
    for (const [name, columns] of Object.entries(shown.tables)) view.data(name, toRows(columns));
    await view.resize().runAsync();
    root.dataset.painted = shown.serial;
  }

  const rows = sliders.map((slider) => sliderRow(slider, (event) => ask({ [slider.name]: event.target.valueAsNumber })));
  const reset = button("Reset", () => ask(Object.fromEntries(sliders.map(({ name, value }) => [name, value]))));
  const chart = element("div", { className: "lab-chart", role: "img", "aria-label": title });
  const readout = element("p", { className: "lab-readout", role: "status" });
  const code = element("code");
  const copy = button("Copy as code", () => {
    getSelection().selectAllChildren(code);
    navigator.clipboard?.writeText(code.textContent);
  });
  const controls = element("div", { className: "lab-sliders" }, ...rows.map((row) => row.node));
  const root = panel("lab-explorer", controls, chart, readout, element("div", { className: "lab-row" }, reset, copy, code));
  el.append(root);
  model.on("change:shown", paint);
  paint();

  loadVega().then(async ({ vegaEmbed }) => {
    const embedded = await vegaEmbed(chart, spec, { actions: false, renderer: "canvas", tooltip: false, hover: false, logLevel: 1 });
    if (closed) return embedded.finalize();
    view = embedded.view;
    paint();
  });

  return () => {
    closed = true;
    clearTimeout(slowTimer);
    view?.finalize();
    view = null; // JupyterLab keeps closed widgets, and would keep the whole chart with them
    chart.replaceChildren();
  };
}

export default { render };
