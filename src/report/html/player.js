// The replay. `player.rs` describes the data.
"use strict";
const player = document.getElementById("player");
const part = (selector) => player.querySelector(selector);
const [slider, button, canvas] = ["input", "button", "canvas"].map(part);
const [pace, colouring, floor, jamChoice] = ["pace", "colour", "floor", "jam"].map((name) => part(`[name=${name}]`));
const [plans, smokes] = ["[data-window]", "[data-smoke]"].map((selector) => [...player.querySelectorAll(selector)]);
const { metres, walks, jams, flights, smokeWindow } = JSON.parse(part("#walks").textContent);
const bytes = Uint8Array.from(atob(part("#positions").textContent), (letter) => letter.charCodeAt(0));
const positions = new DataView(bytes.buffer);
const interval = Number(player.dataset.interval);
const [CLICK_ZOOM, MOST_ZOOM] = [4, 32];
// A pointer that moves further than this while it is down drags, in pixels.
const SLACK = 4;
// Each with the speed that it lies below, in m/s.
const SPEEDS = [[0.25, "#b2182b"], [0.5, "#ef8a32"], [1, "#74a9cf"], [Infinity, "#1f4e9e"]];
// The top left of what is shown, in shares of the plan.
let view = { left: 0, top: 0, zoom: 1 };
let playedAt = null;
let drag = null;

// In metres from the plan's top left.
function position(index) {
  return [0, 1].map((axis) => (positions.getUint16(4 * index + 2 * axis, true) / 65535) * metres[axis]);
}

function peopleAt(time) {
  const people = [];
  let start = 0;
  for (const [firstFrame, frames, radius, colour] of walks) {
    const frame = (time - slider.min) / interval - firstFrame;
    if (frame >= 0 && frame < frames) {
      const whole = Math.floor(frame);
      const [from, to] = [whole, Math.min(whole + 1, frames - 1)].map((index) => position(start + index));
      const before = whole + 1 < frames ? from : position(start + Math.max(whole - 1, 0));
      const step = [to[0] - from[0], to[1] - from[1]];
      // So long a step went round a periodic floor, or to another floor.
      const isJump = Math.abs(step[0]) > metres[0] / 2 || (plans.length > 1 && Math.hypot(...step) > 3.9);
      const share = isJump ? 0 : frame - whole;
      const speed = Math.hypot(to[0] - before[0], to[1] - before[1]) / interval;
      people.push({ x: from[0] + share * step[0], y: from[1] + share * step[1], radius, colour, speed });
    }
    start += frames;
  }
  return people;
}

// Those of `people` who are on stairs that `isShown` accepts, as they would be drawn on the stairs' other floor.
function seenFromOtherFloor(people, isShown, context) {
  return flights.flatMap(([corners, [dx, dy]]) => {
    if (!corners.some(([x, y]) => isShown({ x: x + dx, y: y + dy }))) return [];
    const outline = new Path2D(`M${corners.join("L")}Z`);
    const climbers = people.filter(({ x, y }) => !isShown({ x, y }) && context.isPointInPath(outline, x, y));
    return climbers.map((person) => ({ ...person, x: person.x + dx, y: person.y + dy, isHollow: true }));
  });
}

function drawJams(context, time, pixel) {
  Object.assign(context, { strokeStyle: "#c0005f", fillStyle: "#c0005f", lineWidth: 2 * pixel, font: "bold 16px sans-serif" });
  jams.forEach(([[x, y], from, to], index) => {
    if (time < from || time > to) return;
    const radius = Math.max(1.2, 10 * pixel);
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.stroke();
    context.save();
    context.transform(pixel, 0, 0, pixel, x + 0.8 * radius, y - 0.8 * radius);
    context.fillText(index + 1, 0, 0);
    context.restore();
  });
}

const shownWindow = () => JSON.parse(plans[floor.selectedIndex].dataset.window);

