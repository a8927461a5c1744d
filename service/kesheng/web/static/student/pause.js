// Hears when a speaker has finished. It goes by their own loudness, so a room's hum is no speech.

const PAUSE_MS = 2500;
const SPEECH_MS = 500; // a knock on the table is shorter
const QUIETEST_SPEECH_DB = -45;
const DROP_DB = 12;

/** Gives a function that takes each level in turn, and says whether the comment has ended. */
export function pauseDetector(tickMs) {
  const speechTicks = Math.ceil(SPEECH_MS / tickMs);
  let loudest = [];
  let quietMs = 0;
  return (levelDb) => {
    loudest = loudest.concat(levelDb).sort((a, b) => b - a).slice(0, speechTicks);
    const speechDb = loudest[speechTicks - 1];
    const isQuiet = speechDb > QUIETEST_SPEECH_DB && levelDb < speechDb - DROP_DB;
    quietMs = isQuiet ? quietMs + tickMs : 0;
    return quietMs >= PAUSE_MS;
  };
}
