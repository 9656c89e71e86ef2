// Each kind of step shows itself on the stage and resolves with its answer, if it has one.
// `run` supplies the stage, key presses and animation frames, and rejects when the run is paused.
const FIXATION_MS = 500;
const STIMULUS_MS = 200;
const HALF_FRAME_MS = 8;
const RATING_KEYS = ["1", "2", "3", "8", "9", "0"];

const paragraph = (text) => element("p", {}, text);
const heading = (text, colour = "") => element("h3", { style: `color: ${colour}` }, text);
const secondsSince = (start, event) => (event.timeStamp - start) / 1000;

async function waitForSpace(run, screen, ...content) {
  run.show(screen, ...content, paragraph("Press the space bar to go on."));
  await run.key([" "]);
}

async function holdUntil(run, end, finished = () => false) {
  let now = await run.frame();
  while (now < end - HALF_FRAME_MS && !finished()) now = await run.frame();
  return now;
}

async function rate(run, scale) {
  const labels = scale.map(([, words], k) => element("span", {}, `${RATING_KEYS[k]}\n${words}`));
  const start = await run.frame();
  run.show("rating", paragraph("How sure are you?"), element("div", { className: "lab-row lab-scale" }, ...labels));
  const press = await run.key(RATING_KEYS, start);
  return { confidence: scale[RATING_KEYS.indexOf(press.key)][0], confidence_rt: secondsSince(start, press) };
}

const STEPS = {
  text: (run, step) => waitForSpace(run, "text", heading(step.title), paragraph(step.body)),

  feedback(run, { percentile }) {
    const [word, colour] = percentile >= 70 ? ["Good", "#2ecc71"] : percentile <= 30 ? ["Bad", RED] : ["Average", "#fff"];
    const fill = `background: linear-gradient(to top, ${colour} ${percentile}%, #000 ${percentile}%)`;
    const meter = element("div", { className: "lab-meter", style: fill });
    const verdict = heading(`${word} performance: ${percentile}%`, colour);
    return waitForSpace(run, "feedback", verdict, paragraph("Best of earlier participants"), meter, paragraph("Worst"));
  },

  async number(run, step) {
    const start = performance.now();
    const input = element("input", { type: "number", min: 0, max: step.max, required: true, "aria-label": step.body });
    const form = element("form", { className: "lab-row" }, input, element("button", {}, "Next"));
    run.show("number", paragraph(step.body), form);
    input.focus({ preventScroll: true });
    const event = await run.wait((resolve) => {
      form.onsubmit = (submitted) => {
        submitted.preventDefault();
        resolve(submitted);
      };
    });
    return { response: input.valueAsNumber, rt: secondsSince(start, event) };
  },

  async choice(run, step) {
    const start = performance.now();
    const [response, event] = await run.wait((resolve) => {
      // The second click of a double click would answer the next question unread.
      const options = step.options.map((option) => button(option, (click) => click.detail < 2 && resolve([option, click])));
      run.show("choice", heading(step.title), paragraph(step.body), element("div", { className: "lab-row" }, ...options));
    });
    return { response, rt: secondsSince(start, event) };
  },

  async trial(run, step) {
    const canvas = element("canvas", FIELD);
    const pen = canvas.getContext("2d");
    const only = (screen, draw) => {
      pen.clearRect(0, 0, FIELD.width, FIELD.height);
      draw?.();
      run.name(screen);
    };
    const centred = (text) => () => drawText(pen, text, FIELD.width / 2, FIELD.height / 2, 30);
    const fixated = await run.frame();
    run.show("fixation", canvas, element("p", { style: "color: #999; white-space: pre" }, step.hint));
    centred("+")();

    const onset = await holdUntil(run, fixated + FIXATION_MS);
    only("stimulus", () => drawStimulus(pen, step));
    let press;
    const pressed = run.key(["c", "n"], onset).then((event) => (press = event));
    pressed.catch(() => {}); // a pause is noticed below
    await holdUntil(run, onset + STIMULUS_MS, () => press);
    only("blank");
    await pressed;

    const answer = { response: press.key === "c" ? "left" : "right", rt: secondsSince(onset, press) };
    if (step.mark) {
      only("mark", centred((press.key === "c") === step.counts[0] > step.counts[1] ? "Correct!" : "Wrong!"));
      await holdUntil(run, performance.now() + 500);
    }
    return step.scale ? { ...answer, ...(await rate(run, step.scale)) } : answer;
  },
};