function draw() {
  const [context, plan, time] = [canvas.getContext("2d"), plans[floor.selectedIndex], slider.valueAsNumber];
  const [left, top, width, height] = shownWindow();
  [canvas.width, canvas.height] = [plan.naturalWidth, plan.naturalHeight];
  const scale = (view.zoom * canvas.width) / width;
  const isShown = ({ x, y }) => x >= left && x <= left + width && y >= top && y <= top + height;
  const everyone = peopleAt(time);
  const [people, climbers] = [everyone.filter(isShown), floor.selectedIndex ? seenFromOtherFloor(everyone, isShown, context) : []];
  context.setTransform(scale, 0, 0, scale, -(left + view.left * width) * scale, -(top + view.top * height) * scale);
  context.drawImage(plan, left, top, width, height);
  const smoke = smokes.findLast((frame) => frame.dataset.smoke <= time);
  context.imageSmoothingEnabled = false;
  if (smoke) context.drawImage(smoke, ...smokeWindow.flat());
  for (const { x, y, radius, colour, speed, isHollow } of [...climbers, ...people]) {
    context.fillStyle = colouring.value === "speed" ? SPEEDS.find(([below]) => speed < below)[1] : colour;
    Object.assign(context, { strokeStyle: context.fillStyle, lineWidth: Math.max(radius / 3, 1 / scale) });
    context.beginPath();
    context.arc(x, y, Math.max(radius, 2 / scale), 0, 2 * Math.PI);
    if (isHollow) context.stroke();
    else context.fill();
  }
  drawJams(context, time, canvas.width / (canvas.clientWidth || canvas.width) / scale);
  for (const legend of player.querySelectorAll("[data-legend]")) legend.hidden = legend.dataset.legend !== colouring.value;
  Object.assign(canvas.style, view.zoom === 1 ? { cursor: "zoom-in", touchAction: "auto" } : { cursor: "grab", touchAction: "none" });
  // The rest of the report rounds a tie to the even digit, and `toFixed` rounds it up.
  const shownTime = slider.valueAsNumber - (slider.valueAsNumber % 1 === 0.25 ? 0.01 : 0);
  part("output").textContent = `${shownTime.toFixed(1)} s, ${people.length} shown${climbers.length ? `, and ${climbers.length} on its stairs` : ""}`;
}

// Puts a point, in shares of the plan, as near to the middle as the plan's edges allow.
function lookAt([x, y], wantedZoom) {
  const zoom = Math.min(Math.max(wantedZoom, 1), MOST_ZOOM);
  const corner = (share) => Math.min(Math.max(share - 0.5 / zoom, 0), 1 - 1 / zoom);
  view = { left: corner(x), top: corner(y), zoom };
  draw();
}

// The point of the plan that is at these shares of the canvas.
const pointAt = (x, y) => [view.left + x / view.zoom, view.top + y / view.zoom];

function advance(now) {
  if (playedAt === null) return;
  slider.valueAsNumber += (Math.max(now - playedAt, 0) / 1000) * pace.value;
  playedAt = now;
  draw();
  if (slider.valueAsNumber >= slider.max - 1e-6) button.click();
  else requestAnimationFrame(advance);
}

button.onclick = () => {
  playedAt = playedAt === null ? performance.now() : null;
  button.textContent = playedAt === null ? "Play" : "Pause";
  if (playedAt !== null && slider.valueAsNumber >= slider.max - 1e-6) slider.value = slider.min;
  requestAnimationFrame(advance);
};
canvas.onpointerdown = (down) => {
  drag = { x: down.clientX, y: down.clientY, middle: pointAt(0.5, 0.5), hasMoved: false };
  canvas.setPointerCapture(down.pointerId);
};
canvas.onpointermove = (move) => {
  if (drag === null || !move.buttons) return;
  const [dx, dy] = [move.clientX - drag.x, move.clientY - drag.y];
  drag.hasMoved ||= Math.hypot(dx, dy) > SLACK;
  const shift = [dx / canvas.clientWidth, dy / canvas.clientHeight];
  if (drag.hasMoved) lookAt(drag.middle.map((share, axis) => share - shift[axis] / view.zoom), view.zoom);
};
canvas.onclick = (click) => {
  if (drag?.hasMoved) return;
  lookAt(pointAt(click.offsetX / canvas.clientWidth, click.offsetY / canvas.clientHeight), view.zoom === 1 ? CLICK_ZOOM : 1);
};
canvas.onkeydown = (press) => {
  const pans = { ArrowLeft: [0.3, 0.5], ArrowRight: [0.7, 0.5], ArrowUp: [0.5, 0.3], ArrowDown: [0.5, 0.7] };
  const [pan, factor] = [view.zoom > 1 && pans[press.key], { "+": 2, "=": 2, "-": 0.5, 0: 0 }[press.key]];
  if (press.ctrlKey || press.metaKey || press.altKey || !(pan || factor !== undefined || press.key === " ")) return;
  press.preventDefault();
  if (press.key === " ") button.click();
  else lookAt(pointAt(...(pan || [0.5, 0.5])), view.zoom * (factor ?? 1));
};
jamChoice.onchange = () => {
  if (jamChoice.selectedIndex === 0) return;
  const [[x, y], from, to, plan] = jams[jamChoice.selectedIndex - 1];
  [floor.selectedIndex, slider.valueAsNumber] = [plan, (from + to) / 2];
  const [left, top, width, height] = shownWindow();
  lookAt([(x - left) / width, (y - top) / height], width / 20);
};
for (const [below, colour] of SPEEDS) {
  const key = Object.assign(document.createElement("span"), { className: "key" });
  key.textContent = below < Infinity ? `under ${below} m/s` : "faster";
  key.style.setProperty("--colour", colour);
  part("[data-legend=speed]").append(key);
}
slider.oninput = floor.onchange = colouring.onchange = draw;
window.addEventListener("load", draw);
// After Back, a browser gives the controls their old values with no event, and may do so just after this one.
window.addEventListener("pageshow", () => setTimeout(draw));
window.addEventListener("pagehide", () => playedAt === null || button.click());
