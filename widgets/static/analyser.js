const CHUNK_BYTES = 2_000_000;

function fieldControl({ name, takes }, upload) {
  if (takes === "text") return element("input", { type: "text", name, value: upload.suggested[name] ?? "" });
  const choices = takes === "column" ? [["", "(none)"], ...upload.columns.map((title) => [title, title])] : Object.entries(takes);
  const select = element("select", { name }, ...choices.map(([value, label]) => element("option", { value }, label)));
  select.value = upload.suggested[name] ?? choices[0][0];
  return select;
}

function previewTable({ columns, rows }) {
  const line = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  return element("table", {}, line("th", columns), ...rows.map((row) => line("td", row)));
}

// A report names no file, so the key to its numbers stays on this page.
function fileKey({ files }) {
  const items = files.map((name) => element("li", {}, name));
  return element("details", { hidden: files.length < 2 }, element("summary", {}, `${files.length} files, as the report numbers them`), element("ol", {}, ...items));
}

function render({ model, el }) {
  const { fields, maxBytes, maxFiles } = model.get("setup");
  const fetchFile = offerDownloads(model);
  let answered;

  // Resolves with the kernel's complaint, which is empty if all went well.
  function ask(request, buffers) {
    model.send(request, undefined, buffers);
    return new Promise((resolve) => (answered = resolve));
  }

  async function busy(work) {
    inputs.disabled = true;
    await work();
    inputs.disabled = false;
    bar.hidden = true;
  }

  async function send(files) {
    const total = files.reduce((sum, file) => sum + file.size, 0);
    if (total > maxBytes || files.length > maxFiles) {
      message.textContent = `That is too much: the limits are ${maxBytes / 1e6} MB and ${maxFiles} files.`;
      return;
    }
    await ask({ action: "clear" });
    sheet.value = "";
    let sent = 0;
    for (const [number, file] of files.entries()) {
      for (let start = 0; start === 0 || start < file.size; start += CHUNK_BYTES) {
        const bytes = await file.slice(start, start + CHUNK_BYTES).arrayBuffer();
        if (await ask({ action: "chunk", file: number, name: file.name }, [bytes])) return;
        Object.assign(bar, { hidden: false, value: (sent += bytes.byteLength) / (total || 1) });
      }
    }
    await ask({ action: "preview" });
  }

  function showUpload() {
    const upload = model.get("upload");
    sheetRow.hidden = !upload.files?.some((name) => /\.(xls\w?|ods)$/i.test(name));
    preview.replaceChildren(...(upload.columns ? [fileKey(upload), element("p", {}, `The top of ${upload.files[0]}. Check the choices below it.`), previewTable(upload)] : []));
    const rows = (upload.columns ? fields : []).map((field) => [field, fieldControl(field, upload)]);
    const labels = rows.map(([field, control]) => element("label", {}, element("span", {}, field.label), control));
    form.replaceChildren(...labels);
    analyse.hidden = !rows.length;
    form.onchange = () => rows.forEach(([field], k) => (labels[k].hidden = !field.kinds.includes(rows[0][1].value)));
    form.onchange();
  }

  function showStatus() {
    const { message: text = "", done = null } = model.get("status");
    message.textContent = text;
    if (done === null) answered?.(text);
    else Object.assign(bar, { hidden: false, value: done });
  }

  function showResults() {
    results.innerHTML = model.get("results"); // the toolkit has escaped everything that came from a file
    downloads.hidden = !model.get("results");
  }

  function run() {
    const answers = Object.fromEntries([...form.querySelectorAll("[name]")].map(({ name, value }) => [name, value]));
    return busy(() => ask({ action: "run", form: { ...answers, sheet: sheet.value } }));
  }

  const chooser = element("input", { type: "file", multiple: true, onchange: () => chooser.files.length && busy(() => send([...chooser.files])) });
  const sheet = element("input", { type: "text", onchange: () => busy(() => ask({ action: "preview", sheet: sheet.value })) });
  const sheetRow = element("label", { className: "lab-row" }, "Sheet, if there are several", sheet);
  const preview = element("div", { className: "lab-preview tex2jax_ignore mathjax_ignore" });
  const form = element("div", { className: "lab-fields tex2jax_ignore mathjax_ignore" });
  const analyse = button("Analyse", run);
  const files = element("label", { className: "lab-row" }, "Your files (CSV, TSV, JSON, Excel, SPSS, Stata or Parquet)", chooser);
  const inputs = element("fieldset", { style: "border: 0; margin: 0; padding: 0; min-width: 0" }, files, sheetRow, preview, form, analyse);
  const bar = element("progress", { max: 1, hidden: true, "aria-label": "Progress" });
  const message = element("p", { className: "lab-message", role: "status" });
  const downloads = element("div", { className: "lab-row" }, button("Download report", () => fetchFile("html")), button("Download tables and figures", () => fetchFile("zip")));
  const results = element("div", { className: "lab-results" });
  el.append(panel("lab-analyser", inputs, bar, message, downloads, results));
  for (const [trait, show] of Object.entries({ upload: showUpload, status: showStatus, results: showResults })) {
    model.on(`change:${trait}`, show);
    show();
  }
}

export default { render };
