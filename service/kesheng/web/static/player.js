// Plays the user's own copy of a lecture, which never leaves the browser.
// A click on any element with `data-at="SECONDS"` plays from there.

const SKIP_S = 5;
const SAME_LENGTH_S = 2;
const SAME_LENGTH_SHARE = 0.005; // a browser only estimates the length of some MP3 files

const player = document.querySelector("#player");
const audio = player.querySelector("audio");
const picker = player.querySelector("input[type=file]");
const problem = player.querySelector("[role=alert]");
const lines = document.querySelector("#lines").children;
let wantedS = null; // asked for before there was a file
let current = null;

// Returns the time in the recording, or null while no file is loaded.
export function currentSeconds() {
  return audio.readyState ? audio.currentTime : null;
}

export function playFrom(seconds) {
  if (!audio.readyState) {
    wantedS = seconds;
    if (problem.hidden) say(player.dataset.chooseFirst);
    return;
  }
  audio.currentTime = seconds;
  play();
}

function play() {
  audio.play().catch(() => {}); // a pause may overtake it, and a bad file raises its own event
}

function say(words) {
  Object.assign(problem, { textContent: words, hidden: !words });
}

function clock(seconds) {
  return new Date(seconds * 1000).toISOString().slice(11, 19).replace(/^00:/, "");
}

function load(file) {
  URL.revokeObjectURL(audio.src);
  audio.src = URL.createObjectURL(file);
  player.querySelector("[data-name]").textContent = file.name;
  say("");
}

audio.onloadedmetadata = () => {
  audio.hidden = false;
  const expectedS = Number(document.querySelector("[data-duration]").dataset.duration);
  const isKnown = expectedS && Number.isFinite(audio.duration); // a browser's WebM has no length
  const allowedS = Math.max(SAME_LENGTH_S, SAME_LENGTH_SHARE * expectedS);
  if (isKnown && Math.abs(audio.duration - expectedS) > allowedS) {
    const words = player.dataset.otherLength;
    say(words.replace("{file}", clock(audio.duration)).replace("{lecture}", clock(expectedS)));
  } else if (wantedS !== null) {
    playFrom(wantedS);
    wantedS = null;
  }
};

audio.onerror = () => {
  audio.hidden = true;
  say(player.dataset.unplayable);
};

// Returns the last line that starts by then. It bisects, since a long lecture has thousands.
export function lineAt(seconds) {
  let [low, high] = [0, lines.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (Number(lines[middle].dataset.at) <= seconds + 0.001) low = middle + 1;
    else high = middle;
  }
  return lines[low - 1] ?? null;
}

function isInSight(line) {
  const { top, bottom } = line.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

// The page moves along only with someone who is watching the current line, and not typing.
audio.ontimeupdate = () => {
  const line = lineAt(audio.currentTime);
  if (line === current) return;
  const isFollowing = current && line === current.nextElementSibling && isInSight(current);
  current?.removeAttribute("aria-current");
  line?.setAttribute("aria-current", "true");
  current = line;
  const isTyping = document.activeElement.matches("input, textarea");
  if (isFollowing && !isTyping) line?.scrollIntoView({ block: "nearest" });
};

player.querySelector("[data-choose]").onclick = () => picker.click();
picker.onchange = () => {
  if (picker.files.length) load(picker.files[0]);
  picker.value = "";
  document.activeElement.blur(); // so that the space bar plays
};

document.addEventListener("click", (event) => {
  const clicked = event.target.closest("[data-at], button, .editor, .offer");
  const isSelecting = !getSelection().isCollapsed && !event.target.closest("a, button");
  if (!clicked?.dataset.at || isSelecting) return;
  const isOwnLine = clicked.parentElement.id === "lines";
  if (isOwnLine && audio.readyState) event.preventDefault(); // its link would scroll the page
  playFrom(Number(clicked.dataset.at));
});

function focusOn(line) {
  line?.querySelector("a").focus();
}

document.addEventListener("keydown", (event) => {
  const isTaken = event.target.closest("input, textarea, select, audio");
  if (isTaken || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
  const line = event.target.closest("#lines > li");
  const isLoaded = audio.readyState > 0;
  const isPressing = event.target.closest("button, summary");
  const act = {
    " ": isLoaded && !isPressing && (() => (audio.paused ? play() : audio.pause())),
    ArrowLeft: isLoaded && (() => (audio.currentTime -= SKIP_S)),
    ArrowRight: isLoaded && (() => (audio.currentTime += SKIP_S)),
    ArrowUp: line && (() => focusOn(line.previousElementSibling)),
    ArrowDown: line && (() => focusOn(line.nextElementSibling)),
  }[event.key];
  if (!act) return;
  event.preventDefault();
  act();
});

// The page that uploaded this lecture still has its file, if it is open.
const uploads = new BroadcastChannel(`lecture-${player.dataset.lecture}`);
uploads.onmessage = ({ data }) => data instanceof File && !audio.src && load(data);
uploads.postMessage("wanted");
