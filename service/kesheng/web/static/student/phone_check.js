// Records and plays back, on the phone alone.

import { pageStarted } from "./dom.js";
import { Recorder } from "./recorder.js";

const playback = document.getElementById("playback");
const player = playback.querySelector("audio");

new Recorder((audio) => {
  URL.revokeObjectURL(player.src);
  player.src = URL.createObjectURL(audio);
  playback.hidden = false;
  player.focus();
});
pageStarted();
