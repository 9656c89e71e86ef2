const PAUSED = Symbol("paused");

// Answers wait in the browser's storage until the kernel confirms them, so no restart loses one.
function outbox(model) {
  const code = model.get("plan").code;
  const name = `confidence-lab:${code}`;
  let answers = JSON.parse(localStorage.getItem(name) ?? "[]");
  const store = () => (answers.length ? localStorage.setItem(name, JSON.stringify(answers)) : localStorage.removeItem(name));
  const send = () => model.send({ action: "save", code, answers });
  return {
    send,
    size: () => answers.length,
    unanswered: () => model.get("progress").pending.filter((step) => !answers.some((answer) => answer.step === step)),
    add(answer) {
      answers.push(answer);
      store();
      send();
    },
    confirm() {
      answers = answers.filter(({ step }) => model.get("progress").pending.includes(step));
      store();
    },
  };
}

// One stretch of work, from Start or Continue until the end or a pause.
function startRun(stage) {
  const stopped = new AbortController();
  const waiting = new Set();
  let onKey;
  const listen = (type, handler) => addEventListener(type, handler, { capture: true, signal: stopped.signal });
  const run = {
    name: (screen) => (stage.dataset.screen = screen),
    show(screen, ...content) {
      stage.focus({ preventScroll: true });
      stage.replaceChildren(...content);
      run.name(screen);
    },
    wait: (start) =>
      new Promise((resolve, reject) => {
        if (stopped.signal.aborted) return reject(PAUSED);
        waiting.add(reject);
        start((value) => {
          waiting.delete(reject);
          resolve(value);
        });
      }),
    frame: () => run.wait(requestAnimationFrame),
    key: (keys, after = 0) => run.wait((resolve) => (onKey = (press) => keys.includes(press.key) && press.timeStamp > after && resolve(press))),
    stop() {
      stopped.abort();
      waiting.forEach((reject) => reject(PAUSED));
    },
  };
  // Caught at the window, before JupyterLab sees them: there, C copies a cell and 0 0 restarts the kernel.
  listen("keydown", (event) => {
    event.stopImmediatePropagation();
    if (event.key === "Escape") return run.stop();
    if (["number", "choice"].includes(stage.dataset.screen) || event.ctrlKey || event.metaKey || /^F\d/.test(event.key)) return;
    event.preventDefault();
    const key = event.code.match(/^Digit(\d)$/)?.[1] ?? event.key.toLowerCase(); // some layouts need Shift for digits
    if (!event.repeat) onKey?.({ key, timeStamp: event.timeStamp });
  });
  listen("pointerdown", (event) => stage.contains(event.target) || run.stop());
  listen("blur", (event) => event.target === window && run.stop());
  return run;
}

function render({ model, el }) {
  const stage = element("div", { className: "lab-stage", tabIndex: 0, role: "application", "aria-label": "Experiment" });
  const status = element("p", { className: "lab-readout" });
  const after = element("div");
  const fetchFile = offerDownloads(model);
  let [answers, run, quitting] = [outbox(model), null, false];

  async function work() {
    const { steps } = model.get("plan");
    const left = answers.unanswered();
    answers.send(); // creates the file, by which this sitting is found again
    run = startRun(stage);
    after.replaceChildren();
    stage.scrollIntoView({ block: "center" });
    // Go back over any instructions or feedback that lead up to the first unanswered step.
    let next = left[0];
    while (next > 0 && ["text", "feedback"].includes(steps[next - 1].type)) next -= 1;
    try {
      for (; next < steps.length; next += 1) {
        const answer = await STEPS[steps[next].type](run, steps[next]);
        if (answer) answers.add({ step: next, ...answer });
      }
    } catch (reason) {
      if (reason !== PAUSED) throw reason;
    } finally {
      run.stop();
      run = null;
      stage.focus({ preventScroll: true });
      refresh();
    }
  }

  function quit() {
    quitting = true;
    refresh();
  }

  function refresh() {
    answers.confirm();
    const [plan, progress] = [model.get("plan"), model.get("progress")];
    const saved = plan.answers - progress.pending.length;
    const unsaved = answers.size() > 1 || (answers.size() && !run) ? ` ${answers.size()} more wait in this browser: run this cell again to save them.` : "";
    status.textContent = progress.problem || (saved || unsaved ? `${saved} of ${plan.answers} answers are saved in ${progress.file}.${unsaved}` : "");
    if (run) return;
    const left = answers.unanswered().length;
    const fresh = left === plan.answers;
    const ended = !left || quitting;
    const actions = ended ? [] : [button(fresh ? "Start" : "Continue", work), ...(fresh ? [] : [button("Stop here", quit)])];
    const words = ended ? plan.closing : fresh ? "Nothing about you is recorded but your answers. Escape pauses at any time." : `Paused, with ${left} answers to go.`;
    stage.replaceChildren(heading(ended ? "Thank you" : fresh ? "Ready when you are" : "Paused"), paragraph(words), element("div", { className: "lab-row" }, ...actions));
    stage.dataset.screen = ended ? "end" : "idle";
    const outcome = progress.picture ? [paragraph(progress.sentence), element("img", { src: progress.picture, alt: progress.sentence })] : [];
    const files = saved ? [button("Download CSV", () => fetchFile()), button("Start a new sitting", () => model.send({ action: "again" }))] : [];
    after.replaceChildren(...outcome, element("div", { className: "lab-row" }, ...files));
  }

  model.on("change:progress", () => model.get("plan").code === code && refresh());
  let code = model.get("plan").code;
  model.on("change:plan", () => {
    [code, answers, quitting] = [model.get("plan").code, outbox(model), false];
    refresh();
  });
  el.append(panel("lab-experiment", stage, status, after));
  refresh();
  if (answers.size()) answers.send();
  return () => run?.stop();
}

export default { render };
